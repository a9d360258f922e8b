/* Statistics of timings. They work on ranks of logarithms where they can, so a few runs that
 * something else slowed down move neither an estimate nor its interval much, and no distribution is
 * assumed. */
#pragma once

#include "base/memory.h"

#include <stdbool.h>

/* Measurements in the order taken. All are above zero. Zeroed means empty. */
typedef VEC(double) series;

/* Old over new: above 1, the new one is faster (or smaller). The true ratio lies between `low` and
 * `high` with a confidence of at least 95%. With too few runs for that, both are 0. Zeroed means
 * not measured. */
struct ratio {
    double value, low, high;
};

/* The fewest pairs that give an interval. */
enum { RATIO_MIN_PAIRS = 6 };

enum verdict { VERDICT_UNCLEAR, VERDICT_FASTER, VERDICT_SLOWER };

/* For runs taken in pairs, each pair in random order; what the longer series has over is ignored.
 * The interval holds if the number of pairs did not depend on which side was ahead. */
struct ratio ratio_paired(const series *old, const series *new);
/* As ratio_paired(), but wider, so that it holds however often it is consulted while the series
 * grow. This is the one to stop early on. It needs 10 pairs. */
struct ratio ratio_running(const series *old, const series *new);
/* For choosing between pairs when runs are dear: below eight pairs it is Student's interval, which
 * needs two but trusts that no run was wild. */
struct ratio ratio_early(const series *old, const series *new);
/* For runs that were taken apart, two or more a side. The interval cannot cover a drift between the
 * two sets. */
struct ratio ratio_unpaired(const series *old, const series *new);
/* The geometric mean of independent ratios. It has an interval if all of them do. */
struct ratio ratio_geometric_mean(const struct ratio *ratios, size_t count);
/* What two independent speed-ups, one on top of the other, come to. */
struct ratio ratio_product(struct ratio a, struct ratio b);
/* The geometric mean of ratios that have no intervals of their own. Its interval takes all of their
 * scatter for noise, so it is wide. It needs two. */
struct ratio ratio_across(const struct ratio *ratios, size_t count);

bool ratio_has_interval(struct ratio ratio);
/* Unclear unless the whole interval is on one side of 1. */
enum verdict ratio_verdict(struct ratio ratio);
/* "1.152x (1.140 to 1.166)", or "1.152x" without an interval. The text lives until exit. */
const char *format_ratio(struct ratio ratio);

/* The value that a `fraction` of the series lies below; 0 for an empty series. */
double series_quantile(const series *values, double fraction);
double series_median(const series *values);
double series_mean(const series *values);
double series_deviation(const series *values);
