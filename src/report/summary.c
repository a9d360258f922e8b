/* The report on the terminal. */
#include "base/path.h"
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

static void print_candidates(const struct report *report, FILE *stream)
{
    table rows = {0};
    vec_push(&rows, (struct table_row){STYLE_FAINT,
                                       {"candidate", "run time", "speed-up (95% interval)", "code",
                                        "build CPU", "result"}});
    for (size_t i = 0; i < report->candidates.count; i++) {
        const struct report_candidate *candidate = &report->candidates.at[i];
        const struct status_names *status = status_names(candidate->status);
        enum style style = status->failed ? STYLE_BAD : STYLE_PLAIN;
        const char *speedup =
            i > 0 && candidate->speedup.value > 0 ? format_ratio(candidate->speedup) : NULL;
        vec_push(&rows, (struct table_row){
                            candidate->status == CANDIDATE_WINNER ? STYLE_BOLD : style,
                            {candidate->name, known_duration(series_median(&candidate->seconds)),
                             speedup, known_size(candidate->text_bytes),
                             known_duration(candidate->build_cpu_seconds), status->label}});
    }
    putc('\n', stream);
    table_print(&rows, "lrlrrl", stream);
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
        if (!status_names(candidate->status)->failed)
            continue;
        add_row(&rows, candidate->name, candidate->reason);
        if (candidate->log)
            add_row(&rows, NULL, text_format("see %s", path_join(folder, candidate->log)));
    }
    print_list("Failed", &rows, "ll", stream);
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
    for (size_t i = 0; i < report->hottest.count && i < FUNCTIONS_SHOWN; i++)
        add_row(&rows, text_format("%.1f%%", 100 * report->hottest.at[i].share),
                function_label(&report->hottest.at[i]));
    print_list("Hottest functions", &rows, "rl", stream);
    if (reach)
        fprintf(stream, "%s%s\n", report->hottest.count ? "  " : "\n", reach);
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

/* The conclusion comes last, where the eye is when a long run ends. */
void report_print(const struct report *report, const char *folder, FILE *stream)
{
    struct findings findings = findings_of(report);
    print_profile(report, findings.reach, stream);
    for (size_t i = 0; i < report->sections.count; i++)
        print_section(&report->sections.at[i], stream);
    print_omissions(report, folder, stream);
    print_candidates(report, stream);

    putc('\n', stream);
    terminal_line(stream, verdict_style(findings.verdict), text_format("%s.", findings.headline));
    terminal_line(stream, STYLE_PLAIN, findings.detail);
    for (size_t i = 0; i < findings.cautions.count; i++)
        terminal_line(stream, STYLE_PLAIN, text_format("Note: %s.", findings.cautions.at[i]));

    table rows = {0};
    add_row(&rows, "tree", path_join(folder, "tree"));
    add_row(&rows, "report", path_join(folder, "report.html"));
    if (report->repeat_command)
        add_row(&rows, "repeat", report->repeat_command);
    if (report->builds)
        add_row(&rows, "took",
                text_format("%s, %u build%s", format_duration(report->wall_seconds), report->builds,
                            report->builds == 1 ? "" : "s"));
    putc('\n', stream);
    table_print(&rows, "ll", stream);
}
