/* How long to time candidates against each other, and what to conclude. A candidate whose run
 * fails is put out, and so is one that makes any benchmark clearly slower. These functions fail
 * only when the whole run must end. */
#pragma once

#include "optimize/search/lab.h"

/* What a candidate must gain over a simpler one to be worth its extra steps. */
#define WORTHWHILE 1.005

enum { CONFIRMING_ROUNDS = 8 }; /* the fewest */

/* Times the candidates beside the baseline until their order is clear or does not matter. */
bool race_all(struct lab *lab, struct candidate *const *candidates, size_t count);

/* Times the challenger against a leader that has been timed, until it is clearly ahead or has too
 * little to offer. Its gain over the baseline is recorded through the leader's. */
bool race_duel(struct lab *lab, struct candidate *leader, struct candidate *challenger, bool *won);

/* Times the candidate against the baseline on fresh runs, for the report's gain. */
bool race_confirm(struct lab *lab, struct candidate *candidate);
