/* report.json, whose format docs/report.md describes, and the writing of both files. */
#include "report/report.h"

#include "base/io/file.h"
#include "base/io/path.h"
#include "measure/json.h"
#include "report/findings.h"
#include "report/page.h"
#include "version.h"

static json_t *json_of_count(uint64_t count)
{
    return count ? json_integer((json_int_t)count) : json_null();
}

static void set(json_t *object, const char *key, json_t *value)
{
    json_object_set_new(object, key, value);
}

/* Adds an empty array to `object`, and returns it. */
static json_t *set_array(json_t *object, const char *key)
{
    set(object, key, json_array());
    return json_object_get(object, key);
}

static void add_pair(json_t *array, const char *text_key, const char *text, const char *key,
                     json_t *value)
{
    json_array_append_new(array, json_pack("{so so}", text_key, json_of_text(text), key, value));
}

static json_t *json_of_candidate(const struct report_candidate *candidate)
{
    json_t *object = json_object();
    set(object, "name", json_of_text(candidate->name));
    set(object, "compiler", json_of_text(candidate->compiler));
    set(object, "steps", json_of_strings(&candidate->steps));
    set(object, "allowed", json_of_strings(&candidate->allowed));
    set(object, "status", json_string(status_names(candidate->status)->key));
    set(object, "reason", json_of_text(candidate->reason));
    set(object, "log", json_of_text(candidate->log));
    set(object, "speedup", json_of_ratio(candidate->speedup));
    set(object, "text_bytes", json_of_count(candidate->text_bytes));
    set(object, "peak_bytes", json_of_count(candidate->peak_bytes));
    set(object, "build_seconds", json_of_measure(candidate->build_seconds));
    set(object, "build_cpu_seconds", json_of_measure(candidate->build_cpu_seconds));
    set(object, "seconds", json_of_series(&candidate->seconds));
    return object;
}

static void set_run(json_t *root, const struct report *report)
{
    set(root, "project", json_of_text(report->project));
    set(root, "goal", json_of_text(report->goal));
    set(root, "effort", json_of_text(report->effort));
    set(root, "steps_fixed", json_boolean(report->steps_fixed));
    const char *train = report->trainings.count ? report->trainings.at[0].command : NULL;
    const char *bench = report->benchmarks.count ? report->benchmarks.at[0].command : NULL;
    set(root, "commands",
        json_pack("{so so so so so so}", "build", json_of_text(report->build_command), "serve",
                  json_of_text(report->serve_command), "train", json_of_text(train), "bench",
                  json_of_text(bench), "check", json_of_text(report->check_command), "repeat",
                  json_of_text(report->repeat_command)));
    json_t *trainings = set_array(root, "trainings");
    for (size_t i = 0; i < report->trainings.count; i++)
        add_pair(trainings, "command", report->trainings.at[i].command, "weight",
                 json_of_measure(report->trainings.at[i].weight));
    set(root, "bench_is_training", json_boolean(report->bench_is_training));
    set(root, "typed_compiler", json_of_text(report->typed_compiler));
    set(root, "wall_seconds", json_of_measure(report->wall_seconds));
    set(root, "comparing_seconds", json_of_measure(report->comparing_seconds));
    set(root, "builds", json_integer(report->builds));
}

static json_t *json_of_row(const struct report_benchmark *row)
{
    return json_pack("{so so sb sf so so so}", "command", json_of_text(row->command), "score",
                     json_of_text(row->score), "higher", row->higher, "weight", row->weight,
                     "baseline", json_of_measure(row->before), "value", json_of_measure(row->after),
                     "gain", json_of_ratio(row->gain));
}

static void set_result(json_t *root, const struct report *report, const struct findings *findings)
{
    set(root, "machine", json_of_text(findings->machine));
    set(root, "date", json_of_text(findings->date));
    set(root, "summary", json_of_text(findings->headline));
    set(root, "winner", json_of_text(findings->winner->name));
    set(root, "baseline_won", json_boolean(findings->winner == findings->baseline));
    set(root, "gain", json_of_ratio(report->gain));
    set(root, "confirmation",
        json_pack("{so so}", "baseline_seconds", json_of_series(&report->confirmed_baseline),
                  "winner_seconds", json_of_series(&report->confirmed_winner)));
    set(root, "side_by_side", json_boolean(report->side_by_side));
    set(root, "best_kept", json_of_text(report->best_kept));
    const struct sameness *same = &findings->winner->same;
    set(root, "same",
        json_pack("{so sI sI so}", "summary", json_of_text(findings->same), "workloads",
                  (json_int_t)same->workloads, "exports", (json_int_t)same->exports, "gone",
                  json_of_strings(&same->gone)));
    json_t *rows = set_array(root, "benchmarks");
    for (size_t i = 0; i < report->benchmarks.count; i++)
        json_array_append_new(rows, json_of_row(&report->benchmarks.at[i]));
    set(root, "warnings", json_of_strings(&findings->cautions));
    json_t *candidates = set_array(root, "candidates");
    for (size_t i = 0; i < report->candidates.count; i++)
        json_array_append_new(candidates, json_of_candidate(&report->candidates.at[i]));
}

static void set_times(json_t *root, const char *key, const time_list *times, bool after)
{
    json_t *list = set_array(root, key);
    for (const struct report_time *time = times->at; time < times->at + times->count; time++)
        json_array_append_new(list,
                              json_pack("{so ss sf so}", "name", json_of_text(time_label(time)),
                                        "place", place_name(time->place), "before", time->before,
                                        "after", after ? json_real(time->after) : json_null()));
}

static void set_explanation(json_t *root, const struct report *report)
{
    set_times(root, "time_by_file", &report->time_by_file, report->timed_after);
    set_times(root, "time_by_function", &report->time_by_function, report->timed_after);
    json_t *list = set_array(root, "parts");
    for (size_t i = 0; i < report->parts.count; i++)
        add_pair(list, "what", report->parts.at[i].what, "gain",
                 json_of_measure(report->parts.at[i].gain));
    list = set_array(root, "coverage");
    for (size_t i = 0; i < report->coverage.count; i++) {
        const struct report_coverage *coverage = &report->coverage.at[i];
        json_t *missed = json_array();
        for (size_t k = 0; k < coverage->missed.count; k++)
            json_array_append_new(missed, json_of_text(function_label(&coverage->missed.at[k])));
        json_array_append_new(list,
                              json_pack("{so sf so}", "command", json_of_text(coverage->command),
                                        "overlap", coverage->overlap, "missed", missed));
    }
    set(root, "advice", json_of_strings(&report->advice));
    set(root, "flags", json_of_strings(&report->flags));
}

static void set_facts(json_t *root, const struct report *report)
{
    set(root, "functions_reached", json_integer((json_int_t)report->functions_reached));
    set(root, "functions_total", json_of_count(report->functions_total));
    json_t *list = set_array(root, "hottest");
    for (size_t i = 0; i < report->hottest.count; i++)
        add_pair(list, "name", function_label(&report->hottest.at[i]), "share",
                 json_of_measure(report->hottest.at[i].share));
    list = set_array(root, "skipped");
    for (size_t i = 0; i < report->skipped.count; i++)
        add_pair(list, "what", report->skipped.at[i].what, "why",
                 json_of_text(report->skipped.at[i].why));
    set(root, "compiles", json_of_count(report->compiles));
    list = set_array(root, "fallbacks");
    for (size_t i = 0; i < report->fallbacks.count; i++)
        add_pair(list, "reason", report->fallbacks.at[i].reason, "count",
                 json_of_count(report->fallbacks.at[i].count));
    list = set_array(root, "sections");
    for (size_t i = 0; i < report->sections.count; i++)
        add_pair(list, "title", report->sections.at[i].title, "lines",
                 json_of_strings(&report->sections.at[i].lines));
}

bool report_write(const struct report *report, const char *folder)
{
    struct findings findings = findings_of(report);
    json_t *root = json_pack("{ss si ss}", "format", "temper-report", "version", REPORT_VERSION,
                             "temper", TEMPER_VERSION);
    set_run(root, report);
    set_result(root, report, &findings);
    set_explanation(root, report);
    set_facts(root, report);
    return json_publish(root, path_join(folder, "report.json")) &&
           file_write_text(path_join(folder, "report.html"), page_of(report, &findings));
}
