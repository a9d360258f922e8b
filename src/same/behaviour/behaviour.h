/* Whether a candidate does what the baseline does, on one workload.
 *
 * Runs of the baseline show what is steady: in the exit status, the two streams, and the files that
 * a run writes. A candidate must agree in all of that. Add the baseline's first two runs with
 * behaviour_learn(), and further ones whenever they are to be had. Then call behaviour_judge(). */
#pragma once

#include "base/text.h"

/* All is borrowed until behaviour_close(). */
struct behaviour_options {
    const char *name;      /* starts each difference: "the training" */
    const char *command;   /* as typed; the absolute paths in it are watched too */
    const char *store;     /* a folder for this workload alone, for copies of what runs wrote */
    const char *root;      /* files below it get short names; all runs must use the same paths */
    struct strings scores; /* POSIX extended regexes, whose first group never counts */
    bool threads;          /* the program may start threads */
};

struct behaviour;
struct observation; /* what one run did */

/* Empties the store. Returns NULL with the failure recorded. */
struct behaviour *behaviour_open(const struct behaviour_options *options);
/* Removes the store. `behaviour` may be NULL. */
void behaviour_close(struct behaviour *behaviour);

/* Call these around a run, with its build in place. `files` are the absolute paths of all that the
 * build and its runs have written by then. `out` and `err` are the files that hold the run's
 * streams, or NULL; they are left as they are. The observation must go to behaviour_learn() or
 * behaviour_judge(). It is NULL on a failure. */
void behaviour_begin(struct behaviour *behaviour, const struct strings *files);
struct observation *behaviour_end(struct behaviour *behaviour, const struct strings *files,
                                  int status, const char *out, const char *err);

/* Takes over a run of the baseline. */
void behaviour_learn(struct behaviour *behaviour, struct observation *run);

struct behaviour_verdict {
    /* The first difference, or NULL. One line of printable text, which lives until exit:
     *     the training: line 3 of standard output is 'sum 13', and the baseline's is 'sum 12' */
    const char *difference;
    /* How many streams and files had something steady. With 0, only the status was compared. */
    size_t compared;
};

/* Puts the baseline or the candidate in place, and runs it between behaviour_begin() and
 * behaviour_end(). Returns the observation, or NULL with the failure recorded. */
typedef struct observation *behaviour_runner(void *context, bool baseline);

/* Takes over and judges `first`, a run of the candidate; if that is NULL, it makes one.
 *
 * What was equal in a few runs may have been so by chance, so it does not believe a difference at
 * once. It runs the baseline again, until that has had six runs, and once after each further run
 * of the candidate. The candidate differs when two of at most three runs do. A candidate that
 * agrees costs no further run. Fails if `run` does, or if the store cannot be read. */
bool behaviour_judge(struct behaviour *behaviour, struct observation *first, behaviour_runner *run,
                     void *context, struct behaviour_verdict *verdict);
