/* Measurements as Jansson values. Each function returns a new reference. */
#pragma once

#include "base/text.h"
#include "measure/stats.h"

#include <jansson.h>

/* Null for NULL. Text that is not UTF-8 keeps its ASCII, and has "?" for the other bytes. */
json_t *json_of_text(const char *text);
json_t *json_of_strings(const struct strings *list);
/* Null for 0, which stands for "not known". */
json_t *json_of_measure(double number);
json_t *json_of_series(const series *values);
/* {"value", "low", "high"}, or null if it was not measured. */
json_t *json_of_ratio(struct ratio ratio);
/* An entry of the "results" in hyperfine's format, for runs that all succeeded. */
json_t *json_of_benchmark(const char *command, const series *times, double user, double system);

/* Writes the file whole or not at all ("-" is standard output), and releases `root`. */
bool json_publish(json_t *root, const char *path);
