/* Profiles that keep a function's callers apart, as records of clones (see plan.h). */
#pragma once

#include "base/io/printer.h"
#include "profile/profile.h"
#include "recipe/steps/callsite/plan.h"

struct clone_name {
    size_t original_length; /* the original's name starts the clone's */
    unsigned context;       /* 0: the original's own counts, where it has been lent its clones' */
    unsigned ordinal;
    const char *caller;
};

/* False for any other name. */
bool clone_name_parse(const char *name, struct clone_name *parsed);

/* For each function that has clones, the sum over all its callers, under the original's name. */
void callsites_pool(const struct profile *profile, struct profile *pool);
/* The pool's record for a clone or an original; NULL if there is none of the same shape. */
struct record *pool_find(const struct profile *pool, const struct record *record);

struct difference {
    double share;  /* from 0 to 1: how much of the first's counts would have to move */
    double weight; /* that, in counts, with call targets and sizes weighted by what they cost */
};

/* How far `record` is from a scaled copy of `other`, which has the same shape. */
struct difference record_difference(const struct record *record, const struct record *other);

/* Lists each function's counts per caller, and how far they differ from its average. */
void callsites_show(const struct profile *profile, struct printer *printer);

/* After training with `plan`: drops the clones that differ too little to repay their size, joins
 * contexts that are alike, and fixes the arguments that never varied. The counts of a clone that
 * goes are added to the function that now takes its calls. */
void callsites_fold(struct profile *profile, struct callsite_plan *plan);
