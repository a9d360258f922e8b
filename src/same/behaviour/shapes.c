#include "same/behaviour/shapes.h"

#include "same/behaviour/measure.h"

#include <math.h>
#include <string.h>

enum { MAX_BYTES = 32 << 20, SHARED_SHAPES = 4096 };

void runs_rewind(struct runs *runs)
{
    for (size_t run = 0; run <= runs->baselines; run++)
        reader_rewind(&runs->readers[run]);
}

bool runs_agree(const struct runs *runs, const uint64_t *numbers)
{
    for (size_t run = 1; run < runs->baselines; run++)
        if (numbers[run] != numbers[0])
            return false;
    return true;
}

bool runs_single_out(const struct runs *runs, const uint64_t *numbers)
{
    return runs_agree(runs, numbers) && numbers[runs->baselines] != numbers[0];
}

static struct shape *add_shape(struct shapes *shapes, uint64_t hash, size_t width)
{
    size_t size = sizeof(struct shape) + width * sizeof(struct column);
    struct shape *shape = arena_calloc(&shapes->arena, 1, size);
    shape->hash = hash;
    shape->width = width;
    shape->steady = true; /* One that is met only later was skimmed, so all the runs have it. */
    for (size_t i = 0; i < width; i++)
        shape->columns[i] = (struct column){.least = INFINITY, .most = -INFINITY};
    shapes->bytes += size;
    table_put(&shapes->by_hash, hash)->pointer = shape;
    vec_push(&shapes->all, shape);
    return shape;
}

static struct shape *known_shape(const struct shapes *shapes, uint64_t hash)
{
    return (struct shape *)table_get(&shapes->by_hash, hash).pointer;
}

static struct shape *shared_shape(struct shapes *shapes, struct row *row)
{
    uint64_t value = row->shape, hash = row->shape % SHARED_SHAPES;
    for (size_t i = 0; i < row->count; i++)
        if (row->tokens[i].kind <= TOKEN_VALUE)
            value = hash_mix(value, row->tokens[i].hash);
    row->tokens[0] = (struct token){row->at, row->end, TOKEN_WORD, value};
    row->count = 1;
    struct shape *shape = known_shape(shapes, hash);
    return shape ? shape : add_shape(shapes, hash, 1);
}

struct shape *shapes_find(struct shapes *shapes, struct row *row)
{
    struct shape *shape = known_shape(shapes, row->shape);
    bool by_outline = shapes->uses_outlines && shape && shape->by_outline;
    if (by_outline)
        shape = known_shape(shapes, row->outline);
    if (!shape && !by_outline && shapes->bytes >= MAX_BYTES)
        return shared_shape(shapes, row);
    if (!by_outline)
        row_drop_words(row);
    if (!shape)
        shape = add_shape(shapes, by_outline ? row->outline : row->shape, row->count);
    shape->is_outline = by_outline;
    row->count = row->count < shape->width ? row->count : shape->width; /* if hashes collide */
    return shape;
}

uint64_t shape_key(const struct shape *shape, const struct row *row)
{
    uint64_t key = shape->hash;
    for (size_t i = 0; i < row->count; i++)
        if (shape->columns[i].steady)
            key = hash_mix(key, row->tokens[i].hash);
    return hash_mix(key, 0);
}

static void count_row(struct shapes *shapes, struct runs *runs, size_t run)
{
    struct row *row = &runs->readers[run].row;
    struct shape *shape = shapes_find(shapes, row);
    if (run == 0 && !shape->first)
        shape->first = row->at;
    shape->counts[run]++;
    for (size_t i = 0; i < row->count; i++) {
        const struct token *token = &row->tokens[i];
        shape->columns[i].sums[run] += token->hash;
        /* gcc's __VERSION__ is a bare number, so only the candidate may show what it is. */
        enum token_kind least = run < runs->baselines ? TOKEN_MEASURE : TOKEN_COMPILER;
        shape->columns[i].measured |= token->kind >= least;
        shape->has_rate |= token->kind == TOKEN_RATE;
    }
}

static void count_rows(struct shapes *shapes, struct runs *runs)
{
    runs_rewind(runs);
    for (bool more = true; more;) {
        if (runs->skims)
            shapes->skimmed |= readers_skip_common(runs->readers, runs->baselines + 1);
        more = false;
        for (size_t run = 0; run <= runs->baselines; run++) {
            if (reader_next(&runs->readers[run], runs->known)) {
                count_row(shapes, runs, run);
                more = true;
            }
        }
    }
}

/* Marks the shapes that some run of the baseline lacks. Returns whether another of them has one. */
static bool choose_outlines(struct shapes *shapes, const struct runs *runs)
{
    bool needed = false;
    for (size_t i = 0; i < shapes->all.count; i++) {
        struct shape *shape = shapes->all.at[i];
        for (size_t run = 0; run < runs->baselines; run++)
            shape->by_outline |= !shape->counts[run] && shape->hash >= SHARED_SHAPES;
        needed |= shape->by_outline && !runs_agree(runs, shape->counts);
    }
    return needed;
}

static void forget_counts(struct shapes *shapes)
{
    for (size_t i = 0; i < shapes->all.count; i++) {
        struct shape *shape = shapes->all.at[i];
        shape->first = NULL;
        memset(shape->counts, 0, sizeof shape->counts);
        for (size_t column = 0; column < shape->width; column++)
            memset(shape->columns[column].sums, 0, sizeof shape->columns->sums);
    }
}

static bool is_under_heading(struct shapes *shapes, struct runs *runs, const struct shape *shape,
                             size_t column)
{
    struct reader *reader = &runs->readers[0];
    if (!shape->first)
        return false;
    reader_move(reader, shape->first);
    reader_next(reader, runs->known);
    shapes_find(shapes, &reader->row);
    const struct token *token = &reader->row.tokens[column];
    return measure_by_heading(reader->start, token->at, token->end);
}

static void decide(struct shapes *shapes, struct runs *runs, struct shape *shape)
{
    bool has_result = false;
    for (size_t i = 0; i < shape->width; i++) {
        struct column *column = &shape->columns[i];
        if (!column->measured && runs_single_out(runs, column->sums))
            column->measured = is_under_heading(shapes, runs, shape, i);
        column->steady = !column->measured && runs_agree(runs, column->sums);
        has_result |= column->steady;
    }
    /* A faster program reports its progress less often. */
    bool is_progress = shape->has_rate && !has_result && shape->counts[0] > 1;
    shape->steady = runs_agree(runs, shape->counts) && !is_progress;
}

/* If lines come and go in the baseline, a new one in the candidate means nothing. */
static void excuse_new_lines(struct shapes *shapes)
{
    bool erratic = false;
    for (size_t i = 0; i < shapes->all.count; i++)
        erratic |= shapes->all.at[i]->is_outline && !shapes->all.at[i]->steady;
    for (size_t i = 0; erratic && i < shapes->all.count; i++)
        if (shapes->all.at[i]->is_outline && !shapes->all.at[i]->counts[0])
            shapes->all.at[i]->steady = false;
}

void shapes_learn(struct shapes *shapes, struct runs *runs)
{
    count_rows(shapes, runs);
    if (choose_outlines(shapes, runs)) {
        shapes->uses_outlines = true;
        forget_counts(shapes);
        count_rows(shapes, runs);
    }
    for (size_t i = 0; i < shapes->all.count; i++)
        decide(shapes, runs, shapes->all.at[i]);
    excuse_new_lines(shapes);
}

void shapes_free(struct shapes *shapes)
{
    arena_free(&shapes->arena);
    table_free(&shapes->by_hash);
    vec_free(&shapes->all);
}
