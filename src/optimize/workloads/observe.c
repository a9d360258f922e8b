#include "optimize/workloads/observe.h"

#include "base/io/path.h"
#include "measure/processor.h"
#include "sample/step.h"

static void execute(struct run *run, struct observing how, struct recording *recording)
{
    if (how.rival_seconds)
        processor_start_rival();
    if (how.breakdown && sample_recording_allowed())
        recording_make(recording, &run->process, BREAKDOWN_RATE);
    if (!run->process.pid)
        process_run(&run->process);
    if (how.rival_seconds)
        *how.rival_seconds = processor_stop_rival();
}

static bool refuse_stranger(struct session *session, struct run *run, const char *ran)
{
    fail("%s would time every build alike: %s", run->task->label, ran);
    fail_hint("start what was built by its path in the project, such as ./app");
    return run_fail(session, run, FAILURE_COMMAND);
}

static bool run_entered(struct session *session, const struct task *task,
                        const struct candidate *candidate, struct observing how, struct run *run)
{
    struct recording recording = {0};
    bool watch = how.watch && !task->is_placeholder;
    if (watch)
        engine_watch_begin(session->engine);
    bool ok = run_prepare(session, task, candidate, run);
    if (ok)
        execute(run, how, &recording);
    bool used_build = !watch || engine_watch_end(session->engine, candidate->build);
    const char *ran = text_format("%s", failure_text());
    ok = ok && run_finish(session, run) && (used_build || refuse_stranger(session, run, ran));
    if (ok && how.breakdown)
        *how.breakdown = breakdown_of(&recording, &run->cost, &candidate->build->made);
    recording_free(&recording);
    return ok;
}

bool observe(struct session *session, const struct task *task, const struct candidate *candidate,
             struct observing how, struct run *run, struct observation **observation)
{
    struct engine *engine = session->engine;
    struct strings before = {0}, after = {0};
    bool compared = observation && task->behaviour;
    if (!engine_enter(engine, candidate->build) ||
        (compared && !engine_written_files(engine, candidate->build, &before)))
        return run_fail(session, run, FAILURE_MACHINE);
    if (compared)
        behaviour_begin(task->behaviour, &before);
    if (!run_entered(session, task, candidate, how, run))
        return false;
    if (!compared)
        return true;
    *observation = engine_written_files(engine, candidate->build, &after)
                       ? behaviour_end(task->behaviour, &after, 0, run->output, run->process.log)
                       : NULL;
    return *observation || run_fail(session, run, FAILURE_MACHINE);
}

static bool open_behaviour(struct session *session, struct task *task)
{
    const struct engine_paths *paths = engine_paths(session->engine);
    struct behaviour_options *options = forever_alloc(sizeof *options);
    *options = (struct behaviour_options){
        .name = task->label,
        .command = task->workload->command,
        .store = path_join(paths->scratch, task->file),
        .root = paths->tree,
        .threads = engine_sees_threads(session->engine),
    };
    /* A training often runs the same tool as a benchmark, and prints the same scores. */
    for (size_t i = 0; i < session->benchmarks; i++) {
        const struct task *other = &session->tasks.at[i];
        const pattern_list *patterns = &other->workload->patterns;
        for (size_t k = 0; k < patterns->count && (other == task || !task->is_benchmark); k++)
            strings_add(&options->scores, patterns->at[k].text);
    }
    task->behaviour = behaviour_open(options);
    return task->behaviour != NULL;
}

bool observe_baseline(struct session *session, struct task *task, struct observing how,
                      struct run *run)
{
    struct candidate *baseline = baseline_of(&session->lab);
    struct observation *observation;
    if (!task->behaviour && !open_behaviour(session, task))
        return false;
    if (!observe(session, task, baseline, how, run, &observation))
        return session_blame(session, baseline, run->failure, CANDIDATE_FAILED_RUN);
    behaviour_learn(task->behaviour, observation);
    uint64_t peak = task->baseline.peak_bytes;
    bool first = task->baseline.wall_seconds == 0;
    if (!how.rival_seconds && (first || run->cost.wall_seconds < task->baseline.wall_seconds))
        task->baseline = run->cost;
    task->baseline.peak_bytes = peak > run->cost.peak_bytes ? peak : run->cost.peak_bytes;
    return true;
}
