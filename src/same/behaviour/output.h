/* Compares one stream or file of a candidate's run with the same in the baseline's runs. */
#pragma once

#include "same/behaviour/shapes.h"

struct output_verdict {
    const char *difference; /* or NULL; it lives until exit */
    bool compared;          /* something in it was steady */
};

/* `name` is "standard output" or "the file 'out.txt'". The readers are moved. */
struct output_verdict text_compare(struct runs *runs, const char *name);
struct output_verdict binary_compare(struct runs *runs, const char *name);

/* Judged by its start. */
bool is_binary(const struct reader *reader);
