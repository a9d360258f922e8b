/* What is the same in every raw profile of one binary: its functions, their names and where their
 * counters are. That is most of a file, and nearly all the work of parsing one, so it is decoded
 * once and later files are only compared with it. */
#pragma once

#include "profile/format/raw_part.h"
#include "profile/vector.h"

enum raw_damage {
    RAW_SOUND,
    RAW_NAMELESS,
    RAW_NO_COUNTERS,
    RAW_COUNTERS_OUTSIDE,
    RAW_BITMAP_OUTSIDE,
    RAW_HUGE_COUNTER, /* in one run, not in the layout */
};

/* The numbers of one run of a binary, or the sums of many. */
struct raw_counts {
    uint64_t *counters; /* one for each counter of the section, even if that is a byte */
    uint8_t *bitmap;
    struct site *sites;
    uint64_t bound; /* no counter is larger */
};

/* The value sites that a function declares. */
struct raw_sites {
    uint32_t counts[VALUE_KINDS];
};

struct raw_layout {
    struct raw_part model; /* its spans are copies; the bytes of counters and bitmap are not kept */
    struct word_pattern pattern;

    VEC(struct raw_function) functions;
    size_t damaged_count, counter_count, site_count;
    VEC(struct raw_sites) blocks; /* one for each function that has sites */
    struct buffer names;
    struct name_set binary_ids, vtable_names;

    bool has_calls;         /* indirect ones, without which `addresses` is empty */
    struct table addresses; /* from a function's address in the model to its name's hash */
    size_t anchor;          /* the offset in the records of an address that is not null, or 0 */

    /* For the merger. */
    bool settled;           /* each sound function has a record in the result */
    size_t clash_count;     /* of the functions that clash with theirs */
    struct raw_counts sums; /* not yet in the result; NULL counters if there are none */
    struct arena sums_arena;
    bool saturated;

    struct arena arena;
};

/* Supplies what a correlated profile leaves in its binary. */
struct correlator {
    /* Appends to the layout's `functions`, and their names to its `names` as names_unpack() does.
     * It may be called on several threads at once. */
    bool (*describe)(struct correlator *correlator, struct raw_layout *layout);
};

/* NULL on failure. `room` is the size of the part and all that follows it. `correlator` may be
 * NULL. */
struct raw_layout *raw_layout_new(const struct raw_part *part, size_t room,
                                  struct correlator *correlator);
void raw_layout_free(struct raw_layout *layout);
size_t raw_layout_memory(const struct raw_layout *layout);

/* Whether `part` is of the same binary. `*slide` gets how far that was loaded from the model. */
enum likeness raw_layout_compare(const struct raw_layout *layout, const struct raw_part *part,
                                 uint64_t *slide);

/* Adds each function's address in `part` to a table like the layout's `addresses`. */
void raw_map_addresses(struct table *addresses, const struct raw_part *part);

/* A function that has no `damage`, as a record that points into the layout and the counts. */
static inline struct record raw_record(const struct raw_layout *layout,
                                       const struct raw_function *function,
                                       const struct raw_counts *counts)
{
    unsigned shift = layout->model.flags & PROFILE_BYTE_COVERAGE ? 0 : 3;
    const uint16_t *sites = function->site_counts;
    return (struct record){
        .name = function->name,
        .name_length = function->name_length,
        .name_hash = function->name_hash,
        .hash = function->hash,
        .counters = counts->counters + (function->counter_offset >> shift),
        .counter_count = function->counter_count,
        .bitmap = counts->bitmap + function->bitmap_offset,
        .bitmap_size = function->bitmap_size,
        .sites = counts->sites + function->first_site,
        .site_counts = {sites[0], sites[1], sites[2]},
    };
}
