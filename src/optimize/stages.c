#include "optimize/stages.h"

#include "base/folder.h"
#include "base/path.h"
#include "base/units.h"
#include "engine/progress.h"
#include "optimize/training.h"
#include "optimize/tree.h"
#include "recipe/materials.h"
#include "repo/counters.h"
#include "toolchain/intercept.h"
#include "toolchain/launcher.h"
#include "toolchain/plugin/plugin.h"
#include "toolchain/repository.h"

#include <string.h>
#include <time.h>

/* What the steps so far have produced. */
struct materials {
    const char *folder; /* NULL before the first */
    const char *stamp;  /* differs whenever they have been made anew */
    const char *survey;
};

static const char *slot_name(const char *kind, const struct recipe *recipe)
{
    char *name = text_format("%s-%s", kind, recipe_name(recipe));
    for (char *gap; (gap = strpbrk(name, " ,"));)
        *gap = '-';
    return name;
}

struct step_context placed_context(const struct session *session, const struct recipe *recipe)
{
    const struct workspace *workspace = &session->workspace;
    struct step_context context =
        recipe_context(recipe, workspace->tree, path_join(workspace->bin, "materials"));
    context.threads = session->traits.threads;
    context.scratch = path_join(workspace->bin, "scratch");
    context.survey = path_join(workspace->bin, "survey");
    context.gathered = path_join(workspace->work, "gathered");
    return context;
}

/* The steps that may later want a survey of the first instrumented build. */
static struct recipe surveyors(const struct session *session, const struct compiler *compiler)
{
    const struct optimize_options *options = session->options;
    struct recipe wanted = {.compiler = *compiler};
    for (const struct step *const *step = steps; *step; step++) {
        bool possible = options->fixed.count ? recipe_has(&options->fixed, *step)
                                             : options->goal == GOAL_SPEED && (*step)->searched &&
                                                   options->effort >= (*step)->effort;
        if ((*step)->survey && possible && step_available(*step, compiler))
            recipe_add(&wanted, *step, 0);
    }
    return wanted;
}

/* Candidates differ in few of their functions, and so do runs before and after an edit. A search
 * for the cheapest build must see each one's whole cost. */
static bool share_repository(const struct session *session, struct stage *stage)
{
    if (session->options->goal == GOAL_BUILD_TIME || !plugin_check(&stage->compiler))
        return true;
    plugin_load(&stage->compile); /* Keys tell which plugins were loaded. */
    return repo_prepare(session->workspace.repo, &stage->compile);
}

static double seconds_saved(const struct session *session)
{
    return (double)counters_read(session->workspace.repo).of[COUNT_MICROSECONDS_SAVED] / 1e6;
}

static bool run_staged_build(struct session *session, const struct recipe *recipe,
                             const struct step *training, const struct materials *materials,
                             struct process *process, struct journal *journal)
{
    const char *bin = session->workspace.bin;
    struct step_context context = placed_context(session, recipe);
    struct stage stage;
    context.training = training;
    if (!folder_make(context.materials) || !folder_make(context.scratch) ||
        !folder_make(context.survey) ||
        (materials->folder && !materials_copy(materials->folder, context.materials)) ||
        !recipe_stage(recipe, &context, &stage))
        return false;
    if (training && training->role == ROLE_PROFILE) {
        struct recipe wanted = surveyors(session, &recipe->compiler);
        recipe_survey(&wanted, &context, &stage);
    }
    if (!share_repository(session, &stage) || !intercept_install(bin, &stage) ||
        !intercept_build(bin, &stage, process, journal))
        return false;
    session->fatal = !journal->compiled && !journal->fallen_back;
    return intercept_compiled_any(journal);
}

static bool resume_build(struct session *session, const char *key, bool staged, struct build *build)
{
    struct workspace *workspace = &session->workspace;
    const char *facts = slot_facts(workspace, build->slot, key);
    if (!facts || !slot_place(workspace, NULL) ||
        !path_exists(slot_path(workspace, build->slot, "tree")) ||
        (staged && !journal_read(slot_path(workspace, build->slot, "bin"), &build->journal)))
        return false;
    char *rest;
    build->seconds = strtod(facts, &rest);
    build->cpu_seconds = strtod(rest, NULL);
    return true;
}

static const char *build_key(const struct session *session, const struct recipe *recipe,
                             const struct step *training, const struct materials *materials)
{
    if (!recipe->count)
        return "";
    struct recipe wanted = training ? surveyors(session, &recipe->compiler) : (struct recipe){0};
    return text_format("%s\n%s\n%s\n%s", recipe->compiler.cc, recipe->compiler.version,
                       recipe_name(&wanted), materials->stamp);
}

static bool run_build(struct session *session, const struct recipe *recipe,
                      const struct step *training, const struct materials *materials,
                      struct build *build)
{
    const char *key = build_key(session, recipe, training, materials);
    *build = (struct build){.slot = slot_name(training ? "instrument" : "build", recipe)};
    session->report.builds++;
    progress_begin("building %s%s", recipe_name(recipe), training ? " for training" : "");
    if (resume_build(session, key, recipe->count > 0, build)) {
        progress_end("resumed");
        return true;
    }
    struct process process = user_command(session, session->options->build, build->slot);
    process.deadline = session->deadline;
    process.env = LIST("CCACHE_DISABLE=1"); /* The baseline's cost is that of a whole build. */
    double saved_before = seconds_saved(session);
    bool ok = slot_start(&session->workspace, build->slot) &&
              (recipe->count ? run_staged_build(session, recipe, training, materials, &process,
                                                &build->journal)
                             : process_run(&process));
    progress_end(ok ? NULL : "failed");
    if (!ok)
        return process.status || process_interrupted()
                   ? user_command_failed(session, &process, "build")
                   : false;
    build->seconds = process.wall_seconds;
    build->cpu_seconds =
        process.user_seconds + process.system_seconds + seconds_saved(session) - saved_before;
    return slot_place(&session->workspace, NULL) &&
           slot_finish(&session->workspace, build->slot, key,
                       text_format("%f %f", build->seconds, build->cpu_seconds));
}

/* Makes the materials of the last step that `recipe` is to train or prepare, from those before. */
static bool make_materials(struct session *session, const struct recipe *recipe,
                           const struct step *step, const struct materials *before,
                           const struct materials *after)
{
    struct step_context context = placed_context(session, recipe);
    context.profile = path_join(after->folder, path_name(context.profile));
    context.materials = after->folder;
    context.survey = after->survey;
    if (!folder_make(after->folder) ||
        (before->folder && !materials_copy(before->folder, after->folder)) ||
        (step->prepare && !step->prepare(&context)))
        return false;
    if (step->training == TRAINING_NONE)
        return true;
    struct build build;
    struct workspace *workspace = &session->workspace;
    struct materials prepared = {after->folder, before->stamp, after->survey};
    context.training = step;
    return run_build(session, recipe, step, &prepared, &build) &&
           slot_place(workspace, build.slot) &&
           train(session, recipe, &context, slot_name("train", recipe)) &&
           step->trained(&context) && slot_place(workspace, NULL) &&
           folder_remove(slot_path(workspace, build.slot, "tree"));
}

static bool advance_materials(struct session *session, const struct recipe *whole, size_t index,
                              struct materials *materials)
{
    struct workspace *workspace = &session->workspace;
    const struct step *step = whole->steps[index].step;
    struct recipe recipe = recipe_for_training(whole, index);
    const char *slot = slot_name("train", &recipe);
    const char *key = text_format("%s\n%s", build_key(session, &recipe, step, materials),
                                  session->options->train);
    struct materials next = {slot_path(workspace, slot, "materials"),
                             slot_facts(workspace, slot, key), materials->survey};
    if (step->role == ROLE_PROFILE)
        next.survey = slot_path(workspace, slot_name("instrument", &recipe), "bin/survey");
    if (strings_has(&session->broken, slot))
        return fail("the training of %s failed", recipe_name(&recipe));
    if (!next.stamp) {
        next.stamp = text_format("%lld %f", (long long)time(NULL), clock_seconds());
        if (!slot_clear(workspace, slot) ||
            !make_materials(session, &recipe, step, materials, &next) ||
            !slot_finish(workspace, slot, key, next.stamp)) {
            strings_add(&session->broken, slot);
            return false;
        }
    }
    session->trained |= step->training != TRAINING_NONE;
    if (!session->profile && step->training == TRAINING_COUNTERS &&
        recipe.compiler.kind == COMPILER_CLANG)
        session->profile = recipe_context(&recipe, workspace->tree, next.folder).profile;
    *materials = next;
    return true;
}

bool build_recipe(struct session *session, const struct recipe *recipe, struct build *build)
{
    struct materials materials = {.stamp = ""};
    for (size_t i = 0; i < recipe->count; i++) {
        const struct step *step = recipe->steps[i].step;
        if ((step->prepare || step->training != TRAINING_NONE) &&
            !advance_materials(session, recipe, i, &materials))
            return false;
    }
    return run_build(session, recipe, NULL, &materials, build);
}

unsigned builds_needed(const struct session *session, const struct recipe *recipe)
{
    unsigned builds = 1;
    for (size_t i = 0; i < recipe->count; i++) {
        struct recipe start = recipe_for_training(recipe, i);
        builds +=
            recipe->steps[i].step->training != TRAINING_NONE &&
            !path_exists(slot_path(&session->workspace, slot_name("train", &start), "finished"));
    }
    return builds;
}

static bool repeat_links(const struct session *session, const struct journal *journal,
                         unsigned order, const char *log)
{
    for (size_t i = 0; i < journal->links.count; i++) {
        const struct journal_link *link = &journal->links.at[i];
        if (!path_inside(link->output, session->workspace.tree) || !path_exists(link->output))
            continue;
        struct strings argv = {0};
        strings_add(&argv, path_join(session->workspace.bin, path_name(link->argv.at[0])));
        strings_extend(&argv, link->argv.at + 1);
        struct process process = {
            .argv = argv.at,
            .folder = link->folder,
            .env = LIST(text_format("%s=%u", LINK_ORDER_VARIABLE, order)),
            .log = log,
            .supervised = true,
            .deadline = session->deadline,
        };
        if (!process_run(&process))
            return false;
    }
    return true;
}

bool relink(struct session *session, const struct build *build, unsigned order, const char **slot)
{
    struct workspace *workspace = &session->workspace;
    *slot = text_format("%s-order-%u", build->slot, order);
    return slot_clear(workspace, *slot) &&
           tree_copy(slot_path(workspace, build->slot, "tree"),
                     slot_path(workspace, *slot, "tree")) &&
           tree_copy(slot_path(workspace, build->slot, "bin"),
                     slot_path(workspace, *slot, "bin")) &&
           slot_place(workspace, *slot) &&
           repeat_links(session, &build->journal, order,
                        text_format("%s/%s.log", workspace->logs, *slot));
}
