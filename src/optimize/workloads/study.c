#include "optimize/workloads/study.h"

#include "base/units.h"
#include "optimize/workloads/observe.h"

#include <math.h>
#include <unistd.h>

/* Below the first, a run is mostly the start of a process. Below the second, it cannot be one of
 * fixed length that anybody would use. */
static const double SHORT_SECONDS = 0.02, LONG_SECONDS = 0.5;

static void add_tasks(struct session *session, const workload_list *list, const char *role)
{
    for (size_t i = 0; i < list->count; i++) {
        bool is_training = list == &session->lab.options->trainings;
        struct task task = {&list->at[i],
                            role,
                            .label = list->count > 1 ? text_format("%s %zu", role, i + 1)
                                                     : text_format("the %s", role),
                            .file = text_format("%s%zu", role, i + 1),
                            .is_training = is_training,
                            .is_benchmark =
                                !is_training || !session->lab.options->benchmarks.count};
        task.is_placeholder =
            !is_training && text_matches(task.workload->command, LIST("true", ":", "*/bin/true"));
        session->benchmarks += task.is_benchmark;
        vec_push(&session->tasks, task);
    }
}

void study_list_tasks(struct session *session)
{
    add_tasks(session, &session->lab.options->benchmarks, "benchmark");
    add_tasks(session, &session->lab.options->trainings, "training");
    session->lab.nothing_to_time = session->benchmarks == 1 && session->tasks.at[0].is_placeholder;
}

double study_weight(const struct session *session, size_t benchmark)
{
    double total = 0;
    for (size_t i = 0; i < session->benchmarks; i++)
        total += session->tasks.at[i].workload->weight;
    return session->tasks.at[benchmark].workload->weight / total;
}

/* Google Benchmark's cases count as one gauge, their mean: among dozens, some always lose. */
static void add_gauges(struct session *session, size_t index, const score_list *scores)
{
    struct task *task = &session->tasks.at[index];
    struct lab *lab = &session->lab;
    double weight = study_weight(session, index);
    bool by_patterns = task->workload->patterns.count > 0;
    if (!by_patterns) {
        task->cases = *scores;
        vec_push(&lab->gauges, (struct gauge){index, .is_time = true, .weight = weight});
    }
    for (const struct score *score = scores->at; score < scores->at + scores->count; score++)
        vec_push(&lab->gauges, (struct gauge){index, score->name, score->higher, score->is_time,
                                              by_patterns ? weight / (double)scores->count : 0});
}

/* Beside a rival, work takes about twice as long. Returns why this run did not, or NULL. */
static const char *ignores_speed(const struct run_cost *alone, const struct run_cost *crowded,
                                 double rival_seconds)
{
    if (alone->wall_seconds < LONG_SECONDS ||
        fabs(crowded->wall_seconds / alone->wall_seconds - 1) > 0.2)
        return NULL;
    if (run_cpu_seconds(crowded) < rival_seconds / 5)
        return "mostly waits";
    return run_cpu_seconds(crowded) < 0.8 * run_cpu_seconds(alone) ? "has a fixed length" : NULL;
}

static bool refuse_to_time(struct session *session, const struct run *run, const char *why)
{
    const struct optimize_options *options = session->lab.options;
    const struct task *task = run->task;
    const char *text =
        text_format("%s %s, so its time says nothing about the program's speed", task->label, why);
    if (options->fixed.count && task->is_training) {
        lab_warn(&session->lab, text);
        return true;
    }
    struct strings lines = scores_suggest(LIST(run->output, run->process.log));
    progress_make_room();
    if (lines.count)
        note("these lines of its output may hold a score:");
    for (size_t i = 0; i < lines.count; i++)
        fprintf(stderr, "  | %s\n", lines.at[i]);
    fail("%s: %s", text, task->workload->command);
    return fail_hint("judge it by a number that it prints: after --bench, add --higher or --lower, "
                     "as in --higher 'Requests/sec: +([0-9.]+)'");
}

/* One busy thread gets as much of the processor as its rival, and seldom waits for anything. */
static bool can_share_processor(const struct session *session, const struct run *crowded,
                                double rival_seconds)
{
    const struct task *task = crowded->task;
    double share = run_cpu_seconds(&crowded->cost) / rival_seconds;
    double memory = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    bool meets_others = text_matches(task->workload->command,
                                     LIST("*/tmp*", "*TMPDIR*", "*/dev/shm*", "*$HOME*", "*~/*",
                                          "*localhost*", "*127.0.0.*", "*::1*", "*port[ =]*"));
    if (!engine_runs_side_by_side(session->engine) || session->lab.options->serve || meets_others)
        return false;
    bool has_one_thread = share > 0.8 && share < 1.3 &&
                          run_cpu_seconds(&task->baseline) < 1.15 * task->baseline.wall_seconds;
    bool seldom_waits = (double)crowded->cost.waits < 100 + 300 * run_cpu_seconds(&crowded->cost);
    bool is_small = (double)task->baseline.peak_bytes < memory / 16;
    return has_one_thread && seldom_waits && is_small;
}

static bool study_timing(struct session *session, struct task *task)
{
    double seconds = task->baseline.wall_seconds, rival_seconds;
    struct run run;
    if (seconds < SHORT_SECONDS) {
        lab_warn(&session->lab,
                 text_format("%s takes only %s, so starting it weighs more than its work",
                             task->label, format_duration(seconds)));
        session->lab.nothing_to_time |=
            session->lab.options->fixed.count && session->benchmarks == 1;
        return true;
    }
    if (!observe_baseline(session, task, (struct observing){.rival_seconds = &rival_seconds}, &run))
        return false;
    const char *why = ignores_speed(&task->baseline, &run.cost, rival_seconds);
    task->side_by_side = !why && can_share_processor(session, &run, rival_seconds);
    session->lab.side_by_side |= task->side_by_side;
    return !why || refuse_to_time(session, &run, why);
}

static bool study_benchmark(struct session *session, size_t index)
{
    struct task *task = &session->tasks.at[index];
    struct run run;
    score_list scores = {0};
    if (!observe_baseline(session, task, (struct observing){.watch = true}, &run))
        return false;
    if (!run_scores(session, &run, &scores)) {
        session->failed_log = run.failure.log;
        return false;
    }
    add_gauges(session, index, &scores);
    if (!observe_baseline(session, task, (struct observing){.breakdown = &task->breakdown}, &run))
        return false;
    return scores.count || study_timing(session, task);
}

/* A step is worth trying if it may pay on any one benchmark. */
static void gather_facts(struct session *session)
{
    struct lab *lab = &session->lab;
    struct run_facts *facts = &lab->facts;
    for (const struct task *task = session->tasks.at;
         task < session->tasks.at + session->benchmarks; task++) {
        const struct breakdown *time = &task->breakdown;
        /* What cannot be sampled may be anywhere, unless there is next to none of it. */
        double unknown = run_cpu_seconds(&task->baseline) < SHORT_SECONDS ? 0 : 1;
        bool sampled = time->files.count > 0;
        double library = breakdown_share(
            time, PLACE_LIBRARY, LIST("libc.so*", "libm.so*", "libstdc++.so*", "libc++*.so*"));
        facts->library_share = fmax(facts->library_share, sampled ? library : unknown);
        facts->kernel_share =
            fmax(facts->kernel_share,
                 sampled ? breakdown_share(time, PLACE_KERNEL, LIST("*")) : unknown);
        facts->own_library_share = fmax(
            facts->own_library_share, breakdown_share(time, PLACE_PROJECT, LIST("*.so", "*.so.*")));
        if (task->baseline.peak_bytes > facts->peak_bytes)
            facts->peak_bytes = task->baseline.peak_bytes;
    }
    baseline_of(lab)->entry.peak_bytes = facts->peak_bytes;
    facts->text_bytes = baseline_of(lab)->entry.text_bytes;
}

bool study_benchmarks(struct session *session)
{
    bool ok = true;
    progress_begin("running the baseline");
    for (size_t i = 0; ok && i < session->benchmarks; i++)
        ok = study_benchmark(session, i);
    progress_end(ok ? NULL : "failed");
    if (ok)
        gather_facts(session);
    return ok;
}
