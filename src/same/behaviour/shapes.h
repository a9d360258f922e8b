/* What the runs of one stream or file have of each shape of line, whatever the order of the lines.
 *
 * A shape is steady if each run of the baseline has it equally often. One of its columns is steady
 * if each of those runs has the same values in it. A shape that some run lacks holds a word that
 * varies, so its lines are counted by their outline instead. */
#pragma once

#include "base/table.h"
#include "same/behaviour/reader.h"

enum { MAX_RUNS = 8 };

/* The baseline's runs, no two alike, and last the candidate's. */
struct runs {
    struct reader readers[MAX_RUNS];
    size_t baselines;
    const struct circumstances *known;
    bool skims; /* they are large, so lines that all have at the same point are passed over */
};

struct column {
    uint64_t sums[MAX_RUNS]; /* of the values' hashes */
    bool measured, steady;
    size_t varied;      /* in how many lines the baseline's runs disagree, when read side by side */
    double least, most; /* of the values in those lines */
};

struct shape {
    uint64_t hash;
    uint64_t counts[MAX_RUNS];
    uint64_t key_sums[MAX_RUNS]; /* left to the caller, for sums of shape_key() */
    const char *first;           /* its first line in the baseline's first run, or NULL */
    bool steady, by_outline, has_rate;
    bool is_outline;
    size_t width;
    struct column columns[];
};

/* Zeroed means empty. Past a limit on memory, new shapes share a few that take a line as one value.
 */
struct shapes {
    struct arena arena;
    struct table by_hash;
    VEC(struct shape *) all;
    size_t bytes;
    bool uses_outlines;
    bool skimmed; /* some lines were passed over */
};

/* Reads all the runs, and decides what is steady. */
void shapes_learn(struct shapes *shapes, struct runs *runs);
void shapes_free(struct shapes *shapes);

/* The row's shape, with the row's tokens reduced to that shape's columns. */
struct shape *shapes_find(struct shapes *shapes, struct row *row);
/* A hash of what is steady in the row. */
uint64_t shape_key(const struct shape *shape, const struct row *row);

void runs_rewind(struct runs *runs);
/* Whether the baseline's runs agree in a number that is kept for each run. */
bool runs_agree(const struct runs *runs, const uint64_t *numbers);
/* Whether they do, and the candidate has another. */
bool runs_single_out(const struct runs *runs, const uint64_t *numbers);
