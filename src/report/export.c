/* Comparisons in the format of hyperfine's --export-json, for the scripts that read that. */
#include "measure/json.h"
#include "report/comparison.h"

enum { EXPORT_VERSION = 1 };

static void add_side(json_t *results, const struct results *side)
{
    for (size_t i = 0; i < side->programs.count; i++) {
        const struct program_results *program = &side->programs.at[i];
        const char *name = side->programs.count == 1
                               ? side->name
                               : text_format("%s: %s", side->name, program->name);
        if (!program->failed && program->values[METRIC_EXEC].count)
            json_array_append_new(results, json_of_benchmark(name, &program->values[METRIC_EXEC],
                                                             program->user_seconds,
                                                             program->system_seconds));
    }
}

static json_t *json_of_metric(const struct metric_comparison *result)
{
    json_t *programs = json_array();
    for (size_t i = 0; i < result->rows.count; i++) {
        const struct comparison_row *row = &result->rows.at[i];
        json_array_append_new(programs, json_pack("{so sf sf so}", "name", json_of_text(row->name),
                                                  "old", row->old, "new", row->new, "ratio",
                                                  json_of_ratio(row->ratio)));
    }
    return json_pack("{so sI so}", "geometric_mean", json_of_ratio(result->mean), "too_small",
                     (json_int_t)result->too_small, "programs", programs);
}

static json_t *json_of_comparison(const struct comparison *comparison)
{
    json_t *metrics = json_object();
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
        if (comparison->metrics[metric].rows.count || comparison->metrics[metric].too_small)
            json_object_set_new(metrics, metric_kinds[metric].name,
                                json_of_metric(&comparison->metrics[metric]));
    return json_pack("{so so so so so so}", "old", json_of_text(comparison->old->name), "new",
                     json_of_text(comparison->new->name), "metrics", metrics, "broken",
                     json_of_strings(&comparison->broken), "failed",
                     json_of_strings(&comparison->failed), "unmatched",
                     json_of_strings(&comparison->unmatched));
}

bool comparisons_export(const struct comparison *comparisons, size_t count, const char *path)
{
    json_t *results = json_array(), *ratios = json_array();
    add_side(results, comparisons->old);
    for (size_t i = 0; i < count; i++) {
        add_side(results, comparisons[i].new);
        json_array_append_new(ratios, json_of_comparison(&comparisons[i]));
    }
    return json_publish(json_pack("{so s{si sb so}}", "results", results, "temper", "version",
                                  EXPORT_VERSION, "interleaved", comparisons->old->interleaved,
                                  "comparisons", ratios),
                        path);
}
