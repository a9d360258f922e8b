/* The numbers by which a benchmark judges itself: those that the user's patterns pick from its
 * output, or those of Google Benchmark. Everything here lives until exit. */
#pragma once

#include "base/memory.h"
#include "base/text.h"

#include <regex.h>

struct score_pattern {
    const char *text; /* a POSIX extended expression, whose first group is the number */
    bool higher;      /* is better */
    regex_t *compiled;
};

typedef VEC(struct score_pattern) pattern_list;

struct score {
    const char *name; /* the pattern's text, or the name of one of Google Benchmark's cases */
    bool higher;
    bool is_time; /* its unit was one of time, and `value` is in seconds */
    double value; /* above zero; the geometric mean, if the output has several */
    unsigned count;
};

typedef VEC(struct score) score_list;

bool score_pattern_add(pattern_list *patterns, const char *text, bool higher);

/* Gives one score for each pattern, in order, from the lines of the NULL-ended files. Fails if a
 * pattern matches no line, or picks something other than a number above zero. */
bool scores_match(const pattern_list *patterns, const char *const *files, score_list *scores);

/* Gives a score for each case if the file is Google Benchmark's table or JSON, and else none. */
void scores_of_suite(const char *file, score_list *scores);

/* NULL if there is none of this name. */
struct score *score_find(const score_list *scores, const char *name);

/* A few lines of the files that look as if they held a score. */
struct strings scores_suggest(const char *const *files);

/* The number that `line` has from `start` on, with its separators of thousands and its unit: 1500
 * for "1.5k", 0.002 for "2 ms". The number may begin before `start`. */
bool score_parse(const char *line, size_t start, struct score *score);
