#include "report/comparison.h"

#include "base/units.h"
#include "report/terminal.h"

enum { NAMES_SHOWN = 5 };

static const char *verdict_text(enum metric metric, struct ratio ratio)
{
    static const char *const times[] = {[VERDICT_UNCLEAR] = "no clear difference",
                                        [VERDICT_FASTER] = "faster",
                                        [VERDICT_SLOWER] = "slower"};
    static const char *const sizes[] = {
        [VERDICT_UNCLEAR] = "same", [VERDICT_FASTER] = "smaller", [VERDICT_SLOWER] = "larger"};
    if (!ratio_has_interval(ratio))
        return NULL;
    return (metric_kinds[metric].is_size ? sizes : times)[ratio_verdict(ratio)];
}

static const char *value_text(enum metric metric, double value)
{
    return metric_kinds[metric].is_size ? format_size((uint64_t)value) : format_duration(value);
}

static struct table_row ratio_row(enum metric metric, const char *name, const char *first,
                                  const char *second, struct ratio ratio)
{
    struct ratio shown =
        metric_kinds[metric].is_size ? (struct ratio){.value = ratio.value} : ratio;
    return (struct table_row){
        verdict_style(ratio_verdict(ratio)),
        {name, first, second, format_ratio(shown), verdict_text(metric, ratio)}};
}

static struct table_row heading(enum metric metric, const char *name, const char *first,
                                const char *second)
{
    const char *gain = metric_kinds[metric].is_size ? "old/new" : "speed-up (95% interval)";
    return (struct table_row){STYLE_FAINT, {name, first, second, gain}};
}

/* Whether each side is one command, so that all fit in one table. */
static bool are_single_commands(const struct comparison *comparisons, size_t count)
{
    enum metric metric = comparison_main_metric(comparisons);
    for (size_t i = 0; i < count; i++) {
        const struct comparison *comparison = &comparisons[i];
        if (comparison->old->programs.count != 1 || comparison->new->programs.count != 1 ||
            comparison->new->from_lit || metric == METRIC_COUNT ||
            !comparison->metrics[metric].rows.count)
            return false;
    }
    return true;
}

static const char *run_count(const struct results *side, enum metric metric)
{
    return text_format("%zu", side->programs.at[0].values[metric].count);
}

static void print_commands(const struct comparison *comparisons, size_t count, FILE *stream)
{
    enum metric metric = comparison_main_metric(comparisons);
    const struct results *old = comparisons->old;
    const char *old_time = value_text(metric, comparisons->metrics[metric].rows.at->old);
    table rows = {0};
    vec_push(&rows, heading(metric, metric_kinds[metric].title, "median", "runs"));
    vec_push(&rows, (struct table_row){STYLE_PLAIN, {old->name, old_time, run_count(old, metric)}});
    for (size_t i = 0; i < count; i++) {
        const struct results *new = comparisons[i].new;
        const struct comparison_row *row = comparisons[i].metrics[metric].rows.at;
        struct table_row cells = ratio_row(metric, new->name, value_text(metric, row->new),
                                           run_count(new, metric), row->ratio);
        if (!ratio_has_interval(row->ratio))
            cells.cells[4] = "too few runs for an interval";
        vec_push(&rows, cells);
    }
    table_print(&rows, "lrrll", stream);
}

static void print_programs(const struct comparison *comparison, enum metric metric, FILE *stream)
{
    const struct metric_comparison *result = &comparison->metrics[metric];
    table rows = {0};
    vec_push(&rows, heading(metric, metric_kinds[metric].title, "old", "new"));
    for (size_t i = 0; i < result->rows.count; i++) {
        const struct comparison_row *row = &result->rows.at[i];
        vec_push(&rows, ratio_row(metric, row->name, value_text(metric, row->old),
                                  value_text(metric, row->new), row->ratio));
    }
    putc('\n', stream);
    table_print(&rows, "lrrll", stream);
}

static void print_means(const struct comparison *comparison, FILE *stream)
{
    bool across_programs = false;
    table rows = {0};
    vec_push(&rows, heading(METRIC_EXEC, "geometric mean", "programs", "too small"));
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
        const struct metric_comparison *result = &comparison->metrics[metric];
        struct table_row row =
            ratio_row(metric, metric_kinds[metric].title, text_format("%zu", result->rows.count),
                      text_format("%zu", result->too_small), result->mean);
        if (!result->rows.count)
            row.cells[3] = "too small to measure";
        if (result->rows.count || result->too_small)
            vec_push(&rows, row);
        across_programs |= result->mean_across_programs;
    }
    putc('\n', stream);
    table_print(&rows, "lrrll", stream);
    if (across_programs)
        fputs("\nWith one run of each program, the interval rests on how the programs differ.\n",
              stream);
}

static void print_left_out(const struct strings *names, const char *why, FILE *stream)
{
    struct strings shown = {0};
    for (size_t i = 0; i < names->count && i < NAMES_SHOWN; i++)
        strings_add(&shown, names->at[i]);
    if (names->count)
        terminal_line(stream, STYLE_PLAIN,
                      text_format("Left out, %s: %zu (%s%s)", why, names->count,
                                  strings_join(&shown, ", "),
                                  names->count > shown.count ? ", ..." : ""));
}

static void print_suite(const struct comparison *comparison, FILE *stream)
{
    terminal_line(stream, STYLE_BOLD,
                  text_format("old: %s, new: %s", comparison->old->name, comparison->new->name));
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
        if (comparison->metrics[metric].rows.count)
            print_programs(comparison, metric, stream);
    if (comparison_main_metric(comparison) != METRIC_COUNT)
        print_means(comparison, stream);
    print_left_out(&comparison->broken, "passed before and failed now", stream);
    print_left_out(&comparison->failed, "failed before", stream);
    print_left_out(&comparison->unmatched, "on one side only", stream);
}

void comparisons_print(const struct comparison *comparisons, size_t count, FILE *stream)
{
    if (are_single_commands(comparisons, count)) {
        print_commands(comparisons, count, stream);
    } else {
        for (size_t i = 0; i < count; i++) {
            fputs(i ? "\n" : "", stream);
            print_suite(&comparisons[i], stream);
        }
    }
    if (!comparisons->old->interleaved)
        fputs("These runs did not alternate, so a change in the machine's load counts as a "
              "difference.\n",
              stream);
}
