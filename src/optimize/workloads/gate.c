#include "optimize/workloads/gate.h"

#include "base/io/folder.h"
#include "base/io/path.h"
#include "base/units.h"
#include "optimize/workloads/observe.h"
#include "optimize/workloads/origin.h"
#include "same/interface/mend.h"

/* A candidate needs too much memory if it passes the baseline by both of these. */
static const double MEMORY_FACTOR = 1.1, MEMORY_BYTES = 4 << 20;

bool gate_open(struct session *session)
{
    const struct build *build = baseline_of(&session->lab)->build;
    const struct engine_paths *paths = engine_paths(session->engine);
    session->mends = path_join(paths->scratch, "mends");
    if (!engine_enter(session->engine, build))
        return false;
    session->lab.report.typed_compiler = origin_compiler(&build->made);
    interface_read(paths->tree, &build->made, &session->interface);
    return folder_make(session->mends) && mend_write(&session->interface, session->mends);
}

/* Blames the candidate for the recorded difference. */
static bool rule_out(struct session *session, struct candidate *candidate)
{
    struct failure failure = {FAILURE_CANDIDATE, .text = text_format("%s", failure_text())};
    return session_blame(session, candidate, failure, CANDIDATE_DIFFERENT);
}

static bool compare_interface(struct session *session, struct candidate *candidate)
{
    if (!engine_enter(session->engine, candidate->build))
        return false;
    struct interface_verdict verdict = interface_compare(
        &session->interface, engine_paths(session->engine)->tree, &candidate->entry.steps);
    struct sameness *same = &candidate->entry.same;
    same->files = verdict.files;
    same->exports = verdict.exports;
    same->gone = verdict.gone;
    if (!verdict.differences.count)
        return true;
    fail("its interface differs: %s%s", verdict.differences.at[0],
         verdict.differences.count > 1 ? ", and more" : "");
    return rule_out(session, candidate);
}

struct judging {
    struct session *session;
    struct task *task;
    struct candidate *candidate;
    struct run run;        /* the last */
    struct candidate *ran; /* in it */
    uint64_t peak_bytes;   /* the candidate's least */
};

static void note_peak(struct judging *judging)
{
    if (judging->run.cost.peak_bytes < judging->peak_bytes)
        judging->peak_bytes = judging->run.cost.peak_bytes;
}

static struct observation *run_for_judge(void *context, bool baseline)
{
    struct judging *judging = context;
    struct session *session = judging->session;
    struct observation *observation = NULL;
    /* The baseline and a candidate may reach their programs by different ways. */
    bool watch = !baseline && judging->task->is_benchmark && !judging->task->watched;
    judging->task->watched |= watch;
    judging->ran = baseline ? baseline_of(&session->lab) : judging->candidate;
    if (!observe(session, judging->task, judging->ran, (struct observing){.watch = watch},
                 &judging->run, &observation))
        return NULL;
    if (!baseline)
        note_peak(judging);
    return observation;
}

static bool blame_run(struct judging *judging)
{
    struct failure failure = judging->run.failure;
    if (!failure.text)
        failure =
            failure_classify(FAILURE_MACHINE, NULL, engine_paths(judging->session->engine)->out);
    return session_blame(judging->session, judging->ran, failure, CANDIDATE_FAILED_RUN);
}

static bool needs_too_much(const struct judging *judging)
{
    double own = (double)judging->peak_bytes, usual = (double)judging->task->baseline.peak_bytes;
    return own > usual * MEMORY_FACTOR && own > usual + MEMORY_BYTES;
}

static bool weigh_memory(struct judging *judging)
{
    struct session *session = judging->session;
    struct candidate *candidate = judging->candidate;
    /* Threads make the peak vary, so one run does not condemn. */
    if (needs_too_much(judging)) {
        if (!observe(session, judging->task, candidate, (struct observing){0}, &judging->run, NULL))
            return session_blame(session, candidate, judging->run.failure, CANDIDATE_FAILED_RUN);
        note_peak(judging);
    }
    if (judging->task->is_benchmark && judging->peak_bytes > candidate->entry.peak_bytes)
        candidate->entry.peak_bytes = judging->peak_bytes;
    if (!needs_too_much(judging))
        return true;
    const char *excess = text_format("%s needs %s of memory, and with the baseline %s",
                                     judging->task->label, format_size(judging->peak_bytes),
                                     format_size(judging->task->baseline.peak_bytes));
    strings_add(&candidate->entry.caveats, excess);
    if (session_allows(session, ALLOW_MEMORY)) {
        if (!strings_has(&candidate->entry.allowed, ALLOW_MEMORY))
            strings_add(&candidate->entry.allowed, ALLOW_MEMORY);
    } else if (!session->lab.options->fixed.count) {
        candidate->lacks = ALLOW_MEMORY;
        candidate->entry.reason = excess;
    }
    return true;
}

static bool has_fast_maths(const struct session *session, const struct candidate *candidate)
{
    const struct journal *journal = &candidate->build->journal;
    for (size_t i = 0; i < journal->links.count; i++)
        if (strings_has(&journal->links.at[i].argv, "-ffast-math") ||
            strings_has(&journal->links.at[i].argv, "-Ofast"))
            return true;
    return text_matches(session->lab.options->build, LIST("*-ffast-math*", "*-Ofast*"));
}

static bool take_difference(struct session *session, struct candidate *candidate,
                            const char *difference)
{
    if (session_allows(session, ALLOW_DIFFERENT_OUTPUT)) {
        strings_add(&candidate->entry.caveats,
                    text_format("the output differs, as --allow " ALLOW_DIFFERENT_OUTPUT
                                " permits: %s",
                                difference));
        if (!candidate->entry.same.different++)
            strings_add(&candidate->entry.allowed, ALLOW_DIFFERENT_OUTPUT);
        return true;
    }
    const char *advice = text_format(
        "%sif that difference is harmless, --allow " ALLOW_DIFFERENT_OUTPUT " lets it through",
        has_fast_maths(session, candidate)
            ? "the project asks for fast maths, which rounds freely; "
            : "");
    lab_warn(&session->lab,
             text_format("some builds were dropped because their output differs; %s", advice));
    fail("%s", difference);
    fail_hint("%s", advice);
    return rule_out(session, candidate);
}

static bool compare_runs(struct session *session, struct task *task, struct candidate *candidate)
{
    struct judging judging = {session, task, candidate, .ran = candidate, .peak_bytes = UINT64_MAX};
    struct behaviour_verdict verdict;
    if (!behaviour_judge(task->behaviour, NULL, run_for_judge, &judging, &verdict))
        return blame_run(&judging);
    if (verdict.difference && !take_difference(session, candidate, verdict.difference))
        return false;
    candidate->entry.same.workloads += !verdict.difference && verdict.compared;
    return candidate->out || weigh_memory(&judging);
}

static bool compare_tasks(struct session *session, struct candidate *candidate, size_t first,
                          size_t end)
{
    for (size_t i = first; i < end && !candidate->out; i++)
        if (!compare_runs(session, &session->tasks.at[i], candidate))
            return false;
    return true;
}

static double begin_comparing(const struct candidate *candidate)
{
    progress_begin("comparing %s with the baseline", candidate->entry.name);
    return clock_seconds();
}

static void end_comparing(struct session *session, const struct candidate *candidate,
                          double started, bool ok)
{
    session->lab.report.comparing_seconds += clock_seconds() - started;
    progress_end(ok && !candidate->out ? NULL : "failed");
}

bool gate_admit(struct session *session, struct candidate *candidate)
{
    double started = begin_comparing(candidate);
    bool ok = compare_interface(session, candidate) &&
              compare_tasks(session, candidate, 0, session->benchmarks);
    end_comparing(session, candidate, started, ok);
    return ok;
}

bool gate_study_trainings(struct session *session)
{
    struct run run;
    for (struct task *task = session->tasks.at; task < session->tasks.at + session->tasks.count;
         task++) {
        if (task->behaviour)
            continue;
        struct observing plain = {0}, sampled = {.breakdown = &task->breakdown};
        if (!observe_baseline(session, task, plain, &run) ||
            !observe_baseline(session, task, sampled, &run))
            return false;
    }
    return true;
}

static bool run_check(struct session *session, struct candidate *candidate)
{
    struct process process;
    if (!engine_command(session->engine, candidate->build, COMMAND_COMPILES,
                        session->lab.options->check,
                        text_format("check-%s", candidate->build->name), &process))
        return false;
    progress_begin("checking %s", candidate->entry.name);
    bool passed = process_run(&process);
    progress_end(passed ? NULL : "failed");
    if (passed)
        return true;
    if (!session_blame(session, candidate,
                       engine_command_failure(session->engine, &process, "check"),
                       CANDIDATE_FAILED_CHECK))
        return false;
    /* If the baseline fails too, no candidate is at fault. */
    struct candidate *baseline = baseline_of(&session->lab);
    return baseline->vetted || gate_vet(session, baseline);
}

bool gate_compare_trainings(struct session *session, struct candidate *candidate)
{
    if (candidate->trainings_compared || !candidate->recipe.count ||
        session->benchmarks == session->tasks.count)
        return true;
    candidate->trainings_compared = true;
    double started = begin_comparing(candidate);
    bool ok = gate_study_trainings(session) &&
              compare_tasks(session, candidate, session->benchmarks, session->tasks.count);
    end_comparing(session, candidate, started, ok);
    return ok;
}

bool gate_vet(struct session *session, struct candidate *candidate)
{
    candidate->vetted = true;
    if (!gate_compare_trainings(session, candidate))
        return false;
    return !may_win(candidate) || !session->lab.options->check || run_check(session, candidate);
}
