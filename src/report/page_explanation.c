#include "report/page_explanation.h"

#include "report/findings.h"
#include "report/html.h"
#include "report/plot.h"

#include <math.h>

static void add_benchmark(struct buffer *page, const struct report_benchmark *row,
                          const struct axis *axis)
{
    buffer_printf(page, "<tr><th><code>%s</code><small>%s</small></th><td class=axis>",
                  escaped(benchmark_label(row)), escaped(row->score ? row->command : NULL));
    plot_ratio(page, axis, row->gain);
    buffer_printf(page,
                  "</td><td class=number>%.3fx</td><td class=number>%s</td>"
                  "<td class=number>%s</td><td class=number>%s</td></tr>\n",
                  row->gain.value, escaped(benchmark_value(row, row->before)),
                  escaped(benchmark_value(row, row->after)),
                  row->weight > 0 ? text_format("%.0f%%", 100 * row->weight) : "");
}

static void add_benchmarks(struct buffer *page, const struct report *report)
{
    if (!has_benchmark_table(report))
        return;
    struct axis axis = {0};
    axis_include(&axis, 1);
    for (size_t i = 0; i < report->benchmarks.count; i++)
        axis_include_ratio(&axis, report->benchmarks.at[i].gain);
    axis_finish(&axis);
    buffer_add_text(page, "<h2>Benchmarks</h2>\n<p class=faint>The overall speed-up is their "
                          "weighted geometric mean.</p>\n<div class=wide><table id=benchmarks>\n"
                          "<thead><tr><th>Benchmark</th><th class=axis>");
    plot_ratio_labels(page, &axis);
    buffer_printf(
        page, "</th><th>Speed-up</th><th>Baseline</th><th>%s</th><th>Weight</th></tr></thead>\n",
        report->best_kept ? "Best" : "Result");
    for (size_t i = 0; i < report->benchmarks.count; i++)
        add_benchmark(page, &report->benchmarks.at[i], &axis);
    buffer_add_text(page, "</table></div>\n");
}

static void add_times(struct buffer *page, const char *heading, const time_list *times, bool after,
                      double most)
{
    if (times->count)
        buffer_printf(page,
                      "<thead><tr><th>%s</th><th></th><th class=number>Before</th>"
                      "<th class=number>%s</th></tr></thead>\n",
                      heading, after ? "After" : "");
    for (const struct report_time *time = times->at; time < times->at + times->count; time++) {
        buffer_printf(page, "<tr><th><code>%s</code></th><td class=bars>",
                      escaped(time_label(time)));
        plot_bar(page, time->before, most);
        buffer_add_text(page, "<div class=winner>");
        plot_bar(page, after ? time->after : 0, most);
        buffer_printf(page,
                      "</div></td><td class=number>%.1f%%</td><td class=number>%s</td></tr>\n",
                      100 * time->before, after ? text_format("%.1f%%", 100 * time->after) : "");
    }
}

static void add_time(struct buffer *page, const struct report *report)
{
    double most = 0;
    for (size_t i = 0; i < report->time_by_file.count; i++)
        most =
            fmax(most, fmax(report->time_by_file.at[i].before, report->time_by_file.at[i].after));
    if (most <= 0)
        return;
    buffer_printf(page,
                  "<h2>Where the time goes</h2>\n<p class=faint>Shares of the baseline's CPU "
                  "time, from samples.%s</p>\n<table id=time>\n",
                  report->timed_after ? " The green bars are the result's. A function that was "
                                        "inlined counts for its caller."
                                      : "");
    add_times(page, "File", &report->time_by_file, report->timed_after, most);
    add_times(page, "Function", &report->time_by_function, report->timed_after, most);
    buffer_add_text(page, "</table>\n");
}

static void add_parts(struct buffer *page, const struct report *report)
{
    double most = 0;
    if (report->parts.count < 2)
        return;
    for (size_t i = 0; i < report->parts.count; i++)
        most = fmax(most, log(report->parts.at[i].gain));
    buffer_add_text(page, "<h2>What each part gave</h2>\n<table id=parts>\n");
    for (size_t i = 0; i < report->parts.count; i++) {
        const struct report_part *part = &report->parts.at[i];
        buffer_printf(page, "<tr><th>%s</th><td class='bars winner'>", escaped(part->what));
        plot_bar(page, log(part->gain), most);
        buffer_printf(page, "</td><td class=number>%.3fx</td></tr>\n", part->gain);
    }
    buffer_add_text(page, "</table>\n");
}

static void add_coverage(struct buffer *page, const struct report *report)
{
    if (!report->coverage.count)
        return;
    buffer_add_text(page, "<h2>How well the training covers each benchmark</h2>\n"
                          "<table class=pairs id=coverage>\n");
    for (size_t i = 0; i < report->coverage.count; i++)
        buffer_printf(page, "<tr><th><code>%s</code></th><td>%s</td></tr>\n",
                      escaped(report->coverage.at[i].command),
                      escaped(coverage_sentence(&report->coverage.at[i])));
    buffer_add_text(page, "</table>\n");
}

void page_add_explanation(struct buffer *page, const struct report *report)
{
    add_benchmarks(page, report);
    add_parts(page, report);
    add_time(page, report);
    add_coverage(page, report);
}
