/* One run of `temper optimize`, as the parts that do its work share it. */
#pragma once

#include "engine/engine.h"
#include "measure/runner.h"
#include "optimize/search/lab.h"
#include "optimize/workloads/breakdown.h"
#include "same/interface/interface.h"

/* A training or a benchmark, and what the baseline's runs of it have shown. */
struct task {
    const struct workload *workload;
    const char *role;  /* "training" or "benchmark" */
    const char *label; /* "the benchmark", "training 2" */
    const char *file;  /* starts the names of its logs */
    bool is_training, is_benchmark;
    bool is_placeholder; /* `--bench true`, for a result without a timing that means anything */

    struct behaviour *behaviour; /* NULL until the baseline has run it */
    struct run_cost baseline;    /* the shortest time, and the largest peak */
    struct breakdown breakdown;
    score_list cases;  /* of Google Benchmark, if that is what it runs */
    bool watched;      /* a candidate has been seen to run its own programs */
    bool side_by_side; /* builds can run it at once on one processor */
};

struct session {
    struct lab lab; /* first, for session_of() */
    struct engine *engine;
    VEC(struct task) tasks; /* the benchmarks, in order, and then the other trainings */
    size_t benchmarks;

    struct interface interface; /* the baseline's */
    const char *mends;          /* a folder: what keeps that interface in other builds */
    bool out_of_time;           /* the budget has kept some recipe from being tried */
    const char *failed_log;     /* of the command that ended the run, or NULL */
};

static inline struct session *session_of(struct lab *lab)
{
    return (struct session *)lab;
}

static inline bool session_allows(const struct session *session, const char *word)
{
    return strings_has(&session->lab.options->allowed, word);
}

/* After a failure: puts the candidate out for it, or fails if the whole run must end. */
bool session_blame(struct session *session, struct candidate *candidate, struct failure failure,
                   enum candidate_status status);
