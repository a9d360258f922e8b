#include "engine/in_place/in_place.h"

#include "base/io/folder.h"
#include "base/io/path.h"
#include "collect/gathered.h"
#include "engine/bypass.h"
#include "engine/in_place/built.h"
#include "engine/in_place/instrumented.h"
#include "engine/in_place/stages.h"
#include "engine/record.h"
#include "engine/workspace/listing.h"
#include "recipe/match.h"
#include "recipe/materials.h"
#include "recipe/short_profile.h"
#include "toolchain/intercept/intercept.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

/* With 84% of its profile, Expat ran slower than its plain build. */
static const double STALE_PERCENT = 90;

struct in_place {
    const struct in_place_options *options;
    const char *state, *bin;
    struct recipe recipe;
    struct step_context context;
    struct stage stage;
    struct built built;
};

static bool import_recipe(const struct in_place *run)
{
    const char *folder = run->options->recipe, *profile = run->context.profile;
    if (!materials_import(&run->context, folder))
        return false;
    return !recipe_step_of(&run->recipe, ROLE_PROFILE) || path_exists(profile) ||
           fail("cannot read '%s': the recipe has no such file for %s",
                path_join(folder, path_name(profile)), run->recipe.compiler.name);
}

static bool gathers_in_folder(const struct in_place *run)
{
    const struct step *training = run->context.training;
    return training &&
           (training->training == TRAINING_FILES ||
            (training->training == TRAINING_COUNTERS && run->recipe.compiler.kind == COMPILER_GCC));
}

/* Counts of the same stage go on growing. Those of another would not fit, and are moved aside. */
static bool keep_gathered(const struct in_place *run)
{
    const char *folder = run->context.gathered, *path = path_join(run->state, "gathered-for");
    struct work_key key = {0};
    work_key_add(&key, "recipe", LIST(recipe_name(&run->recipe)));
    bool ok = work_key_add_content(&key, "materials", run->context.materials);
    struct work_record record = {.key = work_key_finish(&key)};
    if (ok && folder_names(folder).count && !record_find(path, record.key, &record)) {
        const char *aside = folder;
        for (unsigned number = 1; path_exists(aside); number++)
            aside = text_format("%s-%u", folder, number);
        ok = folder_move(folder, aside);
        note("the counts of another stage are now in '%s'", aside);
    }
    return ok && gathered_prepare(folder) && record_write(&record, path);
}

static bool gather_materials(struct in_place *run, const char *learned)
{
    if (run->options->recipe)
        return import_recipe(run);
    struct phase phase;
    if (!stages_advance(run->options, &run->recipe, &run->context, learned, &phase))
        return false;
    run->recipe = phase.recipe;
    run->context.training = phase.step;
    return !gathers_in_folder(run) || keep_gathered(run);
}

static bool set_up_stage(struct in_place *run)
{
    const char *learned = run->options->learned ? run->options->learned : run->state;
    struct recipe whole = run->recipe;
    struct step_context *context = &run->context;
    *context =
        recipe_context(&run->recipe, path_folder(run->state), path_join(run->bin, "materials"));
    context->threads = !run->options->plain_counters;
    context->scratch = path_join(run->bin, "scratch");
    context->survey = path_join(learned, "survey");
    context->gathered = path_join(run->state, "gathered");
    if (!built_rescue(&run->built) || !folder_renew(run->bin) || !folder_make(context->materials) ||
        !folder_make(context->scratch))
        return false;
    if (!gather_materials(run, learned) || !recipe_stage(&run->recipe, context, &run->stage))
        return false;
    if (context->training && context->training->role == ROLE_PROFILE) {
        if (!folder_renew(context->survey))
            return false;
        recipe_survey(&whole, context, &run->stage);
    }
    if (!short_profile_add(context, &run->stage))
        return false;
    run->stage.parsed = run->options->parsed;
    run->built.objects = built_objects_hash(&run->stage, context);
    if (!context->training && recipe_step_of(&run->recipe, ROLE_PROFILE))
        match_prepare(&run->recipe, &run->stage);
    return run->built.objects && intercept_install(run->bin, &run->stage);
}

static bool report_match(const struct in_place *run, const struct journal *journal)
{
    struct match match;
    if (!match_measure(&run->recipe, &run->context, journal, &match))
        return false;
    double percent = (double)(long)(match.share * 1000) / 10; /* Down: 100% means all. */
    bool too_little = match.share * 100 < run->options->min_match;
    if (match.drifted.count && (too_little || percent < STALE_PERCENT))
        note("changed or gone since the training: %s", strings_join(&match.drifted, ", "));
    if (too_little) {
        fail("only %.1f%% of the profile's counts match the code, and --min-match is %g", percent,
             run->options->min_match);
        return fail_hint("train again");
    }
    note("%.1f%% of the profile's counts match the code", percent);
    if (percent < STALE_PERCENT)
        warn("the profile is stale, or this build has other flags or left some of the project out; "
             "train again with this build");
    return true;
}

static bool summarise(const struct in_place *run, const struct journal *journal)
{
    note("compiled %" PRIu64 " source%s with %s%s", journal->compiled,
         journal->compiled == 1 ? "" : "s", recipe_name(&run->recipe),
         run->context.training ? ", for training" : "");
    for (size_t i = 0; i < journal->fallbacks.count; i++)
        warn("%" PRIu64 " command%s fell back: %s", journal->fallbacks.at[i].count,
             journal->fallbacks.at[i].count == 1 ? "" : "s", journal->fallbacks.at[i].reason);
    const struct step *training = run->context.training;
    if (gathers_in_folder(run) && training->role == ROLE_PROFILE)
        note("runs will add their counts to '%s'; give that folder to --profile",
             run->context.gathered);
    if (run->built.goes_on)
        note("the other objects are from the build before");
    return training || run->built.goes_on || !recipe_step_of(&run->recipe, ROLE_PROFILE) ||
           report_match(run, journal);
}

static void warn_of_bypassed(const struct in_place *run, const struct journal *journal,
                             struct timespec started)
{
    struct strings written = {0};
    files_since(run->context.root, run->context.root, started, &written);
    struct strings bypassed = objects_bypassed(&written, journal);
    if (bypassed.count)
        warn("%s", bypass_warning(&bypassed, run->context.root));
}

/* A result's command may make fewer programs than the training's did, but not none of them. */
static bool check_outdated_programs(const struct built *built, bool made_any)
{
    struct strings left = {0};
    for (size_t i = 0; i < built->outdated_links.count; i++)
        if (file_is_instrumented(built->outdated_links.at[i]))
            strings_add(&left, built->outdated_links.at[i]);
    if (!left.count)
        return true;
    fail("'%s' is still instrumented for training: the build did not make it again", left.at[0]);
    if (!made_any && left.count == built->outdated_links.count)
        return fail_hint("clean, and build again");
    warn("%s", failure_text());
    return true;
}

static bool run_stage(struct in_place *run, struct process *build)
{
    struct journal journal = {0};
    if (!set_up_stage(run) || !built_begin(&run->built, &run->context))
        return false;
    struct timespec started = file_clock();
    bool succeeded = intercept_build(run->bin, build, &journal);
    if (!built_end(&run->built, &journal, succeeded) || !succeeded)
        return false;
    if (run->options->allow_empty && !journal.compiled && !journal.fallen_back)
        return true;
    if (!run->built.goes_on && !intercept_compiled_any(&journal))
        return false;
    warn_of_bypassed(run, &journal, started);
    if (!run->context.training &&
        !(links_are_plain(&journal) && check_outdated_programs(&run->built, true)))
        return false;
    return summarise(run, &journal);
}

static bool share_parsed_sources(const struct in_place *run, struct process *build)
{
    struct stage stage = {.root = path_folder(run->state), .parsed = run->options->parsed};
    const char *bin = path_join(run->state, "as-typed"), *compiler = run->options->compiler;
    if (!(compiler ? compiler_find(compiler, &stage.compiler) : compiler_default(&stage.compiler)))
        return false;
    build->env = intercept_environment(bin).at;
    return folder_renew(bin) && intercept_install(bin, &stage);
}

static bool run_as_typed(struct in_place *run, struct process *build)
{
    if (run->options->recipe)
        note("the recipe is the build as typed");
    else if (!share_parsed_sources(run, build))
        return false;
    return built_begin_as_typed(&run->built) && process_run(build) &&
           check_outdated_programs(&run->built, false);
}

static bool choose_recipe(const struct in_place_options *options, struct recipe *recipe)
{
    if (options->recipe)
        return recipe_read(options->recipe, options->compiler, recipe);
    bool has_stage = options->instrument || options->for_sampling || options->profile;
    return !has_stage || stages_compose(options, recipe);
}

bool build_in_place(const struct in_place_options *options, int *status)
{
    struct in_place run = {.options = options, .state = path_absolute(IN_PLACE_FOLDER)};
    struct process build = {.argv = options->command, .supervised = true};
    run.bin = path_join(run.state, "bin");
    run.built = (struct built){run.state, run.bin, .whole = options->min_match > 0};
    if (!choose_recipe(options, &run.recipe) || !recipe_check(&run.recipe))
        return false;
    if (options->parsed && !folder_make(options->parsed))
        return false;
    /* temper deletes in it, so it must be temper's own. The lock lasts until exit. */
    if (options->learned && folder_claim(options->learned, NULL) < 0)
        return false;
    /* A recipe without steps leaves no trace in a folder that has had no stage. */
    bool has_state = run.recipe.count || !options->recipe || path_exists(run.state);
    int lock = has_state ? folder_claim(run.state, NULL) : -1;
    if (has_state && lock < 0)
        return false;
    bool ok = run.recipe.count ? run_stage(&run, &build) : run_as_typed(&run, &build);
    if (lock >= 0)
        close(lock);
    *status = build.status ? build.status : *status;
    return ok;
}
