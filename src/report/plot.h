/* The page's plots, as inline SVG. Each is one row high and as wide as its cell: positions are
 * percentages, so the browser scales them and the text stays sharp. */
#pragma once

#include "base/buffer.h"
#include "measure/stats.h"

/* Zeroed, it has seen no value yet. */
struct axis {
    double low, high, step;
};

/* Widens the axis to hold `value`, unless that is 0. */
void axis_include(struct axis *axis, double value);
void axis_include_ratio(struct axis *axis, struct ratio ratio);
/* Rounds the ends outwards and chooses the ticks. Call it before plotting. */
void axis_finish(struct axis *axis);

/* The labels of the ticks: as ratios, or as seconds. */
void plot_ratio_labels(struct buffer *page, const struct axis *axis);
void plot_time_labels(struct buffer *page, const struct axis *axis);
/* A dot with its interval, and a line at 1. */
void plot_ratio(struct buffer *page, const struct axis *axis, struct ratio ratio);
/* A dot for each run, and a mark at the median. */
void plot_runs(struct buffer *page, const struct axis *axis, const series *seconds);
/* A bar from zero, on a scale that ends at `most`. */
void plot_bar(struct buffer *page, double value, double most);
