/* One side of a comparison: what was measured of each program. It comes from hyperfine's JSON, from
 * the results.json that lit writes for LLVM's test-suite, or from temper's own timer. Everything
 * here lives until exit. */
#pragma once

#include "base/map.h"
#include "measure/stats.h"

enum metric {
    METRIC_EXEC,
    METRIC_CPU,
    METRIC_COMPILE,
    METRIC_LINK,
    METRIC_SIZE,
    METRIC_TEXT,
    METRIC_COUNT,
};

struct metric_kind {
    const char *name;    /* on the command line */
    const char *title;   /* for people */
    const char *lit_key; /* or NULL */
    bool is_size;        /* in bytes, and free of noise; the others are in seconds */
};

extern const struct metric_kind metric_kinds[METRIC_COUNT];

struct program_results {
    const char *name;
    bool failed; /* in any run */
    /* One value a run. Unlike other series, these may hold 0: a time too small to measure. */
    series values[METRIC_COUNT];
    double user_seconds, system_seconds; /* the means */
};

/* Zeroed means empty. */
struct results {
    const char *name;
    bool from_lit;
    bool is_suite;    /* its programs are the cases of one run of Google Benchmark */
    bool interleaved; /* run N of each program belongs to round N of one timer */
    VEC(struct program_results) programs;
    struct map positions; /* from a name to its place in `programs`, plus 1 */
};

/* The program with that name, added if it is new. The pointer holds until the next call. */
struct program_results *results_program(struct results *results, const char *name);
/* NULL if there is none. */
const struct program_results *results_find(const struct results *results, const char *name);

/* Adds the file's runs to those already there. */
bool results_read(struct results *results, const char *path);
