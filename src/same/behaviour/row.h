/* A line of output, taken apart. "job 7 took 12 ms" has the words "job" and "took", which make its
 * shape, and the values "7" and "12 ms". Padding is no part of either. */
#pragma once

#include "base/memory.h"

#include <regex.h>
#include <stdbool.h>
#include <stdint.h>

enum { ROW_MAX_TOKENS = 128 };

enum token_kind {
    TOKEN_WORD,
    TOKEN_VALUE, /* a number, or a name that may be made up: "a3f9", "tmpkqzw" */
    /* Values that say nothing about the program's work, however steady they seem. */
    TOKEN_MEASURE,  /* a time, today's date, an address, memory use or a score */
    TOKEN_RATE,     /* "12 MB/s" */
    TOKEN_COMPILER, /* "Debian Clang 22.1.8" */
};

struct token {
    const char *at, *end;
    enum token_kind kind;
    uint64_t hash; /* of its text */
};

struct row {
    const char *at, *end;
    uint64_t shape;   /* of its words, its punctuation and the places of its values */
    uint64_t outline; /* the same, as if every word were a value */
    struct token tokens[ROW_MAX_TOKENS];
    size_t count;
};

/* What is known of a workload's runs. */
struct circumstances {
    VEC(regex_t) scores;
    double longest_seconds; /* a longer duration was not measured in a run */
    int64_t now;            /* since the epoch */
    bool parallel;
};

/* Takes the text up to `end`, or as much of it as has ROW_MAX_TOKENS tokens. */
void row_parse(struct row *row, const char *at, const char *end, const struct circumstances *known);
/* Leaves only the values in `tokens`. */
void row_drop_words(struct row *row);

static inline uint64_t hash_mix(uint64_t hash, uint64_t more)
{
    hash = (hash ^ more) * 0x9e3779b97f4a7c15;
    return hash ^ hash >> 29;
}
