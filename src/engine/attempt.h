/* Runs the build command for a phase. The launcher runs configure tests as typed, so all builds but
 * the baseline come out of their configuring alike. The first keeps a snapshot of that state, and
 * the others start from it. */
#pragma once

#include "engine/build.h"

struct build_attempt {
    struct engine *engine;
    const struct phase *phase;
    const struct materials *materials;
    struct build *build;
    struct recipe surveyors; /* phase_surveyors() of the phase */

    /* Results. */
    const char *shelf;        /* or NULL */
    struct trace_result seen; /* with the configuring, wherever that was done */
    double seconds;           /* without it */
    double cpu_seconds;       /* with it */
};

/* In a fresh slot, which stays entered. On false, fills in `failure`. */
bool attempt_build(struct build_attempt *attempt, struct failure *failure);
