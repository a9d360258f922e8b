#include "recipe/in_place.h"

#include "base/folder.h"
#include "base/path.h"
#include "profile/read.h"
#include "recipe/built.h"
#include "recipe/match.h"
#include "recipe/materials.h"
#include "toolchain/intercept.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

static const double STALE_PERCENT = 80;

struct job {
    const struct in_place_options *options;
    const char *state, *bin;
    enum profile_kind kind; /* of --profile */
    struct recipe recipe;
    struct step_context context;
    struct stage stage;
    struct built built;
};

/* The step that makes or uses the profile which the options speak of. */
static const struct step *implied_step(const struct in_place_options *options)
{
    if (options->profile)
        return recipe_step_for_profile(options->profile);
    return step_find(options->for_sampling ? "sample" : "pgo");
}

static bool check_profile_fits(const struct job *job)
{
    if (job->options->profile)
        return recipe_fits_profile(&job->recipe, job->options->profile);
    const struct step *implied = implied_step(job->options);
    const struct step *chosen = recipe_step_of(&job->recipe, ROLE_PROFILE);
    return chosen->training == implied->training ||
           fail("the step '%s' does not go with this kind of build, which is for the step '%s'",
                chosen->name, implied->name);
}

static bool compose_recipe(struct job *job)
{
    const struct in_place_options *options = job->options;
    struct recipe *recipe = &job->recipe;
    bool folder = options->profile && path_is_folder(options->profile);
    if (options->profile && !folder && !profile_probe(options->profile, &job->kind))
        return false;
    const char *compiler = options->compiler ? options->compiler : folder ? "gcc" : NULL;
    if ((options->steps && !recipe_parse_steps(recipe, options->steps)) ||
        !(compiler ? compiler_find(compiler, &recipe->compiler)
                   : compiler_default(&recipe->compiler)))
        return false;
    if (!recipe_step_of(recipe, ROLE_PROFILE))
        recipe_add(recipe, implied_step(options), 0);
    for (size_t i = 0; i < recipe->count; i++)
        if (recipe->steps[i].step->retrains_profile)
            return fail("the step '%s' works only with 'temper optimize' and its recipes",
                        recipe->steps[i].step->name);
    return check_profile_fits(job);
}

/* Whether --profile, or the training of the last --instrument build, has what a step needs. */
static bool is_trained(const struct job *job, const struct step *step)
{
    if (step->training == TRAINING_NONE)
        return true;
    if (step->training == TRAINING_FILES)
        return !job->options->instrument;
    return step->role == ROLE_PROFILE ? job->options->profile != NULL
                                      : job->kind == KIND_CONTEXT_SENSITIVE;
}

/* Cuts the recipe down to the build for its first step that lacks training, if that is wanted. */
static bool choose_training(struct job *job)
{
    bool wanted = job->options->instrument || job->options->for_sampling;
    size_t i = 0;
    while (i < job->recipe.count && is_trained(job, job->recipe.steps[i].step))
        i++;
    if (i == job->recipe.count)
        return !wanted ||
               fail("with '%s', no step is left to instrument for", job->options->profile);
    job->context.training = job->recipe.steps[i].step;
    if (!wanted) {
        fail("'%s' has no counts for the step '%s'", job->options->profile,
             job->context.training->name);
        return fail_hint("add --instrument, train that build, and merge both profiles");
    }
    job->recipe = recipe_for_training(&job->recipe, i);
    return folder_renew(job->context.gathered);
}

static bool gather_materials(struct job *job)
{
    const struct in_place_options *options = job->options;
    struct step_context *context = &job->context;
    if (options->recipe) {
        if (!materials_import(context, options->recipe))
            return false;
        return !recipe_step_of(&job->recipe, ROLE_PROFILE) || path_exists(context->profile) ||
               fail("cannot read '%s': the recipe has no such file for %s",
                    path_join(options->recipe, path_name(context->profile)),
                    job->recipe.compiler.name);
    }
    if ((options->profile && !materials_import_profile(context, options->profile)) ||
        !choose_training(job))
        return false;
    for (size_t i = 0; options->profile && i < job->recipe.count; i++) {
        const struct step *step = job->recipe.steps[i].step;
        if ((step->prepare && !step->prepare(context)) ||
            (step->training == TRAINING_FILES && step != context->training &&
             !step->trained(context)))
            return fail_context("the step '%s' needs an --instrument build with the same --steps",
                                step->name);
    }
    return true;
}

static bool set_up_stage(struct job *job)
{
    struct recipe whole = job->recipe;
    struct step_context *context = &job->context;
    *context =
        recipe_context(&job->recipe, path_folder(job->state), path_join(job->bin, "materials"));
    context->threads = !job->options->plain_counters;
    context->scratch = path_join(job->bin, "scratch");
    context->survey = path_join(job->state, "survey");
    context->gathered = path_join(job->state, "gathered");
    if (!built_rescue(&job->built) || !folder_renew(job->bin) || !folder_make(context->materials) ||
        !folder_make(context->scratch) || !gather_materials(job) ||
        !recipe_stage(&job->recipe, context, &job->stage))
        return false;
    if (context->training && context->training->role == ROLE_PROFILE) {
        if (!folder_renew(context->survey))
            return false;
        recipe_survey(&whole, context, &job->stage);
    }
    job->stage.parsed = job->options->parsed;
    job->built.objects = built_objects_hash(&job->stage, context);
    if (!context->training && recipe_step_of(&job->recipe, ROLE_PROFILE))
        match_prepare(&job->recipe, &job->stage);
    return job->built.objects && intercept_install(job->bin, &job->stage);
}

static bool report_match(const struct job *job, const struct journal *journal)
{
    double share;
    if (!match_share(&job->recipe, &job->context, journal, &share))
        return false;
    double percent = (double)(long)(share * 1000) / 10; /* Down: 100% means all. */
    if (share * 100 < job->options->min_match) {
        fail("only %.1f%% of the profile's counts match the code, and --min-match is %g", percent,
             job->options->min_match);
        return fail_hint("train again");
    }
    note("%.1f%% of the profile's counts match the code", percent);
    if (percent < STALE_PERCENT)
        warn("the profile is stale, or this build left some of the project out; train again");
    return true;
}

static bool summarise(const struct job *job, const struct journal *journal)
{
    note("compiled %" PRIu64 " source%s with %s%s", journal->compiled,
         journal->compiled == 1 ? "" : "s", recipe_name(&job->recipe),
         job->context.training ? ", for training" : "");
    for (size_t i = 0; i < journal->fallbacks.count; i++)
        warn("%" PRIu64 " command%s fell back: %s", journal->fallbacks.at[i].count,
             journal->fallbacks.at[i].count == 1 ? "" : "s", journal->fallbacks.at[i].reason);
    const struct step *training = job->context.training;
    if (training && training->training == TRAINING_COUNTERS &&
        job->recipe.compiler.kind == COMPILER_GCC)
        note("runs will add their counts to '%s'; give that folder to --profile",
             job->context.gathered);
    if (job->built.goes_on)
        note("the other objects are from the build before");
    return training || job->built.goes_on || !recipe_step_of(&job->recipe, ROLE_PROFILE) ||
           report_match(job, journal);
}

static bool run_stage(struct job *job, struct process *build)
{
    struct journal journal = {0};
    job->built = (struct built){job->state, job->bin, .whole = job->options->min_match > 0};
    if (!set_up_stage(job) || !built_begin(&job->built, &job->context))
        return false;
    bool succeeded = intercept_build(job->bin, &job->stage, build, &journal);
    return built_end(&job->built, &journal, succeeded) && succeeded &&
           (job->built.goes_on || intercept_compiled_any(&journal)) && summarise(job, &journal);
}

static bool run_as_typed(const struct job *job, struct process *build)
{
    struct stage stage = {.root = path_folder(job->state), .parsed = job->options->parsed};
    const char *bin = path_join(job->state, "as-typed"), *compiler = job->options->compiler;
    if (!(compiler ? compiler_find(compiler, &stage.compiler) : compiler_default(&stage.compiler)))
        return false;
    build->env = intercept_environment(bin).at;
    return folder_renew(bin) && intercept_install(bin, &stage) && process_run(build);
}

static bool is_as_typed(const struct in_place_options *options)
{
    return !options->instrument && !options->for_sampling && !options->profile && !options->recipe;
}

bool build_in_place(const struct in_place_options *options, int *status)
{
    struct job job = {.options = options, .state = path_absolute(IN_PLACE_FOLDER)};
    struct process build = {.argv = options->command, .supervised = true};
    job.bin = path_join(job.state, "bin");
    bool as_typed = is_as_typed(options), ok;
    if (!as_typed &&
        !((options->recipe ? recipe_read(options->recipe, options->compiler, &job.recipe)
                           : compose_recipe(&job)) &&
          recipe_check(&job.recipe)))
        return false;
    if (options->parsed && !folder_make(options->parsed))
        return false;
    if (job.recipe.count == 0 && !as_typed) {
        note("the recipe is the build as typed");
        ok = process_run(&build);
    } else {
        int lock = folder_claim(job.state, NULL);
        ok = lock >= 0 && (as_typed ? run_as_typed(&job, &build) : run_stage(&job, &build));
        if (lock >= 0)
            close(lock);
    }
    *status = build.status ? build.status : *status;
    return ok;
}
