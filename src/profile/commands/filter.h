/* merge's --function and --no-function. */
#pragma once

#include <regex.h>
#include <stdbool.h>
#include <stddef.h>

struct name_pattern {
    const char *text; /* NULL if not given */
    bool literal;     /* a name that MSVC mangled, which is no regular expression */
    regex_t compiled;
};

struct filter {
    struct name_pattern wanted, unwanted;
};

/* Each is an extended regular expression, or NULL. They are borrowed. */
bool filter_open(struct filter *filter, const char *wanted, const char *unwanted);
bool filter_keeps(const struct filter *filter, const char *name);
/* Tells the user how many functions were dropped. */
void filter_close(struct filter *filter, size_t dropped, size_t total);
