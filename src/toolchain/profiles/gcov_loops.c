/* gcc counts only the arcs outside a spanning tree of a function's blocks, and works out the others
 * from what enters and leaves each block. So whatever is added must itself be a possible run: a way
 * from the entry to the loop, the rounds, and a way on to the exit. */
#include "toolchain/profiles/gcov_loops.h"

#include "base/io/file.h"

#include <string.h>

/* Enough for the widest vectors to pay, and little beside the code that is really hot. */
static const uint64_t ROUNDS_PER_RUN = 1024;

enum { ENTRY, EXIT };
enum direction { FORWARD, BACKWARD };

struct arc {
    struct block *end[2]; /* where it leads, by direction */
    struct arc *next[2];  /* of the block that it leaves */
    uint64_t *counter;    /* NULL in the tree */
    uint64_t count;
    bool is_usable, closes_loop;
};

struct block {
    struct arc *first[2]; /* that leaves it, by direction */
    struct arc *way[2]; /* the last arc of a shortest way from the entry, and back from the exit */

    uint64_t surplus; /* of the known arcs that enter over those that leave */
    size_t unknown;   /* how many others there are */

    struct arc *unvisited;
    size_t finished; /* its place, from 1, in the order in which a walk in depth leaves blocks */
    bool is_entered, is_header;

    const struct block *loop; /* the header of the last loop that was found to hold it */
    uint64_t rounds;
};

typedef VEC(struct block *) block_list;

static struct arc *link_arcs(const gcov_arcs *noted, struct block *blocks, uint64_t *counters)
{
    struct arc *arcs = xcalloc(noted->count, sizeof *arcs);
    for (size_t i = 0; i < noted->count; i++) {
        struct block *from = &blocks[noted->at[i].from], *to = &blocks[noted->at[i].to];
        arcs[i] = (struct arc){{to, from},
                               {from->first[FORWARD], to->first[BACKWARD]},
                               .counter = noted->at[i].is_counted ? counters++ : NULL};
        from->first[FORWARD] = from->unvisited = to->first[BACKWARD] = &arcs[i];
    }
    /* A fake arc stands for a call that does not return, which most calls do. */
    for (size_t i = 0; i < noted->count; i++)
        arcs[i].is_usable =
            !noted->at[i].is_fake || !arcs[i].end[BACKWARD]->first[FORWARD]->next[FORWARD];
    return arcs;
}

static void set_count(struct arc *arc, uint64_t count)
{
    arc->count = count;
    arc->end[FORWARD]->surplus += count;
    arc->end[BACKWARD]->surplus -= count;
}

/* The block has one arc left in the tree. Returns the block at its other end. */
static struct block *settle_leaf(struct block *leaf)
{
    leaf->unknown = 0;
    for (enum direction direction = FORWARD; direction <= BACKWARD; direction++) {
        for (struct arc *arc = leaf->first[direction]; arc; arc = arc->next[direction]) {
            if (arc->counter || !arc->end[direction]->unknown)
                continue;
            set_count(arc, direction == FORWARD ? leaf->surplus : -leaf->surplus);
            arc->end[direction]->unknown--;
            return arc->end[direction];
        }
    }
    return leaf;
}

/* The entry and the exit need not balance, so they are never leaves. */
static void work_out_counts(struct block *blocks, size_t count, struct arc *arcs, size_t arc_count)
{
    blocks[ENTRY].unknown = blocks[EXIT].unknown = 2;
    for (struct arc *arc = arcs; arc < arcs + arc_count; arc++) {
        if (arc->counter) {
            set_count(arc, *arc->counter);
        } else {
            arc->end[FORWARD]->unknown++;
            arc->end[BACKWARD]->unknown++;
        }
    }
    for (size_t i = 0; i < count; i++)
        for (struct block *block = &blocks[i]; block->unknown == 1;)
            block = settle_leaf(block);
}

static void find_ways(struct block *start, enum direction direction)
{
    block_list reached = {0};
    vec_push(&reached, start);
    for (size_t i = 0; i < reached.count; i++) {
        for (struct arc *arc = reached.at[i]->first[direction]; arc; arc = arc->next[direction]) {
            struct block *next = arc->end[direction];
            if (!arc->is_usable || next->way[direction] || next == start)
                continue;
            next->way[direction] = arc;
            vec_push(&reached, next);
        }
    }
    vec_free(&reached);
}

static void find_headers(struct block *entry)
{
    block_list path = {0};
    size_t finished = 0;
    vec_push(&path, entry);
    while (path.count) {
        struct block *block = path.at[path.count - 1];
        struct arc *arc = block->unvisited;
        block->is_entered = true;
        if (!arc) {
            path.at[--path.count]->finished = ++finished;
            continue;
        }
        block->unvisited = arc->next[FORWARD];
        struct block *next = arc->end[FORWARD];
        if (!next->is_entered)
            vec_push(&path, next);
        else if (!next->finished)
            next->is_header = arc->closes_loop = true;
    }
    vec_free(&path);
}

/* False if the loop went round, holds another, or can be entered elsewhere than at its header. */
static bool find_missed_body(struct block *header, block_list *body)
{
    header->loop = header;
    vec_push(body, header);
    for (size_t i = 0; i < body->count; i++) {
        for (struct arc *arc = body->at[i]->first[BACKWARD]; arc; arc = arc->next[BACKWARD]) {
            struct block *before = arc->end[BACKWARD];
            if (i == 0 && arc->closes_loop && arc->count)
                return false;
            if ((i == 0 && !arc->closes_loop) || before->loop == header)
                continue;
            if (before->is_header || !before->finished || before->finished > header->finished)
                return false;
            before->loop = header;
            vec_push(body, before);
        }
    }
    return true;
}

static void add_count(const struct arc *arc, uint64_t count)
{
    if (arc->counter)
        *arc->counter += count;
}

static int by_running_order(const void *left, const void *right)
{
    const struct block *const *a = left, *const *b = right;
    return ((*a)->finished < (*b)->finished) - ((*a)->finished > (*b)->finished);
}

/* Each branch in the body splits its rounds evenly. */
static void add_rounds(struct block *header, block_list *body, uint64_t rounds)
{
    vec_sort(body, by_running_order);
    header->rounds = rounds;
    for (size_t i = 0; i < body->count; i++) {
        uint64_t left = body->at[i]->rounds, ways = 0;
        for (struct arc *arc = body->at[i]->first[FORWARD]; arc; arc = arc->next[FORWARD])
            ways += arc->end[FORWARD]->loop == header;
        for (struct arc *arc = body->at[i]->first[FORWARD]; arc; arc = arc->next[FORWARD]) {
            if (arc->end[FORWARD]->loop != header)
                continue;
            uint64_t share = left / ways--;
            left -= share;
            add_count(arc, share);
            arc->end[FORWARD]->rounds += share;
        }
    }
}

static void visit_if_missed(struct block *header, uint64_t rounds)
{
    block_list body = {0};
    if (header->way[FORWARD] && header->way[BACKWARD] && find_missed_body(header, &body)) {
        add_rounds(header, &body, rounds);
        for (const struct arc *arc = header->way[FORWARD]; arc;
             arc = arc->end[BACKWARD]->way[FORWARD])
            add_count(arc, 1);
        for (const struct arc *arc = header->way[BACKWARD]; arc;
             arc = arc->end[FORWARD]->way[BACKWARD])
            add_count(arc, 1);
    }
    vec_free(&body);
}

static void visit_missed_loops(const gcov_arcs *noted, uint64_t *counters, uint64_t rounds)
{
    size_t count = EXIT + 1;
    for (size_t i = 0; i < noted->count; i++) {
        size_t last = noted->at[i].from > noted->at[i].to ? noted->at[i].from : noted->at[i].to;
        count = last < count ? count : last + 1;
    }
    struct block *blocks = xcalloc(count, sizeof *blocks);
    struct arc *arcs = link_arcs(noted, blocks, counters);
    work_out_counts(blocks, count, arcs, noted->count);
    find_ways(&blocks[ENTRY], FORWARD);
    find_ways(&blocks[EXIT], BACKWARD);
    find_headers(&blocks[ENTRY]);
    for (size_t i = 0; i < count; i++)
        if (blocks[i].is_header)
            visit_if_missed(&blocks[i], rounds);
    free(arcs);
    free(blocks);
}

static bool ran_in_part(const struct gcov_function *function)
{
    return function->count && function->has_zero;
}

bool gcov_may_miss_loops(const gcov_functions *trained)
{
    for (size_t i = 0; i < trained->count; i++)
        if (ran_in_part(&trained->at[i]))
            return true;
    return false;
}

static void change_counters(struct buffer *file, const struct gcov_function *trained,
                            const struct gcov_function *built)
{
    if (!built || built->checksum != trained->checksum || built->counters != trained->counters)
        return;
    size_t size = trained->counters * sizeof(uint64_t);
    uint64_t *counters = memcpy(xmalloc(size), file->bytes + trained->offset, size);
    visit_missed_loops(&built->arcs, counters, ROUNDS_PER_RUN * gcov_runs(file));
    memcpy(file->bytes + trained->offset, counters, size);
    free(counters);
}

bool gcov_add_missed_loops(const char *from, const char *to, const gcov_functions *built)
{
    struct buffer file = {0};
    gcov_functions trained = {0};
    struct table by_identifier = gcov_index(built);
    bool ok = file_read(from, &file) && gcov_read_bytes(&file, &trained);
    for (size_t i = 0; ok && i < trained.count; i++)
        if (ran_in_part(&trained.at[i]))
            change_counters(&file, &trained.at[i],
                            table_get(&by_identifier, trained.at[i].identifier).pointer);
    ok = ok && file_write(to, file.bytes, file.size, OUTPUT_CACHED);
    table_free(&by_identifier);
    vec_free(&trained);
    buffer_free(&file);
    return ok;
}
