/* Which call sites get clones of their callees. A context is a set of clones that call one another
 * in place of the originals, and the sites that enter it:
 *
 *     temper-callsites 1
 *     size 45120                 the program's, in IR instructions
 *     context 3
 *     site 1 main.c;by_name      that function's second call to the first clone's original
 *     clone 0 84 sort            the clone that calls it, its size, and the original
 *     clone 0 61 sort.c;split
 *     watch 2 64                 in training, see if the third argument is a constant up to 64
 *     fix 2 8                    it was 8: specialise for that
 *
 * A plan decides only how fast a program is: every clone is made from the code being compiled. */
#pragma once

#include "base/memory.h"
#include "profile/names.h"

#include <stdbool.h>
#include <stdint.h>

enum { PLAN_MAX_CLONES = 10000 };

struct plan_argument {
    unsigned position;
    int32_t value; /* if watched, the greatest magnitude worth fixing */
};

typedef VEC(struct plan_argument) plan_arguments;

struct plan_clone {
    const char *function; /* see plan_key() */
    unsigned parent;      /* an earlier clone of the context; 0 for the first */
    unsigned size;
    plan_arguments watched, fixed;
};

struct plan_site {
    const char *caller;
    unsigned ordinal;
};

struct plan_context {
    unsigned number; /* from 1, rising */
    VEC(struct plan_site) sites;
    VEC(struct plan_clone) clones; /* at least one of each */
};

/* Zeroed means empty. Its names are borrowed, or live until exit. */
struct callsite_plan {
    uint64_t program_size;
    VEC(struct plan_context) contexts;
};

bool callsite_plan_read(const char *path, struct callsite_plan *plan);
bool callsite_plan_write(const char *path, const struct callsite_plan *plan);
/* For a plan whose parts share no array, as one that was read. */
void callsite_plan_free(struct callsite_plan *plan);
void plan_context_free(struct plan_context *context);
void plan_clone_free(struct plan_clone *clone);

/* The end of a name in a profile, without a static function's folder: "sort.c;split". */
const char *plan_key(const char *name);

/* A clone's name in profiles is its original's and then ".callsite.CONTEXT.ORDINAL.CALLER", for
 * the context's first site. Its symbol ends after CONTEXT. */
#define CLONE_MARK ".callsite."
const char *plan_clone_name(const char *original, const struct plan_context *context);

/* Watched arguments have a record of their own in training: the number of calls, and then for each
 * argument the sums of its low 32 bits and of its digest. If the mean of the first explains the
 * second, it never varied. */
const char *plan_watch_name(const char *original, const struct plan_context *context);
#define WATCH_MARK ".arguments."
#define WATCH_MULTIPLIER UINT64_C(0x9e3779b97f4a7c15)
enum { WATCH_SHIFT = 44 };
static inline uint64_t watch_digest(int64_t value)
{
    uint64_t mixed = (uint64_t)value * WATCH_MULTIPLIER;
    return mixed * mixed >> WATCH_SHIFT;
}
