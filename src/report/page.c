#include "report/page.h"

#include "base/units.h"
#include "report/html.h"
#include "report/page_explanation.h"
#include "report/plot.h"
#include "version.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

/* A longer list starts folded. */
enum { SECTION_LINES_SHOWN = 12 };

/* Meson makes this from page.css. */
extern const char page_style[];

static const char *link_target(const char *path)
{
    struct buffer url = {0};
    for (const unsigned char *at = (const unsigned char *)path; *at; at++)
        buffer_printf(&url, isalnum(*at) || strchr("/.-_", *at) ? "%c" : "%%%02X", *at);
    return buffer_finish(&url);
}

static void add_tile(struct buffer *page, const char *title, const char *value, const char *remark)
{
    if (value)
        buffer_printf(page, "<div><dt>%s</dt><dd>%s<small>%s</small></dd></div>\n", title, value,
                      escaped(remark));
}

static const char *change_from(double old, double new, const char *old_text)
{
    const char *change = format_change(old, new);
    return change && old != new ? text_format("%s from %s", change, old_text) : NULL;
}

static void add_tiles(struct buffer *page, struct ratio gain, const struct findings *findings)
{
    const struct report_candidate *old = findings->baseline, *new = findings->winner;
    double old_run = series_median(findings->old_runs), new_run = series_median(findings->new_runs);
    buffer_add_text(page, "<dl class=tiles>\n");
    add_tile(page, "Speed-up", gain.value > 0 ? text_format("%.3fx", gain.value) : NULL,
             ratio_has_interval(gain) ? text_format("%.3f to %.3f", gain.low, gain.high) : NULL);
    add_tile(page, "Median run time", known_duration(new_run),
             change_from(old_run, new_run, known_duration(old_run)));
    add_tile(page, "Peak memory", known_size(new->peak_bytes),
             change_from(old->peak_bytes, new->peak_bytes, known_size(old->peak_bytes)));
    add_tile(page, "Code size", known_size(new->text_bytes),
             change_from(old->text_bytes, new->text_bytes, known_size(old->text_bytes)));
    add_tile(page, "Build CPU time", known_duration(new->build_cpu_seconds),
             change_from(old->build_cpu_seconds, new->build_cpu_seconds,
                         known_duration(old->build_cpu_seconds)));
    buffer_add_text(page, "</dl>\n");
}

static void add_list(struct buffer *page, const char *heading, const char *class,
                     const struct strings *sentences)
{
    if (!sentences->count)
        return;
    buffer_printf(page, "%s<ul class=%s>\n", heading, class);
    for (size_t i = 0; i < sentences->count; i++)
        buffer_printf(page, "<li>%s.</li>\n", escaped(sentences->at[i]));
    buffer_add_text(page, "</ul>\n");
}

static void add_conclusion(struct buffer *page, const struct report *report,
                           const struct findings *findings)
{
    static const char *const classes[] = {
        [VERDICT_UNCLEAR] = "", [VERDICT_FASTER] = "good", [VERDICT_SLOWER] = "bad"};
    buffer_printf(page,
                  "<header><div class=faint>temper optimize</div>\n<h1 class='%s'>%s</h1>\n"
                  "<p>%s</p>\n",
                  classes[findings->verdict], escaped(findings->headline),
                  escaped(findings->detail));
    if (findings->same)
        buffer_printf(page, "<p id=same>Beside the baseline: %s.</p>\n", escaped(findings->same));
    if (report->best_kept)
        buffer_printf(page, "<p>The best candidate, %s, is kept in <code>best/</code>.</p>\n",
                      escaped(report->best_kept));
    buffer_add_text(page, "</header>\n");
    add_tiles(page, report->gain, findings);
    add_list(page, "", "notes", &findings->cautions);
    add_list(page, "<h2>What to try next</h2>\n", "advice", &report->advice);
    if (report->repeat_command)
        buffer_printf(page, "<h2>Repeat this build</h2>\n<pre class=command id=repeat>%s</pre>\n",
                      escaped(report->repeat_command));
}

/* What the candidates' plots have in common. */
struct scales {
    struct axis speedup;
    double peak_bytes, text_bytes, build_cpu_seconds;
};

static struct scales scales_of(const struct report *report)
{
    struct scales scales = {0};
    axis_include(&scales.speedup, 1);
    for (size_t i = 0; i < report->candidates.count; i++) {
        const struct report_candidate *candidate = &report->candidates.at[i];
        axis_include_ratio(&scales.speedup, candidate->speedup);
        scales.peak_bytes = fmax(scales.peak_bytes, candidate->peak_bytes);
        scales.text_bytes = fmax(scales.text_bytes, candidate->text_bytes);
        scales.build_cpu_seconds = fmax(scales.build_cpu_seconds, candidate->build_cpu_seconds);
    }
    axis_finish(&scales.speedup);
    return scales;
}

static void add_bar_cell(struct buffer *page, const char *text, double value, double most)
{
    buffer_printf(page, "<td class=number>%s", escaped(text));
    plot_bar(page, value, most);
    buffer_add_text(page, "</td>");
}

static void add_status_cell(struct buffer *page, const struct report_candidate *candidate)
{
    const struct status_names *status = status_names(candidate->status);
    buffer_printf(page, "<td><span class='%s'>%s</span><small>%s", status->failed ? "bad" : "",
                  status->label, escaped(candidate->reason));
    if (candidate->log && candidate->status >= CANDIDATE_FAILED_BUILD)
        buffer_printf(page, " (<a href='./%s'>log</a>)", link_target(candidate->log));
    buffer_add_text(page, "</small></td>");
}

static void add_candidate(struct buffer *page, const struct report_candidate *candidate,
                          struct ratio speedup, const struct scales *scales)
{
    buffer_printf(page, "<tr class='%s'><th>%s<small>%s", status_names(candidate->status)->key,
                  escaped(candidate->name), escaped(candidate->compiler));
    if (candidate->allowed.count)
        buffer_printf(page, " with %s", escaped(strings_join(&candidate->allowed, ", ")));
    buffer_add_text(page, "</small></th><td class=axis>");
    plot_ratio(page, &scales->speedup, speedup);
    buffer_add_text(page, "</td><td class=number>");
    if (speedup.value > 0)
        buffer_printf(page, "%.3fx", speedup.value);
    if (ratio_has_interval(speedup))
        buffer_printf(page, "<small>%.3f to %.3f</small>", speedup.low, speedup.high);
    buffer_add_text(page, "</td>");
    add_bar_cell(page, known_size(candidate->peak_bytes), candidate->peak_bytes,
                 scales->peak_bytes);
    add_bar_cell(page, known_size(candidate->text_bytes), candidate->text_bytes,
                 scales->text_bytes);
    add_bar_cell(page, known_duration(candidate->build_cpu_seconds), candidate->build_cpu_seconds,
                 scales->build_cpu_seconds);
    add_status_cell(page, candidate);
    buffer_add_text(page, "</tr>\n");
}

static void add_candidates(struct buffer *page, const struct report *report)
{
    struct scales scales = scales_of(report);
    buffer_add_text(page, "<h2>Candidates</h2>\n<p class=faint>Speed-up over the build as typed, "
                          "with its 95% interval. Further right is faster.</p>\n"
                          "<div class=wide><table id=candidates>\n"
                          "<thead><tr><th>Recipe</th><th class=axis>");
    plot_ratio_labels(page, &scales.speedup);
    buffer_add_text(page,
                    "</th><th>Speed-up</th><th>Memory</th><th>Code size</th><th>Build CPU</th>"
                    "<th>Result</th></tr></thead>\n");
    for (size_t i = 0; i < report->candidates.count; i++) {
        const struct report_candidate *candidate = &report->candidates.at[i];
        add_candidate(page, candidate, i ? candidate->speedup : (struct ratio){.value = 1},
                      &scales);
    }
    buffer_add_text(page, "</table></div>\n");
}

static void add_runs(struct buffer *page, const struct report *report,
                     const struct findings *findings)
{
    const series *runs[] = {findings->old_runs, findings->new_runs};
    const char *names[] = {findings->baseline->name, findings->winner->name};
    if (runs[0] == runs[1] || !runs[0]->count || !runs[1]->count)
        return;
    struct axis axis = {0};
    for (size_t side = 0; side < COUNT(runs); side++)
        for (size_t i = 0; i < runs[side]->count; i++)
            axis_include(&axis, runs[side]->at[i]);
    axis_finish(&axis);
    buffer_printf(page,
                  "<h2>The runs behind the result</h2>\n<p class=faint>A dot for each run, and a "
                  "line at the median.%s</p>\n<div class=wide><table id=runs>\n"
                  "<thead><tr><th>Build</th><th class=axis>",
                  runs[0] == &report->confirmed_baseline
                      ? " These runs played no part in choosing the recipe."
                      : "");
    plot_time_labels(page, &axis);
    buffer_add_text(page, "</th></tr></thead>\n");
    for (size_t side = 0; side < COUNT(runs); side++) {
        buffer_printf(page, "<tr class='%s'><th>%s<small>%s, %zu runs</small></th><td class=axis>",
                      side ? "winner" : "", escaped(names[side]),
                      format_duration(series_median(runs[side])), runs[side]->count);
        plot_runs(page, &axis, runs[side]);
        buffer_add_text(page, "</td></tr>\n");
    }
    buffer_add_text(page, "</table></div>\n");
}

static void add_training(struct buffer *page, const struct report *report, const char *reach)
{
    if (reach || report->hottest.count)
        buffer_add_text(page, "<h2>What the training ran</h2>\n");
    if (reach)
        buffer_printf(page, "<p id=reach>%s</p>\n", reach);
    if (!report->hottest.count)
        return;
    buffer_add_text(page, "<table id=hottest>\n<thead><tr><th colspan=2>Share of all counts</th>"
                          "<th>Hottest functions</th></tr></thead>\n");
    for (size_t i = 0; i < report->hottest.count; i++) {
        const struct report_function *function = &report->hottest.at[i];
        buffer_printf(page, "<tr><td class=number>%.1f%%</td><td class=share>",
                      100 * function->share);
        plot_bar(page, function->share, report->hottest.at[0].share);
        buffer_printf(page, "</td><td><code>%s</code></td></tr>\n",
                      escaped(function_label(function)));
    }
    buffer_add_text(page, "</table>\n");
}

static void add_pair(struct buffer *page, const char *name, const char *tag, const char *text)
{
    if (text)
        buffer_printf(page, "<tr><th>%s</th><td><%s>%s</%s></td></tr>\n", escaped(name), tag,
                      escaped(text), tag);
}

static void add_omissions(struct buffer *page, const struct report *report)
{
    if (!report->skipped.count && !report->fallbacks.count)
        return;
    buffer_add_text(page, "<h2>Skipped</h2>\n<table class=pairs id=skipped>\n");
    for (size_t i = 0; i < report->skipped.count; i++)
        add_pair(page, report->skipped.at[i].what, "span", report->skipped.at[i].why);
    const char *total = report->compiles ? text_format(" of %zu", (size_t)report->compiles) : "";
    for (size_t i = 0; i < report->fallbacks.count; i++) {
        const struct report_fallback *fallback = &report->fallbacks.at[i];
        add_pair(page, text_format("%zu%s compiles", (size_t)fallback->count, total), "span",
                 text_format("left as written: %s", fallback->reason));
    }
    buffer_add_text(page, "</table>\n");
}

static void add_section(struct buffer *page, const struct report_section *section)
{
    bool folded = section->lines.count > SECTION_LINES_SHOWN;
    buffer_printf(page, "<h2>%s</h2>\n", escaped(section->title));
    if (folded)
        buffer_printf(page, "<details><summary>%zu lines</summary>", section->lines.count);
    buffer_printf(page, "<pre>%s</pre>%s\n", escaped(strings_join(&section->lines, "\n")),
                  folded ? "</details>" : "");
}

static void add_method(struct buffer *page, const struct report *report,
                       const struct findings *findings)
{
    buffer_add_text(page, "<h2>How it was measured</h2>\n<table class=pairs id=method>\n");
    add_pair(page, "Build", "code", report->build_command);
    add_pair(page, "Server", "code", report->serve_command);
    for (size_t i = 0; i < report->trainings.count; i++)
        add_pair(page,
                 report->trainings.count > 1
                     ? text_format("Training, of weight %g", report->trainings.at[i].weight)
                     : "Training",
                 "code", report->trainings.at[i].command);
    for (size_t i = 0; !report->bench_is_training && i < report->benchmarks.count; i++)
        if (!i ||
            !text_equal(report->benchmarks.at[i].command, report->benchmarks.at[i - 1].command))
            add_pair(page, "Benchmark", "code", report->benchmarks.at[i].command);
    add_pair(page, "Benchmark", "span", report->bench_is_training ? "the training command" : NULL);
    add_pair(page, "Check", report->check_command ? "code" : "span",
             report->check_command ? report->check_command : "none was given");
    add_pair(page, "Final timing", "span",
             report->side_by_side
                 ? "side by side on one processor, by CPU time; runs alone agreed, "
                   "but scattered too much"
                 : "one build at a time, in random order");
    add_pair(page, "Machine", "span", findings->machine);
    add_pair(page, "Date", "span", findings->date);
    add_pair(page, "Goal", "span", report->goal);
    add_pair(page, "Effort", "span", report->steps_fixed ? "no search (--steps)" : report->effort);
    add_pair(page, "Builds", "span", report->builds ? text_format("%u", report->builds) : NULL);
    add_pair(page, "Time taken", "span", known_duration(report->wall_seconds));
    buffer_add_text(page,
                    "</table>\n<footer>Builds are compared round "
                    "by round. An interval holds the true speed-up, for this workload on this "
                    "machine, with at least 95% confidence. Written by temper " TEMPER_VERSION
                    "; report.json has the same data.</footer>\n");
}

const char *page_of(const struct report *report, const struct findings *findings)
{
    struct buffer page = {0};
    buffer_printf(&page,
                  "<!doctype html>\n<html lang=en>\n<head>\n<meta charset=utf-8>\n"
                  "<meta name=viewport content='width=device-width, initial-scale=1'>\n"
                  "<meta http-equiv=Content-Security-Policy "
                  "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
                  "<title>%s - temper</title>\n<style>\n%s</style>\n</head>\n<body>\n",
                  escaped(findings->headline), page_style);
    add_conclusion(&page, report, findings);
    page_add_explanation(&page, report);
    add_candidates(&page, report);
    add_runs(&page, report, findings);
    add_training(&page, report, findings->reach);
    add_omissions(&page, report);
    for (size_t i = 0; i < report->sections.count; i++)
        add_section(&page, &report->sections.at[i]);
    if (report->flags.count)
        add_section(&page,
                    &(struct report_section){"Flags added to the project's own", report->flags});
    add_method(&page, report, findings);
    buffer_add_text(&page, "</body>\n</html>\n");
    return buffer_finish(&page);
}
