#include "optimize/optimize.h"

#include "base/units.h"
#include "optimize/result.h"
#include "optimize/search/search.h"
#include "optimize/work.h"
#include "optimize/workloads/gate.h"
#include "optimize/workloads/run.h"
#include "optimize/workloads/study.h"

static bool takes_profile(const struct lab *lab, const struct compiler *compiler)
{
    struct recipe recipe = {.compiler = *compiler};
    recipe_add(&recipe, lab->profile_step, 0);
    return !lab->options->profile || recipe_fits_profile(&recipe, lab->options->profile);
}

static bool is_listed(const compiler_list *list, const struct compiler *compiler)
{
    for (size_t i = 0; i < list->count; i++)
        if (text_equal(list->at[i].name, compiler->name))
            return true;
    return false;
}

/* The compiler that the project is built with is the likeliest to give the same program. */
static void add_typed_compiler(struct lab *lab)
{
    const char *name = lab->report.typed_compiler;
    struct compiler typed;
    if (!lab->options->compiler && compiler_find(name ? name : "cc", &typed) &&
        takes_profile(lab, &typed) && !is_listed(&lab->compilers, &typed))
        vec_push(&lab->spares, typed);
}

/* The newest of each kind, or all at the highest effort. The lowest tries only the first. */
static bool choose_installed(struct lab *lab)
{
    const struct optimize_options *options = lab->options;
    compiler_list installed = compilers_installed();
    bool only_one = options->effort == EFFORT_QUICK || options->fixed.count;
    for (size_t i = 0; i < installed.count; i++) {
        const struct compiler *compiler = &installed.at[i];
        bool newest = i == 0 || compiler->kind != installed.at[i - 1].kind;
        if ((newest || options->effort == EFFORT_MAX) && !(only_one && lab->compilers.count) &&
            takes_profile(lab, compiler))
            vec_push(&lab->compilers, *compiler);
    }
    bool any = installed.count > 0;
    vec_free(&installed);
    if (!any)
        return compiler_default(&(struct compiler){0});
    return lab->compilers.count > 0;
}

static bool choose_compilers(struct lab *lab)
{
    const struct optimize_options *options = lab->options;
    struct recipe fixed = options->fixed;
    lab->profile_step =
        options->profile ? recipe_step_for_profile(options->profile) : step_find("pgo");
    if (!lab->profile_step)
        return false;
    if (options->compiler) {
        if (!compiler_find(options->compiler, &fixed.compiler) ||
            !takes_profile(lab, &fixed.compiler))
            return false;
        vec_push(&lab->compilers, fixed.compiler);
    } else if (!choose_installed(lab)) {
        return false;
    }
    fixed.compiler = lab->compilers.at[0];
    return recipe_check(&fixed) &&
           (!fixed.count || !options->profile || recipe_fits_profile(&fixed, options->profile));
}

static bool open_engine(struct session *session)
{
    const struct optimize_options *options = session->lab.options;
    struct engine_options *engine = forever_alloc(sizeof *engine);
    struct training *trainings = forever_alloc((options->trainings.count + 1) * sizeof *trainings);
    const struct step **expected = forever_alloc((RECIPE_MAX_STEPS + 1) * sizeof *expected);
    *engine = (struct engine_options){
        .out = options->out,
        .build = options->build,
        .trainings = trainings,
        .training_count = options->trainings.count,
        .profile = options->profile,
        .expected = expected,
        .whole_cost = options->goal == GOAL_BUILD_TIME,
    };
    for (size_t i = 0; i < options->trainings.count; i++)
        trainings[i] =
            (struct training){run_training_command(options, options->trainings.at[i].command),
                              options->trainings.at[i].weight};
    for (size_t i = 0; i < options->benchmarks.count; i++)
        strings_add(&engine->commands, options->benchmarks.at[i].command);
    strings_extend(&engine->commands, LIST(options->check));
    strings_extend(&engine->commands, LIST(options->serve));
    for (const struct step *const *step = steps; *step; step++)
        if (options_permit_step(options, *step) ||
            (options->effort == EFFORT_MAX && !options->fixed.count))
            *expected++ = *step;
    session->engine = engine_open(engine);
    return session->engine != NULL;
}

static bool any_was_built(const struct lab *lab)
{
    for (size_t i = 1; i < lab->candidates.count; i++)
        if (lab->candidates.at[i]->build)
            return true;
    return false;
}

/* A run that could build nothing has failed. If time was the cause, the baseline is its result,
 * unless that would take the place of a recipe that an earlier run has proven. */
static bool check_search_was_real(struct session *session)
{
    const struct lab *lab = &session->lab;
    if (any_was_built(lab))
        return true;
    if (session->out_of_time && !engine_has_proven_recipe(session->engine))
        return true;
    if (session->out_of_time) {
        fail("the budget ran out before any recipe was measured, so the last result stays");
        return fail_hint("give a larger --budget");
    }
    if (lab->candidates.count == 1)
        return fail("%s", lab->report.skipped.count
                              ? lab->report.skipped.at[lab->report.skipped.count - 1].why
                              : "--without leaves no step to try");
    const struct report_candidate *first = &lab->candidates.at[1]->entry;
    if (first->log)
        session->failed_log = text_format("%s/%s", engine_paths(session->engine)->out, first->log);
    return fail("%s: %s", first->name, first->reason);
}

static bool run_session(struct session *session)
{
    struct candidate *winner;
    if (!work_build_baseline(session) || !gate_open(session) || !study_benchmarks(session))
        return false;
    add_typed_compiler(&session->lab);
    if (!search(&session->lab, &winner) || !check_search_was_real(session))
        return false;
    progress_outlook(NULL);
    return publish_result(session, winner);
}

bool optimize(const struct optimize_options *options)
{
    struct session session = {.lab = {options, &real_work, .started = clock_seconds()}};
    study_list_tasks(&session);
    if (!choose_compilers(&session.lab) || !open_engine(&session))
        return false;
    process_catch_signals();
    bool ok = run_session(&session);
    if (!ok)
        failure_print_log(session.failed_log);
    engine_close(session.engine);
    return ok;
}
