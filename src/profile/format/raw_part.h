/* The sections of a raw profile, versions 5 to 11. A file holds one part for each process or shared
 * library that wrote to it:
 *
 *     header, binary ids, function records, counters, bitmap, names,
 *     vtable records, vtable names, value blocks (see sites.h)
 */
#pragma once

#include "base/bytes.h"
#include "profile/profile.h"

enum { RAW_OLDEST = 5, RAW_NEWEST = 11 };

struct span {
    const uint8_t *bytes;
    size_t size;
};

/* How the target lays its data out, and where the fields of a function record are. */
struct raw_shape {
    uint8_t big_endian, pointer_size, version, value_kinds;
    uint8_t record_size;
    uint8_t bitmap_at, address_at, counter_count_at, bitmap_size_at; /* 0 if there is none */
};

struct raw_part {
    uint64_t flags;
    struct raw_shape shape;
    struct span ids, records, counters, bitmap, names, vtables, vtable_names;
    uint64_t counters_delta, bitmap_delta;
};

/* One function, as its record or the binary describes it. */
struct raw_function {
    uint64_t name_hash, hash;
    const char *name;                       /* NULL until it is found */
    uint64_t counter_offset, bitmap_offset; /* in bytes, in their sections */
    uint32_t name_length, counter_count, bitmap_size, first_site;
    uint16_t site_counts[VALUE_KINDS];
    uint8_t damage; /* enum raw_damage */
    bool clashes;   /* with the record of the same name and hash that a merger has */
};

bool raw_has_magic(const uint8_t *bytes, size_t size);

enum { RAW_HEADER_MAX = 160 };

/* From a file's first bytes: its size once it is written, without the value blocks. 0 if they are
 * no sound header. */
uint64_t raw_promised_size(const uint8_t *bytes, size_t size);

/* Reads a header, and moves `in` on to the part's value blocks. Offsets in a failure count from
 * `file`. */
bool raw_part_open(struct raw_part *part, struct cursor *in, const uint8_t *file);

/* A word of 2, 4 or 8 bytes in the target's byte order. */
static inline uint64_t raw_word(const struct raw_shape *shape, const uint8_t *at, size_t size)
{
    uint64_t word = size == 8 ? load64(at) : size == 4 ? load32(at) : load16(at);
    return shape->big_endian ? __builtin_bswap64(word) >> (64 - 8 * size) : word;
}

/* The offsets that it gives are the record's pointers, unadjusted. */
struct raw_function raw_record_decode(const struct raw_shape *shape, const uint8_t *record);

/* Adds the ids of a section of {length, bytes, pad8}, which indexed files have too. */
bool binary_ids_read(struct name_set *ids, struct arena *arena, struct span section,
                     bool big_endian);
