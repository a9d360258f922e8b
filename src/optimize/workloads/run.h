/* One run of a training or a benchmark in a finished build. */
#pragma once

#include "optimize/session.h"

struct run {
    const struct task *task;
    struct process process; /* its log holds standard error */
    const char *output;     /* the file that holds standard output */
    int cost_fd;

    struct run_cost cost;   /* once it has finished */
    struct failure failure; /* if it has failed */
};

/* Makes the run ready to start. The caller starts `process`, waits for it, and calls run_finish().
 */
bool run_prepare(struct session *session, const struct task *task,
                 const struct candidate *candidate, struct run *run);
/* Fails if the command did. */
bool run_finish(struct session *session, struct run *run);

/* Makes the recorded failure the run's, and returns false. */
bool run_fail(struct session *session, struct run *run, enum failure_kind kind);

/* The scores of a finished run of a benchmark; none if only its time counts. */
bool run_scores(struct session *session, struct run *run, score_list *scores);

/* The shell command that runs a training, with its server if there is one. */
const char *run_training_command(const struct optimize_options *options, const char *command);
