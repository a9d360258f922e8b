/* Times contestants against each other. A round runs each of them once, in a fresh random order, so
 * whatever else the machine does falls on all alike and runs can be compared round by round. */
#pragma once

#include "base/system/process.h"
#include "measure/stats.h"

struct run_time {
    double wall, user, system; /* seconds */
    double cost;               /* what is compared, with less being better; 0: the wall time */
};

struct contestant {
    void *data;   /* the caller's */
    bool retired; /* set it to leave the contestant out of all later rounds */

    /* Results. Entry N is from round N, until the contestant retires. */
    series wall, user, system, cost;
    const char *failure; /* why its run failed, or NULL; a failure retires it */
};

/* Fill in the first four fields and zero the rest. For fresh runs, start with new contestants. */
struct timer {
    struct contestant *contestants; /* borrowed */
    size_t count;
    /* Runs a contestant once. On false, the failure is recorded. */
    bool (*run)(void *context, struct contestant *contestant, struct run_time *time);
    void *context;

    /* Optional, in place of `run`: runs a whole round, whose contestants are in random order. It
     * calls contestant_fail() for each whose run fails. */
    void (*run_all)(void *context, struct contestant *const *contestants, struct run_time *times,
                    size_t count);
    /* Optional: called after each round, to show progress or to retire contestants. */
    void (*after_round)(void *context, struct timer *timer);
    unsigned rounds; /* finished so far */
};

/* Counts are of the rounds that one call adds. */
struct timer_limits {
    unsigned warmups;    /* rounds that are not recorded */
    unsigned min_rounds; /* run whatever they cost */
    unsigned max_rounds; /* 0: the same as min_rounds */
    double seconds;      /* no further round starts that would end later than this; 0: no limit */
    /* Stop once every ratio to the first contestant is known to about this fraction, such as 0.005;
     * 0: never. The rule looks at the scatter only, not at who leads, so ratio_paired() holds. */
    double precision;
};

/* Adds rounds; it may be called again for more. Ends early when all contestants have retired. Fails
 * only if temper is interrupted, and then keeps the finished rounds. */
bool timer_run(struct timer *timer, const struct timer_limits *limits);
/* Frees the contestants' series. */
void timer_free(struct timer *timer);

/* Retires the contestant, for the recorded failure. */
void contestant_fail(struct contestant *contestant);

/* ratio_paired() of the two contestants' costs. */
struct ratio contestant_speedup(const struct contestant *old, const struct contestant *new);

/* The times of a process that has been waited for. */
struct run_time run_time_of(const struct process *process);
