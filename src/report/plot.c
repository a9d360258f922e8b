#include "report/plot.h"

#include <math.h>

enum { MOST_STEPS = 4, MOST_DOTS = 400 };

void axis_include(struct axis *axis, double value)
{
    if (value <= 0)
        return;
    axis->low = axis->high > 0 ? fmin(axis->low, value) : value;
    axis->high = fmax(axis->high, value);
}

void axis_include_ratio(struct axis *axis, struct ratio ratio)
{
    axis_include(axis, ratio.value);
    axis_include(axis, ratio.low);
    axis_include(axis, ratio.high);
}

void axis_finish(struct axis *axis)
{
    if (axis->high == 0)
        axis_include(axis, 1);
    double least_step = fmax(axis->high - axis->low, axis->high / 50) / MOST_STEPS;
    double unit = pow(10, floor(log10(least_step))), needed = least_step / unit;
    axis->step = unit * (needed <= 2 ? 2 : needed <= 5 ? 5 : 10);
    axis->low = floor(axis->low / axis->step) * axis->step;
    axis->high = fmax(ceil(axis->high / axis->step) * axis->step, axis->low + axis->step);
}

/* The margins leave room for the outermost labels. */
static double position(const struct axis *axis, double value)
{
    return 7 + 86 * (value - axis->low) / (axis->high - axis->low);
}

static long tick_count(const struct axis *axis)
{
    return lround((axis->high - axis->low) / axis->step) + 1;
}

static void add_labels(struct buffer *page, const struct axis *axis, double scale, const char *unit)
{
    int digits = (int)fmax(0, ceil(-log10(axis->step * scale) - 1e-6));
    buffer_add_text(page, "<svg class=labels aria-hidden=true>");
    for (long i = 0; i < tick_count(axis); i++) {
        double value = axis->low + i * axis->step;
        buffer_printf(page, "<text x='%.2f%%' y='12'>%.*f%s</text>", position(axis, value), digits,
                      value * scale, unit);
    }
    buffer_add_text(page, "</svg>");
}

void plot_ratio_labels(struct buffer *page, const struct axis *axis)
{
    add_labels(page, axis, 1, "x");
}

void plot_time_labels(struct buffer *page, const struct axis *axis)
{
    add_labels(page, axis, axis->high < 1 ? 1000 : 1, axis->high < 1 ? " ms" : " s");
}

static void add_upright(struct buffer *page, const char *kind, double x)
{
    buffer_printf(page, "<line class='%s' x1='%.2f%%' x2='%.2f%%' y1='0' y2='100%%'/>", kind, x, x);
}

/* The numbers stand beside each plot, so a screen reader loses nothing by passing over it. */
static void open_plot(struct buffer *page, const struct axis *axis)
{
    buffer_add_text(page, "<svg class=plot aria-hidden=true>");
    for (long i = 0; i < tick_count(axis); i++)
        add_upright(page, "grid", position(axis, axis->low + i * axis->step));
}

void plot_ratio(struct buffer *page, const struct axis *axis, struct ratio ratio)
{
    open_plot(page, axis);
    add_upright(page, "even", position(axis, 1));
    if (ratio_has_interval(ratio))
        buffer_printf(page, "<line class='interval' x1='%.2f%%' x2='%.2f%%' y1='50%%' y2='50%%'/>",
                      position(axis, ratio.low), position(axis, ratio.high));
    if (ratio.value > 0)
        buffer_printf(page, "<circle cx='%.2f%%' cy='50%%' r='4.5'/>", position(axis, ratio.value));
    buffer_add_text(page, "</svg>");
}

void plot_runs(struct buffer *page, const struct axis *axis, const series *seconds)
{
    open_plot(page, axis);
    for (size_t i = 0; i < seconds->count; i += 1 + seconds->count / MOST_DOTS)
        buffer_printf(page, "<circle class='run' cx='%.2f%%' cy='%zu%%' r='3.5'/>",
                      position(axis, seconds->at[i]), 25 + i * 31 % 51);
    add_upright(page, "median", position(axis, series_median(seconds)));
    buffer_add_text(page, "</svg>");
}

void plot_bar(struct buffer *page, double value, double most)
{
    if (value > 0)
        buffer_printf(page,
                      "<svg class=bar aria-hidden=true><rect width='%.2f%%' height='100%%' "
                      "rx='2'/></svg>",
                      100 * value / most);
}
