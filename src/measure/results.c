/* The two formats, as far as they are read:
 *
 *     {"results": [{"command": "...", "times": [0.31, ...], "exit_codes": [0, ...]}]}
 *     {"tests": [{"name": "...", "code": "PASS", "metrics": {"exec_time": 1.2, "size": 9120}}]}
 */
#include "measure/results.h"

#include "base/io/file.h"
#include "base/io/lines.h"
#include "base/io/path.h"
#include "base/text.h"
#include "measure/score.h"

#include <jansson.h>
#include <string.h>

/* Far above any time or size, and far enough below infinity for sums and ratios. */
static const double LARGEST_VALUE = 1e18;

const struct metric_kind metric_kinds[METRIC_COUNT] = {
    [METRIC_EXEC] = {"exec", "execution time", "exec_time", false},
    [METRIC_CPU] = {"cpu", "CPU time", NULL, false},
    [METRIC_COMPILE] = {"compile", "compile time", "compile_time", false},
    [METRIC_LINK] = {"link", "link time", "link_time", false},
    [METRIC_SIZE] = {"size", "file size", "size", true},
    [METRIC_TEXT] = {"text", "code size", "size..text", true},
};

const struct program_results *results_find(const struct results *results, const char *name)
{
    union map_value *position = map_get(&results->positions, name, strlen(name));
    return position ? &results->programs.at[position->number - 1] : NULL;
}

struct program_results *results_program(struct results *results, const char *name)
{
    struct program_results *known = (struct program_results *)results_find(results, name);
    if (known)
        return known;
    name = text_copy(name, strlen(name));
    vec_push(&results->programs, (struct program_results){.name = name});
    map_put(&results->positions, name, strlen(name))->number = results->programs.count;
    return &results->programs.at[results->programs.count - 1];
}

/* A value that is absent or null was not measured. */
static bool add_value(series *values, const json_t *value, const char *key)
{
    if (!value || json_is_null(value))
        return true;
    double number = json_number_value(value);
    if (!json_is_number(value) || number < 0 || number > LARGEST_VALUE)
        return fail("'%s' is not a time or a size", key);
    vec_push(values, number);
    return true;
}

static bool read_test(struct results *results, const json_t *test)
{
    const char *name = json_string_value(json_object_get(test, "name"));
    if (!name)
        return fail("no 'name'");
    /* "test-suite :: SingleSource/Benchmarks/Misc/pi.test" */
    const char *after_suite = strstr(name, " :: ");
    name = after_suite ? after_suite + strlen(" :: ") : name;
    if (text_ends(name, ".test"))
        name = text_copy(name, strlen(name) - strlen(".test"));

    struct program_results *program = results_program(results, name);
    const char *code = json_string_value(json_object_get(test, "code"));
    program->failed |= code && !text_matches(code, LIST("PASS", "FLAKYPASS", "XPASS"));
    const json_t *metrics = json_object_get(test, "metrics");
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
        const char *key = metric_kinds[metric].lit_key;
        if (key && !add_value(&program->values[metric], json_object_get(metrics, key), key))
            return false;
    }
    return true;
}

/* `seen` counts the commands of this file: one may have been timed twice, against itself. */
static bool read_benchmark(struct results *results, const json_t *benchmark, struct map *seen)
{
    const char *name = json_string_value(json_object_get(benchmark, "command"));
    if (!name)
        return fail("no 'command'");
    size_t uses = ++map_put(seen, name, strlen(name))->number;
    struct program_results *program =
        results_program(results, uses == 1 ? name : text_format("%s (%zu)", name, uses));
    program->user_seconds = json_number_value(json_object_get(benchmark, "user"));
    program->system_seconds = json_number_value(json_object_get(benchmark, "system"));

    const json_t *codes = json_object_get(benchmark, "exit_codes");
    for (size_t i = 0; i < json_array_size(codes); i++)
        program->failed |= !json_is_number(json_array_get(codes, i)) ||
                           json_number_value(json_array_get(codes, i)) != 0;
    series *seconds = &program->values[METRIC_EXEC];
    const json_t *times = json_object_get(benchmark, "times");
    for (size_t i = 0; i < json_array_size(times); i++)
        if (!add_value(seconds, json_array_get(times, i), "times"))
            return false;
    if (!json_array_size(times) && !add_value(seconds, json_object_get(benchmark, "mean"), "mean"))
        return false;
    return seconds->count || fail("no 'times'");
}

static bool read_entries(struct results *results, const json_t *root)
{
    const json_t *tests = json_object_get(root, "tests");
    const json_t *entries = tests ? tests : json_object_get(root, "results");
    if (!json_is_array(entries))
        return fail("expected hyperfine's 'results' or the test-suite's 'tests'");
    if (json_array_size(entries) == 0)
        return fail("it holds no results");
    results->from_lit |= tests != NULL;
    results->interleaved =
        !results->programs.count &&
        json_is_true(json_object_get(json_object_get(root, "temper"), "interleaved"));

    struct map seen = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < json_array_size(entries); i++) {
        const json_t *entry = json_array_get(entries, i);
        ok = (tests ? read_test(results, entry) : read_benchmark(results, entry, &seen)) ||
             fail_context("entry %zu", i + 1);
    }
    map_free(&seen);
    return ok;
}

static bool read_json(struct results *results, struct buffer *content)
{
    struct lines text; /* for its handling of byte-order marks */
    if (!lines_open(&text, buffer_text(content), content->size))
        return false;
    json_error_t error;
    json_t *root = json_loadb(text.next, text.end - text.next, JSON_DECODE_INT_AS_REAL, &error);
    if (!root)
        return fail("not JSON: line %d: %s", error.line, error.text);
    bool ok = read_entries(results, root);
    json_decref(root);
    return ok;
}

static bool read_suite(struct results *results, const char *path)
{
    score_list cases = {0};
    if (path_is_file(path)) /* A pipe can be read only once. */
        scores_of_suite(path, &cases);
    bool found = cases.count > 0;
    for (size_t i = 0; i < cases.count; i++)
        vec_push(&results_program(results, cases.at[i].name)->values[METRIC_EXEC],
                 cases.at[i].value);
    results->is_suite |= found;
    vec_free(&cases);
    return found;
}

bool results_read(struct results *results, const char *path)
{
    if (read_suite(results, path))
        return true;
    struct buffer content = {0};
    bool ok = file_read(path, &content) &&
              (read_json(results, &content) || fail_context("cannot read '%s'", path));
    buffer_free(&content);
    return ok;
}
