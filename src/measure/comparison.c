#include "measure/comparison.h"

#include <string.h>

/* The test-suite reports user time, which many kernels count in ticks this long. */
static const double LIT_MIN_SECONDS = 0.01;
static const double CLOCK_RESOLUTION = 1e-9;

static bool measurable(const series *values, double least)
{
    return series_quantile(values, 0) >= CLOCK_RESOLUTION && series_median(values) >= least;
}

static void add_row(struct comparison *comparison, enum metric metric, double min_seconds,
                    const struct program_results *old, const struct program_results *new)
{
    struct metric_comparison *result = &comparison->metrics[metric];
    const series *before = &old->values[metric], *after = &new->values[metric];
    double least = metric_kinds[metric].is_size ? 1 : min_seconds;
    if (!before->count || !after->count)
        return;
    if (!measurable(before, least) || !measurable(after, least)) {
        result->too_small++;
        return;
    }
    struct comparison_row row = {
        .name = new->name, .old = series_median(before), .new = series_median(after)};
    if (metric_kinds[metric].is_size)
        row.ratio = (struct ratio){row.old / row.new, row.old / row.new, row.old / row.new};
    else if (comparison->old->interleaved && comparison->new->interleaved)
        row.ratio = ratio_paired(before, after);
    else
        row.ratio = ratio_unpaired(before, after);
    vec_push(&result->rows, row);
}

static int worst_first(const void *a, const void *b)
{
    const struct comparison_row *x = a, *y = b;
    int order = (x->ratio.value > y->ratio.value) - (x->ratio.value < y->ratio.value);
    return order ? order : strcmp(x->name, y->name);
}

static void summarise(struct metric_comparison *result)
{
    vec_sort(&result->rows, worst_first);
    struct ratio *ratios = xcalloc(result->rows.count + 1, sizeof *ratios);
    for (size_t i = 0; i < result->rows.count; i++)
        ratios[i] = result->rows.at[i].ratio;
    result->mean = ratio_geometric_mean(ratios, result->rows.count);
    if (!ratio_has_interval(result->mean)) {
        result->mean = ratio_across(ratios, result->rows.count);
        result->mean_across_programs = ratio_has_interval(result->mean);
    }
    free(ratios);
}

/* Old and new commands often differ in every line, by the path of the program under test. */
static bool match_by_position(const struct results *old, const struct results *new)
{
    for (size_t i = 0; i < new->programs.count; i++)
        if (results_find(old, new->programs.at[i].name))
            return false;
    bool named = old->from_lit || new->from_lit || old->is_suite || new->is_suite;
    return !named && old->programs.count == new->programs.count;
}

struct comparison comparison_of(const struct results *old, const struct results *new,
                                const struct comparison_options *options)
{
    struct comparison comparison = {.old = old, .new = new};
    double min_seconds = options->min_seconds;
    if (min_seconds < 0)
        min_seconds = old->from_lit ? LIT_MIN_SECONDS : 0;
    bool by_position = match_by_position(old, new);
    for (size_t i = 0; i < new->programs.count; i++) {
        const struct program_results *after = &new->programs.at[i];
        const struct program_results *before =
            by_position ? &old->programs.at[i] : results_find(old, after->name);
        if (!before)
            strings_add(&comparison.unmatched, after->name);
        else if (before->failed || after->failed)
            strings_add(before->failed ? &comparison.failed : &comparison.broken, after->name);
        else
            for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
                if (options->metrics[metric])
                    add_row(&comparison, metric, min_seconds, before, after);
    }
    for (size_t i = 0; !by_position && i < old->programs.count; i++)
        if (!results_find(new, old->programs.at[i].name))
            strings_add(&comparison.unmatched, old->programs.at[i].name);
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
        summarise(&comparison.metrics[metric]);
    return comparison;
}

enum metric comparison_main_metric(const struct comparison *comparison)
{
    enum metric metric = 0;
    while (metric < METRIC_COUNT && !comparison->metrics[metric].rows.count &&
           !comparison->metrics[metric].too_small)
        metric++;
    return metric;
}

bool comparison_reaches(const struct comparison *comparison, double ratio)
{
    const char *name = comparison->new->name;
    if (comparison->broken.count)
        return fail("'%s' passed in '%s', but failed in '%s'", comparison->broken.at[0],
                    comparison->old->name, name);
    enum metric metric = comparison_main_metric(comparison);
    if (metric == METRIC_COUNT || !comparison->metrics[metric].rows.count)
        return fail("'%s' has nothing large enough to measure", name);
    struct ratio mean = comparison->metrics[metric].mean;
    return mean.value >= ratio || fail("'%s' gains %.4fx in %s, below the required %g", name,
                                       mean.value, metric_kinds[metric].title, ratio);
}
