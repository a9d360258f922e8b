/* Text is compared in what is steady (see shapes.h). If the baseline's runs have their steady lines
 * in one order, all the runs are read side by side, and each single value counts in which the
 * baseline's agree. If not, the lines are compared as a heap. */
#include "base/text.h"
#include "same/behaviour/measure.h"
#include "same/behaviour/output.h"
#include "same/scan.h"

#include <math.h>

enum {
    SKIMMED_BYTES = 256 << 10,
    /* Parallel output of this size would not have come in the same order twice. */
    ORDERLY_BYTES = 64 << 10,
    BUCKETS = 1 << 16,
};

struct comparison {
    struct runs *runs;
    struct reader *baseline, *candidate; /* the baseline's first run stands for them all */
    const char *name;
    struct shapes shapes;

    /* Of the row that each reader is at. The shape is NULL, and the key 0, at the end. */
    struct shape *at[MAX_RUNS];
    uint64_t keys[MAX_RUNS];
};

/* Either place may be NULL, if that side has no such line. */
static const char *describe(const struct comparison *comparison, const char *baseline,
                            const char *candidate)
{
    const char *name = comparison->name;
    if (!candidate)
        return text_format("%s lacks the baseline's line %zu, %s", name,
                           reader_line_number(comparison->baseline, baseline),
                           reader_quote(comparison->baseline, baseline));
    return text_format("line %zu of %s is %s, and the baseline%s%s",
                       reader_line_number(comparison->candidate, candidate), name,
                       reader_quote(comparison->candidate, candidate),
                       baseline ? "'s is " : " has no such line",
                       baseline ? reader_quote(comparison->baseline, baseline) : "");
}

static bool next_steady_row(struct comparison *comparison, size_t run)
{
    struct reader *reader = &comparison->runs->readers[run];
    while (reader_next(reader, comparison->runs->known)) {
        struct shape *shape = shapes_find(&comparison->shapes, &reader->row);
        if (shape->steady) {
            comparison->at[run] = shape;
            comparison->keys[run] = shape_key(shape, &reader->row);
            return true;
        }
    }
    comparison->at[run] = NULL;
    comparison->keys[run] = 0;
    return false;
}

/* Moves every run on by one steady row. False once all are at their end. */
static bool next_rows(struct comparison *comparison)
{
    struct runs *runs = comparison->runs;
    if (runs->skims)
        readers_skip_common(runs->readers, runs->baselines + 1);
    bool more = false;
    for (size_t run = 0; run <= runs->baselines; run++)
        more |= next_steady_row(comparison, run);
    return more;
}

static const struct token *token_at(const struct runs *runs, size_t run, size_t column)
{
    return &runs->readers[run].row.tokens[column];
}

static bool baselines_agree_at(const struct runs *runs, size_t column)
{
    for (size_t run = 1; run < runs->baselines; run++)
        if (token_at(runs, run, column)->hash != token_at(runs, 0, column)->hash)
            return false;
    return true;
}

/* 0 if it is no number. */
static double magnitude(const struct token *token)
{
    char text[32] = "";
    size_t length = (size_t)(token->end - token->at);
    memcpy(text, token->at, length < sizeof text ? length : sizeof text - 1);
    return is_letter(text[0]) ? 0 : fabs(strtod(text, NULL));
}

static void note_variation(const struct runs *runs, struct shape *shape)
{
    for (size_t i = 0; i < shape->width; i++) {
        struct column *column = &shape->columns[i];
        if (baselines_agree_at(runs, i))
            continue;
        column->varied++;
        for (size_t run = 0; run < runs->baselines; run++) {
            column->least = fmin(column->least, magnitude(token_at(runs, run, i)));
            column->most = fmax(column->most, magnitude(token_at(runs, run, i)));
        }
    }
}

/* Sums the keys, and returns whether the baseline's runs have them in one order. */
static bool learn_order(struct comparison *comparison)
{
    struct runs *runs = comparison->runs;
    bool ordered = true;
    for (runs_rewind(runs); next_rows(comparison);) {
        for (size_t run = 0; run <= runs->baselines; run++)
            if (comparison->at[run])
                comparison->at[run]->key_sums[run] += comparison->keys[run];
        ordered = ordered && runs_agree(runs, comparison->keys);
        if (ordered && comparison->at[0])
            note_variation(runs, comparison->at[0]);
    }
    return ordered;
}

/* For one value of a column that is not steady as a whole. */
static bool value_counts(const struct comparison *comparison, size_t i)
{
    const struct runs *runs = comparison->runs;
    const struct token *token = token_at(runs, 0, i);
    if (token->kind >= TOKEN_MEASURE || !baselines_agree_at(runs, i) ||
        token_at(runs, runs->baselines, i)->kind == TOKEN_COMPILER)
        return false;
    /* Among values of its size that vary, it has stayed the same by chance. */
    const struct column *column = &comparison->at[0]->columns[i];
    double size = magnitude(token);
    if (column->varied > 1 && size >= floor(column->least / 4) && size <= 4 * column->most)
        return false;
    return !measure_by_heading(comparison->baseline->start, token->at, token->end);
}

/* `in_key` tells whether the difference lies in the key of a line, or in a single value. */
static const char *compare_in_order(struct comparison *comparison, bool *in_key)
{
    struct runs *runs = comparison->runs;
    size_t last = runs->baselines;
    for (runs_rewind(runs); next_rows(comparison);) {
        const struct shape *shape = comparison->at[0];
        *in_key = comparison->keys[0] != comparison->keys[last];
        for (size_t i = 0; shape && shape == comparison->at[last] && i < shape->width; i++) {
            const struct token *ours = token_at(runs, 0, i), *theirs = token_at(runs, last, i);
            if (ours->hash == theirs->hash)
                continue;
            if (*in_key ? shape->columns[i].steady : value_counts(comparison, i))
                return describe(comparison, ours->at, theirs->at);
        }
        if (*in_key)
            return describe(comparison, shape ? comparison->baseline->row.at : NULL,
                            comparison->at[last] ? comparison->candidate->row.at : NULL);
    }
    return NULL;
}

/* Whether the candidate's lines of this shape differ from the baseline's in more than their order.
 * If the runs pair steady columns at random, the shape is left with just the one that differs. */
static bool shape_differs(const struct runs *runs, struct shape *shape)
{
    if (!shape->steady)
        return false;
    if (runs_agree(runs, shape->key_sums))
        return runs_single_out(runs, shape->key_sums);
    bool found = false;
    for (struct column *column = shape->columns; column < shape->columns + shape->width; column++) {
        column->steady = column->steady && !found && runs_single_out(runs, column->sums);
        found |= column->steady;
    }
    return found || runs_single_out(runs, shape->counts);
}

/* The keys of one run, less those of the other. */
struct bucket {
    int64_t surplus;
    uint64_t sum;
};

/* A line of which the run has more than the other, or NULL. `sign` is the run's in the buckets. */
static const char *find_surplus(struct comparison *comparison, size_t run, int sign,
                                const struct bucket *buckets)
{
    struct reader *reader = &comparison->runs->readers[run];
    const char *likely = NULL;
    for (reader_rewind(reader); next_steady_row(comparison, run);) {
        uint64_t key = comparison->keys[run];
        const struct bucket *bucket = &buckets[key % BUCKETS];
        if (bucket->surplus * sign > 0 && bucket->sum == key * (uint64_t)bucket->surplus)
            return reader->row.at;
        if (!likely && bucket->sum && bucket->surplus * sign >= 0)
            likely = reader->row.at;
    }
    return likely;
}

static const char *compare_as_heaps(struct comparison *comparison)
{
    struct runs *runs = comparison->runs;
    size_t last = runs->baselines;
    bool differs = false;
    for (size_t i = 0; i < comparison->shapes.all.count; i++) {
        struct shape *shape = comparison->shapes.all.at[i];
        shape->steady = !differs && shape_differs(runs, shape); /* Only the first is read again. */
        differs |= shape->steady;
    }
    if (!differs)
        return NULL;
    struct bucket *buckets = xcalloc(BUCKETS, sizeof *buckets);
    for (int sign = -1; sign <= 1; sign += 2) {
        size_t run = sign < 0 ? 0 : last;
        for (reader_rewind(&runs->readers[run]); next_steady_row(comparison, run);) {
            struct bucket *bucket = &buckets[comparison->keys[run] % BUCKETS];
            bucket->surplus += sign;
            bucket->sum += comparison->keys[run] * (uint64_t)sign;
        }
    }
    const char *missing = find_surplus(comparison, 0, -1, buckets);
    const char *extra = find_surplus(comparison, last, 1, buckets);
    free(buckets);
    return missing || extra ? describe(comparison, missing, extra) : NULL;
}

/* Whether some line holds a steady value, or has only words. */
static bool has_steady_line(const struct shapes *shapes)
{
    for (size_t i = 0; i < shapes->all.count; i++) {
        const struct shape *shape = shapes->all.at[i];
        bool steady = shape->width == 0;
        for (const struct column *column = shape->columns; column < shape->columns + shape->width;
             column++)
            steady |= column->steady || (column->varied && column->varied < shape->counts[0]);
        if (steady && shape->steady && shape->counts[0])
            return true;
    }
    return shapes->skimmed;
}

/* Whether anything varies at all that could have moved the padding. */
static bool has_variation(const struct comparison *comparison)
{
    if (comparison->runs->baselines > 1 || comparison->baseline->overwritten ||
        comparison->candidate->overwritten)
        return true;
    for (size_t i = 0; i < comparison->shapes.all.count; i++) {
        const struct shape *shape = comparison->shapes.all.at[i];
        for (size_t column = 0; column < shape->width; column++)
            if (runs_single_out(comparison->runs, shape->columns[column].sums))
                return true;
    }
    return false;
}

static const char *compare_exactly(struct comparison *comparison)
{
    runs_rewind(comparison->runs);
    size_t common = readers_common(comparison->runs->readers, 2);
    const char *baseline = comparison->baseline->start + common;
    const char *candidate = comparison->candidate->start + common;
    baseline = baseline < comparison->baseline->end ? baseline : NULL;
    candidate = candidate < comparison->candidate->end ? candidate : NULL;
    return baseline || candidate ? describe(comparison, baseline, candidate) : NULL;
}

static const char *find_difference(struct comparison *comparison, bool ordered)
{
    if (!ordered)
        return compare_as_heaps(comparison);
    bool in_key = false;
    const char *difference = compare_in_order(comparison, &in_key);
    if (!difference)
        return has_variation(comparison) ? NULL : compare_exactly(comparison);
    bool small = comparison->baseline->end - comparison->baseline->start < ORDERLY_BYTES;
    bool order_is_free = comparison->runs->known->parallel && small;
    return in_key && order_is_free ? compare_as_heaps(comparison) : difference;
}

static bool has_uneven_counts(const struct comparison *comparison)
{
    for (size_t i = 0; i < comparison->shapes.all.count; i++) {
        const uint64_t *counts = comparison->shapes.all.at[i]->counts;
        if (!runs_agree(comparison->runs, counts) || runs_single_out(comparison->runs, counts))
            return true;
    }
    return false;
}

static bool has_measures(const struct shapes *shapes)
{
    for (size_t i = 0; i < shapes->all.count; i++)
        for (size_t column = 0; column < shapes->all.at[i]->width; column++)
            if (shapes->all.at[i]->columns[column].measured)
                return true;
    return false;
}

/* Threads that write a line in pieces tear each other's lines, and only the bytes stay the same. */
static const char *allow_for_torn_lines(struct comparison *comparison, const char *difference)
{
    struct runs *runs = comparison->runs;
    uint64_t hashes[MAX_RUNS];
    for (size_t run = 0; run <= runs->baselines; run++)
        hashes[run] = reader_hash_bytes(&runs->readers[run]);
    if (hashes[runs->baselines] == hashes[0])
        return NULL;
    if (difference || has_measures(&comparison->shapes) || runs->baselines == 1 ||
        !runs_agree(runs, hashes))
        return difference;
    return text_format("%s has other characters than the baseline's, in whatever order",
                       comparison->name);
}

/* The quick way through large parallel output. */
static bool differ_only_in_order(struct runs *runs)
{
    uint64_t first = reader_hash_lines(&runs->readers[0]);
    for (size_t run = 1; run <= runs->baselines; run++)
        if (reader_hash_lines(&runs->readers[run]) != first)
            return false;
    return true;
}

struct output_verdict text_compare(struct runs *runs, const char *name)
{
    struct comparison comparison = {runs, &runs->readers[0], &runs->readers[runs->baselines],
                                    .name = name};
    runs->skims = comparison.baseline->end - comparison.baseline->start > SKIMMED_BYTES;
    if (runs->baselines > 1 && differ_only_in_order(runs))
        return (struct output_verdict){.compared = true};
    shapes_learn(&comparison.shapes, runs);
    bool ordered = learn_order(&comparison);
    struct output_verdict verdict = {.compared = has_steady_line(&comparison.shapes)};
    verdict.difference = find_difference(&comparison, ordered);
    if (runs->known->parallel && has_uneven_counts(&comparison))
        verdict.difference = allow_for_torn_lines(&comparison, verdict.difference);
    shapes_free(&comparison.shapes);
    return verdict;
}
