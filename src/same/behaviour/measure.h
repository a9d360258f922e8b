/* Knows measurements by their looks. Runs of the baseline expose most of them by varying, but
 * "0.01s" may be the same in every one of those, and "0.00s" in a faster program. */
#pragma once

#include "same/behaviour/row.h"

/* What the words before a number say that it is. */
enum label {
    LABEL_NONE,
    LABEL_MAYBE_TIME, /* "user", "real": only with a fraction or a unit */
    LABEL_TIME,
    LABEL_RATE,
    LABEL_MEMORY,
    LABEL_MAYBE_MEMORY, /* "peak", "heap": only with a unit */
    LABEL_ADDRESS,
    LABEL_BUILD, /* a date, a time or a hash is the build's */
};

/* The label after a further word or name, such as "elapsed_ms". */
enum label label_after(enum label before, const char *at, const char *end);

/* Each returns whether its kind of token starts at `token->at`. If so, it sets `end` and `kind`. */

/* With its sign and its unit: "-1.5e3", "1,024 KiB", "1m2.5s". */
bool measure_number(struct token *token, const char *end, enum label label,
                    const struct circumstances *known);
/* "2027-01-04", "Mon Jan  4", "14:25:41.5". */
bool measure_moment(struct token *token, const char *end, enum label label,
                    const struct circumstances *known);
/* "gcc (Debian 12.2.0-14) 12.2.0". */
bool measure_compiler(struct token *token, const char *end);

/* Whether the value at `at`, in a text that begins at `start`, stands in a table below a heading
 * such as "Time". */
bool measure_by_heading(const char *start, const char *at, const char *end);
