/* Times builds against each other with the benchmark command. These fail only when the whole run
 * must end; a candidate whose benchmark fails is put out. */
#pragma once

#include "optimize/session.h"

/* What a candidate must gain over a simpler one to be worth its extra steps. */
#define WORTHWHILE 1.005

/* Runs the benchmark once on the baseline, to find a wrong command before anything else is built.
 */
bool timing_try(struct session *session);

/* Times the candidates beside the baseline, and records each one's speed-up over it. One that falls
 * clearly behind the first in the list stops early. */
bool timing_race(struct session *session, struct candidate *const *candidates, size_t count);

/* Times the challenger against a leader that has been timed, until it is clearly ahead or clearly
 * not worthwhile. Its speed-up over the baseline is recorded through the leader's. `speedup`, over
 * the leader, is zeroed if a run fails. */
bool timing_duel(struct session *session, struct candidate *leader, struct candidate *challenger,
                 struct ratio *speedup);

/* The speed-up of `new` over `old` on fresh runs, across three link orders of each. Layout alone
 * moves a program's speed by a few percent, which says nothing about its recipe. */
bool timing_across_orders(struct session *session, struct candidate *old, struct candidate *new,
                          struct ratio *speedup);

/* Times the candidate against the baseline on fresh runs, for the report's gain. */
bool timing_confirm(struct session *session, struct candidate *candidate);

/* About the least time that a call of timing_confirm() takes. */
double timing_least_seconds(const struct session *session);
