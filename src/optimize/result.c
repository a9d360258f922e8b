#include "optimize/result.h"

#include "base/io/path.h"
#include "base/secrets.h"
#include "base/units.h"
#include "optimize/explain.h"
#include "optimize/search/search.h"
#include "optimize/workloads/run.h"
#include "profile/read.h"
#include "toolchain/profiles/gcov.h"
#include "toolchain/rewrite.h"

#include <inttypes.h>
#include <string.h>

enum { HOTTEST_SHOWN = 20 };

static int by_falling_share(const void *left, const void *right)
{
    const struct report_function *a = left, *b = right;
    return a->share != b->share ? (a->share < b->share ? 1 : -1) : strcmp(a->name, b->name);
}

static bool describe_clang_training(struct session *session, const char *counts)
{
    struct report *report = &session->lab.report;
    struct profile profile = {0};
    bool ok = profile_read(&profile, counts);
    double total = (double)profile_total(&profile);
    for (size_t i = 0; ok && i < profile.records.count; i++) {
        const struct record *record = &profile.records.at[i];
        if (record_total(record))
            vec_push(&report->hottest,
                     (struct report_function){record->name, (double)record_total(record) / total});
    }
    report->functions_total = profile.records.count;
    report->functions_reached = report->hottest.count;
    vec_sort(&report->hottest, by_falling_share);
    if (report->hottest.count > HOTTEST_SHOWN)
        report->hottest.count = HOTTEST_SHOWN;
    for (size_t i = 0; i < report->hottest.count; i++) {
        const char *name = report->hottest.at[i].name;
        const char *inside = path_inside(name, engine_paths(session->engine)->tree);
        report->hottest.at[i].name = text_format("%s", inside ? inside : name);
    }
    profile_free(&profile);
    return ok;
}

static bool describe_training(struct session *session, const struct step_context *context)
{
    struct lab *lab = &session->lab;
    for (size_t i = 1; i < lab->candidates.count; i++)
        if (lab->candidates.at[i]->build && lab->candidates.at[i]->build->counts)
            return describe_clang_training(session, lab->candidates.at[i]->build->counts);
    gcov_functions functions = {0}; /* gcc's counts have no names. */
    if (path_is_folder(context->profile) && !gcov_read_folder(context->profile, &functions))
        return false;
    lab->report.functions_total = functions.count;
    for (size_t i = 0; i < functions.count; i++)
        lab->report.functions_reached += functions.at[i].count > 0;
    vec_free(&functions);
    return true;
}

static void add_section(struct report *report, const char *title, struct strings lines)
{
    if (lines.count)
        vec_push(&report->sections, (struct report_section){title, lines});
}

/* With the places of this run left out, as the report may be passed on. */
static struct strings winner_flags(const struct session *session, const struct candidate *winner,
                                   const struct step_context *context)
{
    struct stage stage;
    struct strings lines = {0};
    if (winner->recipe.count && recipe_stage(&winner->recipe, context, &stage))
        lines = stage_describe(&stage);
    for (size_t i = 0; i < lines.count; i++) {
        lines.at[i] = text_replace(lines.at[i], engine_paths(session->engine)->out, "OUT");
        lines.at[i] = text_replace(lines.at[i], path_folder(path_self()), "TEMPER");
    }
    return lines;
}

static void describe_build(struct session *session, const struct candidate *winner,
                           const struct step_context *context)
{
    struct lab *lab = &session->lab;
    struct report *report = &lab->report;
    const struct journal *journal = &winner->build->journal;
    report->compiles = journal->compiled + journal->fallen_back;
    for (size_t i = 0; i < journal->fallbacks.count; i++)
        vec_push(&report->fallbacks, (struct report_fallback){journal->fallbacks.at[i].reason,
                                                              journal->fallbacks.at[i].count});
    if (journal->unoptimized)
        lab_warn(lab,
                 text_format("the build gives %" PRIu64 " of its sources no -O option, so part "
                             "of the gain comes from -O2",
                             journal->unoptimized));
    for (size_t i = 0; i < winner->entry.caveats.count; i++)
        lab_warn(lab, winner->entry.caveats.at[i]);
    for (size_t i = 0; i < winner->recipe.count; i++)
        add_section(report, text_format("Step %s", winner->entry.steps.at[i]),
                    recipe_describe(&winner->recipe, i, context));
    add_section(report, "C++ symbols that each user defines too, and that are no longer exported",
                winner->entry.same.gone);
    report->flags = winner_flags(session, winner, context);
}

static enum candidate_status final_status(const struct lab *lab, const struct candidate *candidate,
                                          const struct candidate *winner)
{
    const struct report_candidate *entry = &candidate->entry;
    if (candidate == winner)
        return CANDIDATE_WINNER;
    if (candidate->lacks && !candidate->out)
        return CANDIDATE_NOT_ALLOWED;
    if (candidate->out || !entry->seconds.count)
        return entry->status;
    struct ratio unit = {1, 1, 1};
    struct ratio own = candidate->recipe.count ? entry->speedup : unit;
    struct ratio best = winner->recipe.count ? winner->entry.speedup : unit;
    bool beaten =
        winner->parent == candidate && ratio_verdict(winner->over_parent) == VERDICT_FASTER;
    return lab->options->goal == GOAL_SPEED && own.high >= best.low && !beaten ? CANDIDATE_TIE
                                                                               : CANDIDATE_SLOWER;
}

static const char *shown(const char *command)
{
    return command ? secrets_hide(command) : NULL;
}

/* A message that may quote any of the user's commands. */
static const char *shown_within(const struct session *session, const char *text)
{
    const struct optimize_options *options = session->lab.options;
    if (!text)
        return NULL;
    for (size_t i = 0; i < session->tasks.count; i++) {
        const char *command = session->tasks.at[i].workload->command;
        text = text_replace(text, run_training_command(options, command), command);
        text = text_replace(text, command, shown(command));
    }
    for (const char *const *command = LIST(options->build, options->check); *command; command++)
        text = text_replace(text, *command, shown(*command));
    return text;
}

static const char *repeat_command(const struct optimize_options *options)
{
    const char *build = shown(options->build);
    struct strings words = strings_split(build, " "), command = {0};
    bool plain =
        words.count && !strchr(words.at[0], '=') && text_equal(shell_command(words.at), build);
    strings_extend(&command,
                   LIST("temper", "build", "--recipe", path_join(options->out, "recipe"), "--"));
    strings_extend(&command, plain ? words.at : LIST("sh", "-c", build));
    return shell_command(command.at);
}

static void describe_options(const struct optimize_options *options, struct report *report)
{
    report->goal = LIST("speed", "size", "build-time")[options->goal];
    report->effort = LIST("quick", "normal", "max")[options->effort];
    report->build_command = shown(options->build);
    report->serve_command = shown(options->serve);
    report->check_command = shown(options->check);
    report->repeat_command = repeat_command(options);
    report->steps_fixed = options->fixed.count > 0;
    report->bench_is_training = !options->benchmarks.count;
    for (size_t i = 0; i < options->trainings.count; i++)
        vec_push(&report->trainings,
                 (struct report_training){shown(options->trainings.at[i].command),
                                          options->trainings.at[i].weight});
}

/* `timed` is the winner, or the best of those that lost to the baseline. */
static void describe_benchmarks(struct session *session, const struct candidate *timed)
{
    struct lab *lab = &session->lab;
    const double *before = baseline_of(lab)->values;
    bool known = timed && timed->gains && before;
    for (size_t i = 0; i < lab->gauges.count; i++) {
        const struct gauge *gauge = &lab->gauges.at[i];
        const struct task *task = &session->tasks.at[gauge->benchmark];
        lab->report.scored |= gauge->score != NULL;
        vec_push(&lab->report.benchmarks,
                 (struct report_benchmark){shown(task->workload->command), gauge->score,
                                           gauge->higher, gauge->is_time, gauge->weight,
                                           known ? before[i] : 0, known ? timed->values[i] : 0,
                                           known ? timed->gains[i] : (struct ratio){0}});
    }
    for (size_t i = 0; i < lab->report.coverage.count; i++)
        lab->report.coverage.at[i].command = shown(lab->report.coverage.at[i].command);
}

static void describe_candidates(struct session *session, const struct candidate *winner)
{
    struct lab *lab = &session->lab;
    for (size_t i = 0; i < lab->candidates.count; i++) {
        struct candidate *candidate = lab->candidates.at[i];
        candidate->entry.status = final_status(lab, candidate, winner);
        if (candidate->lacks && !candidate->entry.reason)
            candidate->entry.reason = text_format("it needs --allow %s", candidate->lacks);
        candidate->entry.reason = shown_within(session, candidate->entry.reason);
        vec_push(&lab->report.candidates, candidate->entry);
    }
}

static bool write_reports(void *context, const char *folder)
{
    struct session *session = context;
    struct report *report = &session->lab.report;
    const struct strings *warnings = engine_warnings(session->engine);
    for (size_t i = 0; i < warnings->count; i++)
        lab_warn(&session->lab, shown_within(session, warnings->at[i]));
    report->builds = engine_builds_made(session->engine);
    report->wall_seconds = clock_seconds() - session->lab.started;
    return report_write(report, folder);
}

bool publish_result(struct session *session, struct candidate *winner)
{
    struct lab *lab = &session->lab;
    struct report *report = &lab->report;
    const struct candidate *runner_up = winner->recipe.count ? NULL : search_fastest(lab);
    if (!winner->recipe.count) {
        report->gain = (struct ratio){0};
        report->confirmed_baseline.count = report->confirmed_winner.count = 0;
        report->best_kept = runner_up ? runner_up->entry.name : NULL;
    }
    if (!explain(session, winner) || !engine_enter(session->engine, winner->build))
        return false;
    struct step_context context = engine_context(session->engine, winner->build);
    if (!describe_training(session, &context))
        return false;
    report->project = path_name(engine_paths(session->engine)->project);
    describe_build(session, winner, &context);
    describe_options(lab->options, report);
    describe_benchmarks(session, winner->recipe.count ? winner : runner_up);
    describe_candidates(session, winner);
    struct publication publication = {winner->build, runner_up ? runner_up->build : NULL,
                                      write_reports, session};
    if (!engine_publish(session->engine, &publication))
        return false;
    report_print(report, lab->options->out, stdout);
    return true;
}
