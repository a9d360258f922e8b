/* New results against old ones, program by program. Everything here lives until exit. */
#pragma once

#include "base/text.h"
#include "measure/results.h"

struct comparison_row {
    const char *name;
    double old, new; /* medians */
    struct ratio ratio;
};

struct metric_comparison {
    VEC(struct comparison_row) rows; /* the worst first */
    size_t too_small;                /* programs left out, since a value was too small to measure */
    struct ratio mean;               /* geometric; not measured if there are no rows */
    bool mean_across_programs;       /* its interval rests on how the programs differ */
};

struct comparison {
    const struct results *old, *new;
    struct metric_comparison metrics[METRIC_COUNT];
    /* Programs left out of every metric. */
    struct strings broken;    /* passed in the old results, failed in the new */
    struct strings failed;    /* failed in the old results */
    struct strings unmatched; /* on one side only */
};

struct comparison_options {
    bool metrics[METRIC_COUNT]; /* which to compare */
    double min_seconds;         /* shorter times are too small; negative: the source's default */
};

struct comparison comparison_of(const struct results *old, const struct results *new,
                                const struct comparison_options *options);

/* The first metric that any program has, or METRIC_COUNT. */
enum metric comparison_main_metric(const struct comparison *comparison);

/* Fails if the main metric's mean is below `ratio`, or a program has broken. */
bool comparison_reaches(const struct comparison *comparison, double ratio);
