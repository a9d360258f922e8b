/* Untimed runs, which show what a build does and where its time goes. */
#pragma once

#include "optimize/workloads/run.h"
#include "same/behaviour/behaviour.h"

struct observing {
    bool watch;                  /* fail unless the run uses something that the build made */
    struct breakdown *breakdown; /* if not NULL, the run is sampled where the kernel allows it */
    double *rival_seconds;       /* if not NULL, it runs beside a rival; see measure/processor.h */
};

/* Runs the task once. With a behaviour in the task, `*observation` is what the run did. On failure,
 * `run->failure` says why. */
bool observe(struct session *session, const struct task *task, const struct candidate *candidate,
             struct observing how, struct run *run, struct observation **observation);

/* Runs the task on the baseline, and adds what that shows to the task. Failure ends the run. */
bool observe_baseline(struct session *session, struct task *task, struct observing how,
                      struct run *run);
