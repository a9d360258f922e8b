#include "optimize/workloads/rounds.h"

#include "measure/processor.h"
#include "optimize/workloads/run.h"

#include <math.h>

/* More builds than this would leave each too little of the caches, and of the memory. */
enum { MOST_AT_ONCE = 8 };

/* A benchmark's own value: the mean of Google Benchmark's cases, or else its time. */
static double whole_value(const struct run *run, const score_list *scores, bool together)
{
    double sum = 0;
    for (size_t i = 0; i < scores->count; i++)
        sum += log(scores->at[i].value);
    if (scores->count)
        return exp(sum / (double)scores->count);
    return together ? run_cpu_seconds(&run->cost) : run->cost.wall_seconds;
}

static bool take_reading(struct session *session, struct run *run, bool together,
                         struct reading *reading)
{
    const struct lab *lab = &session->lab;
    const struct task *task = run->task;
    score_list scores = {0};
    bool ok =
        !(task->workload->patterns.count || task->cases.count) || run_scores(session, run, &scores);
    for (size_t i = 0; ok && i < lab->gauges.count; i++) {
        const struct gauge *gauge = &lab->gauges.at[i];
        if (&session->tasks.at[gauge->benchmark] != task)
            continue;
        const struct score *score = gauge->score ? score_find(&scores, gauge->score) : NULL;
        if (gauge->score && !score) {
            fail("%s gave no result for '%s'", task->label, gauge->score);
            ok = run_fail(session, run, FAILURE_CANDIDATE);
        }
        reading->values[i] = score ? score->value : whole_value(run, &scores, together);
    }
    double cpu_seconds = run_cpu_seconds(&run->cost);
    reading->seconds += together ? cpu_seconds : run->cost.wall_seconds;
    if (cpu_seconds > 0)
        reading->kernel_share +=
            run->cost.system_seconds / cpu_seconds / (double)session->benchmarks;
    vec_free(&scores);
    return ok;
}

static bool run_alone(struct session *session, const struct task *task, struct reading *reading)
{
    struct run run;
    if (reading->candidate->out)
        return true;
    if (run_prepare(session, task, reading->candidate, &run)) {
        process_run(&run.process);
        if (run_finish(session, &run) && take_reading(session, &run, false, reading))
            return true;
    }
    return session_blame(session, reading->candidate, run.failure, CANDIDATE_FAILED_RUN);
}

/* On false, nothing has been read. */
static bool run_together(struct session *session, const struct task *task, struct reading *readings,
                         size_t count)
{
    struct run runs[MOST_AT_ONCE];
    struct process processes[MOST_AT_ONCE];
    size_t ready = 0;
    while (ready < count && run_prepare(session, task, readings[ready].candidate, &runs[ready])) {
        processes[ready] = runs[ready].process;
        ready++;
    }
    processor_share(processes, ready);
    bool ok = ready == count;
    for (size_t i = 0; i < ready; i++) {
        runs[i].process = processes[i];
        ok &= run_finish(session, &runs[i]);
    }
    for (size_t i = 0; ok && i < count; i++)
        take_reading(session, &runs[i], true, &readings[i]);
    return ok;
}

bool rounds_run(struct lab *lab, struct reading *readings, size_t count, bool together)
{
    struct session *session = session_of(lab);
    for (struct task *task = session->tasks.at; task < session->tasks.at + session->benchmarks;
         task++) {
        if (together && task->side_by_side && count <= MOST_AT_ONCE) {
            if (run_together(session, task, readings, count))
                continue;
            if (process_interrupted())
                return fail("interrupted");
            task->side_by_side = false; /* The runs may have been in each other's way. */
        }
        for (size_t i = 0; i < count; i++)
            if (!run_alone(session, task, &readings[i]))
                return false;
    }
    return true;
}
