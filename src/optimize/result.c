#include "optimize/result.h"

#include "base/folder.h"
#include "base/path.h"
#include "base/units.h"
#include "optimize/stages.h"
#include "profile/read.h"
#include "recipe/materials.h"
#include "toolchain/gcov.h"

#include <inttypes.h>
#include <string.h>

enum { HOTTEST_SHOWN = 20 };

/* Below this, a run is mostly the start of a process. */
static const double SHORT_RUN_SECONDS = 0.02;

static int by_falling_share(const void *left, const void *right)
{
    const struct report_function *a = left, *b = right;
    return a->share != b->share ? (a->share < b->share ? 1 : -1) : strcmp(a->name, b->name);
}

static bool describe_clang_training(struct session *session)
{
    struct report *report = &session->report;
    struct profile profile = {0};
    bool ok = profile_read(&profile, session->profile);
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
        const char *inside = path_inside(name, session->workspace.tree);
        report->hottest.at[i].name = text_format("%s", inside ? inside : name);
    }
    profile_free(&profile);
    return ok;
}

static bool describe_training(struct session *session, const struct step_context *context)
{
    if (session->profile)
        return describe_clang_training(session);
    gcov_functions functions = {0}; /* gcc's counts have no names. */
    if (path_is_folder(context->profile) && !gcov_read_folder(context->profile, &functions))
        return false;
    session->report.functions_total = functions.count;
    for (size_t i = 0; i < functions.count; i++)
        session->report.functions_reached += functions.at[i].count > 0;
    vec_free(&functions);
    return true;
}

static void describe_build(struct session *session, const struct candidate *winner,
                           const struct step_context *context)
{
    struct report *report = &session->report;
    const struct journal *journal = &winner->build.journal;
    report->compiles = journal->compiled + journal->fallen_back;
    for (size_t i = 0; i < journal->fallbacks.count; i++)
        vec_push(&report->fallbacks, (struct report_fallback){journal->fallbacks.at[i].reason,
                                                              journal->fallbacks.at[i].count});
    if (journal->unoptimized)
        strings_add(&report->warnings,
                    text_format("the build gives %" PRIu64 " of its sources no -O option, so part "
                                "of the gain comes from -O2",
                                journal->unoptimized));
    for (size_t i = 0; i < winner->recipe.count; i++) {
        struct report_section section = {text_format("Step %s", winner->entry.steps.at[i]),
                                         recipe_describe(&winner->recipe, i, context)};
        if (section.lines.count)
            vec_push(&report->sections, section);
    }
}

static enum candidate_status final_status(const struct session *session,
                                          const struct candidate *candidate,
                                          const struct candidate *winner)
{
    const struct report_candidate *entry = &candidate->entry;
    if (candidate == winner)
        return CANDIDATE_WINNER;
    if (candidate->out || entry->status == CANDIDATE_DROPPED || !entry->seconds.count)
        return entry->status;
    struct ratio unit = {1, 1, 1};
    struct ratio own = candidate->recipe.count ? entry->speedup : unit;
    struct ratio best = winner->recipe.count ? winner->entry.speedup : unit;
    return session->options->goal == GOAL_SPEED && own.high >= best.low ? CANDIDATE_TIE
                                                                        : CANDIDATE_SLOWER;
}

static const char *repeat_command(const struct optimize_options *options)
{
    struct strings words = strings_split(options->build, " "), command = {0};
    bool plain = words.count && !strchr(words.at[0], '=') &&
                 text_equal(shell_command(words.at), options->build);
    strings_extend(&command,
                   LIST("temper", "build", "--recipe", path_join(options->out, "recipe"), "--"));
    strings_extend(&command, plain ? words.at : LIST("sh", "-c", options->build));
    return shell_command(command.at);
}

static void describe_run(struct session *session, const struct candidate *winner)
{
    const struct optimize_options *options = session->options;
    struct report *report = &session->report;
    report->project = path_name(session->workspace.project);
    report->goal = LIST("speed", "size", "build-time")[options->goal];
    report->effort = LIST("quick", "normal", "max")[options->effort];
    report->build_command = options->build;
    report->train_command = options->train;
    report->bench_command = options->bench;
    report->check_command = options->check;
    report->steps_fixed = options->fixed.count > 0;
    report->wall_seconds = clock_seconds() - session->started;
    report->repeat_command = repeat_command(options);
    for (size_t i = 0; i < session->candidates.count; i++) {
        struct candidate *candidate = session->candidates.at[i];
        candidate->entry.status = final_status(session, candidate, winner);
        vec_push(&report->candidates, candidate->entry);
    }
    if (winner == baseline_of(session)) {
        report->gain = (struct ratio){0};
        report->confirmed_baseline.count = report->confirmed_winner.count = 0;
    }
    if (session->bench_seconds > 0 && session->bench_seconds < SHORT_RUN_SECONDS)
        strings_add(&report->warnings, text_format("the benchmark takes only %s, so starting it "
                                                   "weighs more than its work",
                                                   format_duration(session->bench_seconds)));
}

bool publish_result(struct session *session, struct candidate *winner)
{
    struct workspace *workspace = &session->workspace;
    struct step_context context = placed_context(session, &winner->recipe);
    const char *recipe = path_join(workspace->work, "recipe");
    if (!slot_place(workspace, winner->build.slot) || !describe_training(session, &context) ||
        !folder_renew(recipe) || !materials_export(&context, recipe) ||
        !recipe_write(&winner->recipe, recipe))
        return false;
    describe_build(session, winner, &context);
    describe_run(session, winner);
    if (!report_write(&session->report, workspace->out) ||
        !workspace_publish(workspace, winner->build.slot, recipe))
        return false;
    report_print(&session->report, session->options->out, stdout);
    return true;
}
