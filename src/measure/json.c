#include "measure/json.h"

#include "base/io/file.h"

json_t *json_of_text(const char *text)
{
    json_t *value = text ? json_string(text) : json_null();
    if (value)
        return value;
    char *ascii = text_format("%s", text);
    for (char *at = ascii; *at; at++)
        if (*at & 0x80)
            *at = '?';
    return json_string(ascii);
}

json_t *json_of_strings(const struct strings *list)
{
    json_t *array = json_array();
    for (size_t i = 0; i < list->count; i++)
        json_array_append_new(array, json_of_text(list->at[i]));
    return array;
}

json_t *json_of_measure(double number)
{
    json_t *value = number != 0 ? json_real(number) : NULL;
    return value ? value : json_null();
}

json_t *json_of_series(const series *values)
{
    json_t *array = json_array();
    for (size_t i = 0; i < values->count; i++)
        json_array_append_new(array, json_real(values->at[i]));
    return array;
}

json_t *json_of_ratio(struct ratio ratio)
{
    if (ratio.value == 0)
        return json_null();
    return json_pack("{so so so}", "value", json_of_measure(ratio.value), "low",
                     json_of_measure(ratio.low), "high", json_of_measure(ratio.high));
}

json_t *json_of_benchmark(const char *command, const series *times, double user, double system)
{
    json_t *codes = json_array();
    for (size_t i = 0; i < times->count; i++)
        json_array_append_new(codes, json_integer(0));
    return json_pack("{so sf so sf sf sf sf sf so so}", "command", json_of_text(command), "mean",
                     series_mean(times), "stddev",
                     times->count > 1 ? json_real(series_deviation(times)) : json_null(), "median",
                     series_median(times), "user", user, "system", system, "min",
                     series_quantile(times, 0), "max", series_quantile(times, 1), "times",
                     json_of_series(times), "exit_codes", codes);
}

bool json_publish(json_t *root, const char *path)
{
    char *text = json_dumps(root, JSON_INDENT(2) | JSON_REAL_PRECISION(10));
    json_decref(root);
    if (!text)
        return fail("cannot write '%s': out of memory", path);
    bool ok = file_write_text(path, text_format("%s\n", text));
    free(text);
    return ok;
}
