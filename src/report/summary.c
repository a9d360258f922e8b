/* The report on the terminal. */
#include "base/io/path.h"
#include "base/units.h"
#include "report/findings.h"
#include "report/terminal.h"

enum { FUNCTIONS_SHOWN = 5, SECTION_LINES_SHOWN = 3 };

static void print_title(const char *title, FILE *stream)
{
    putc('\n', stream);
    terminal_line(stream, STYLE_BOLD, title);
}

static void add_row(table *rows, const char *label, const char *text)
{
    vec_push(rows, (struct table_row){STYLE_PLAIN, {label, text}});
}

/* Each race met another load, so only times scaled to one baseline can stand in a column. */
static const char *run_time_of_row(const struct report *report, size_t row)
{
    double baseline = series_median(&report->candidates.at[0].seconds);
    double speedup = row ? report->candidates.at[row].speedup.value : 1;
    return report->scored || speedup <= 0 ? NULL : known_duration(baseline / speedup);
}

static void print_candidates(const struct report *report, FILE *stream)
{
    table rows = {0};
    vec_push(&rows, (struct table_row){STYLE_FAINT,
                                       {"candidate", report->scored ? NULL : "run time",
                                        "speed-up (95% interval)", "memory", "code", "build CPU",
                                        "result"}});
    for (size_t i = 0; i < report->candidates.count; i++) {
        const struct report_candidate *candidate = &report->candidates.at[i];
        const struct status_names *status = status_names(candidate->status);
        enum style style = status->failed ? STYLE_BAD : STYLE_PLAIN;
        const char *speedup =
            i > 0 && candidate->speedup.value > 0 ? format_ratio(candidate->speedup) : NULL;
        vec_push(&rows, (struct table_row){
                            candidate->status == CANDIDATE_WINNER ? STYLE_BOLD : style,
                            {candidate->name, run_time_of_row(report, i), speedup,
                             known_size(candidate->peak_bytes), known_size(candidate->text_bytes),
                             known_duration(candidate->build_cpu_seconds), status->label}});
    }
    putc('\n', stream);
    table_print(&rows, "lrlrrrl", stream);
}

static void print_list(const char *title, table *rows, const char *alignment, FILE *stream)
{
    if (rows->count)
        print_title(title, stream);
    table_print(rows, alignment, stream);
}

static void print_omissions(const struct report *report, const char *folder, FILE *stream)
{
    table rows = {0};
    for (size_t i = 0; i < report->candidates.count; i++) {
        const struct report_candidate *candidate = &report->candidates.at[i];
        if (!status_names(candidate->status)->failed &&
            (!candidate->reason || candidate->status == CANDIDATE_UNTIMED))
            continue;
        add_row(&rows, candidate->name, candidate->reason);
        if (candidate->log && candidate->status >= CANDIDATE_FAILED_BUILD)
            add_row(&rows, NULL, text_format("see %s", path_join(folder, candidate->log)));
    }
    print_list("Ruled out", &rows, "ll", stream);
    for (size_t i = 0; i < report->skipped.count; i++)
        add_row(&rows, report->skipped.at[i].what, report->skipped.at[i].why);
    print_list("Skipped", &rows, "ll", stream);
    for (size_t i = 0; i < report->fallbacks.count; i++)
        add_row(&rows, text_format("%zu", (size_t)report->fallbacks.at[i].count),
                report->fallbacks.at[i].reason);
    print_list("Compiles left as written", &rows, "rl", stream);
}

static void print_profile(const struct report *report, const char *reach, FILE *stream)
{
    table rows = {0};
    for (size_t i = 0;
         !report->time_by_function.count && i < report->hottest.count && i < FUNCTIONS_SHOWN; i++)
        add_row(&rows, text_format("%.1f%%", 100 * report->hottest.at[i].share),
                function_label(&report->hottest.at[i]));
    bool listed = rows.count > 0;
    print_list("Hottest functions", &rows, "rl", stream);
    if (reach)
        fprintf(stream, "%s%s\n", listed ? "  " : "\n", reach);
}

static void print_section(const struct report_section *section, FILE *stream)
{
    table rows = {0};
    for (size_t i = 0; i < section->lines.count && i < SECTION_LINES_SHOWN; i++)
        add_row(&rows, section->lines.at[i], NULL);
    if (section->lines.count > rows.count)
        add_row(&rows, text_format("and %zu more in the report", section->lines.count - rows.count),
                NULL);
    print_list(section->title, &rows, "l", stream);
}

static const char *percent(double share)
{
    return text_format("%.1f%%", 100 * share);
}

static void add_times(table *rows, const time_list *times, size_t most, bool after)
{
    for (size_t i = 0; i < times->count && i < most; i++) {
        const struct report_time *time = &times->at[i];
        vec_push(rows, (struct table_row){STYLE_PLAIN,
                                          {percent(time->before),
                                           after ? percent(time->after) : NULL, time_label(time)}});
    }
}

static void print_time(const struct report *report, FILE *stream)
{
    table rows = {0};
    const char *after = report->timed_after ? "after" : NULL;
    if (!report->time_by_file.count)
        return;
    vec_push(&rows, (struct table_row){STYLE_FAINT, {"before", after, "file"}});
    add_times(&rows, &report->time_by_file, FUNCTIONS_SHOWN, report->timed_after);
    if (report->time_by_function.count)
        vec_push(&rows, (struct table_row){STYLE_FAINT, {"before", after, "function"}});
    add_times(&rows, &report->time_by_function, FUNCTIONS_SHOWN, report->timed_after);
    print_list("Where the time goes, with the baseline's as 100%", &rows, "rrl", stream);
}

static void print_explanation(const struct report *report, FILE *stream)
{
    table rows = {0};
    print_time(report, stream);
    for (size_t i = 0; i < report->coverage.count; i++)
        add_row(&rows, report->coverage.at[i].command, coverage_sentence(&report->coverage.at[i]));
    print_list("How well the training covers each benchmark", &rows, "ll", stream);
    for (size_t i = 0; report->parts.count > 1 && i < report->parts.count; i++)
        add_row(&rows, text_format("%.3fx", report->parts.at[i].gain), report->parts.at[i].what);
    print_list("What each part gave", &rows, "rl", stream);
}

static void print_benchmarks(const struct report *report, FILE *stream)
{
    table rows = {0};
    if (!has_benchmark_table(report))
        return;
    vec_push(&rows, (struct table_row){STYLE_FAINT,
                                       {"benchmark", "weight", "baseline",
                                        report->best_kept ? "best" : "result",
                                        "speed-up (95% interval)"}});
    for (size_t i = 0; i < report->benchmarks.count; i++) {
        const struct report_benchmark *row = &report->benchmarks.at[i];
        vec_push(&rows, (struct table_row){
                            STYLE_PLAIN,
                            {benchmark_label(row),
                             row->weight > 0 ? text_format("%.0f%%", 100 * row->weight) : NULL,
                             benchmark_value(row, row->before), benchmark_value(row, row->after),
                             format_ratio(row->gain)}});
    }
    putc('\n', stream);
    table_print(&rows, "lrrrl", stream);
}

/* The conclusion comes last, where the eye is when a long run ends. */
void report_print(const struct report *report, const char *folder, FILE *stream)
{
    struct findings findings = findings_of(report);
    print_profile(report, findings.reach, stream);
    for (size_t i = 0; i < report->sections.count; i++)
        print_section(&report->sections.at[i], stream);
    print_omissions(report, folder, stream);
    print_explanation(report, stream);
    print_candidates(report, stream);
    print_benchmarks(report, stream);

    putc('\n', stream);
    terminal_line(stream, verdict_style(findings.verdict), text_format("%s.", findings.headline));
    terminal_line(stream, STYLE_PLAIN, findings.detail);
    if (findings.same)
        terminal_line(stream, STYLE_PLAIN, text_format("Beside the baseline: %s.", findings.same));
    for (size_t i = 0; i < report->advice.count; i++)
        terminal_line(stream, STYLE_PLAIN, text_format("Next: %s.", report->advice.at[i]));
    for (size_t i = 0; i < findings.cautions.count; i++)
        terminal_line(stream, STYLE_PLAIN, text_format("Note: %s.", findings.cautions.at[i]));

    table rows = {0};
    add_row(&rows, "tree", path_join(folder, "tree"));
    if (report->best_kept)
        add_row(
            &rows, "best",
            text_format("%s, built with %s", path_join(folder, "best/tree"), report->best_kept));
    add_row(&rows, "report", path_join(folder, "report.html"));
    if (report->repeat_command)
        add_row(&rows, "repeat", report->repeat_command);
    if (report->wall_seconds > 0)
        add_row(&rows, "took",
                text_format("%s, %u build%s", format_duration(report->wall_seconds), report->builds,
                            report->builds == 1 ? "" : "s"));
    putc('\n', stream);
    table_print(&rows, "ll", stream);
}
