#include "profile/format/raw_part.h"

#include <inttypes.h>

#define MAGIC_64 0xff6c70726f667281ULL
#define MAGIC_32 0xff6c70726f665281ULL

static bool is_magic(uint64_t word)
{
    return word == MAGIC_64 || word == MAGIC_32;
}

bool raw_has_magic(const uint8_t *bytes, size_t size)
{
    return size >= 8 && (is_magic(load64(bytes)) || is_magic(__builtin_bswap64(load64(bytes))));
}

/* A record is two hashes, pointers (counters; 11: uniform counters; 9: bitmap; function; values),
 * u32 counters, u16 sites for each kind, and from 9 an aligned u32 for the bitmap's size. */
static void place_fields(struct raw_shape *shape)
{
    unsigned pointer = shape->pointer_size, at = 16 + pointer * (shape->version >= 11 ? 2 : 1);
    if (shape->version >= 9) {
        shape->bitmap_at = (uint8_t)at;
        at += pointer;
    }
    shape->address_at = (uint8_t)at;
    shape->counter_count_at = (uint8_t)(at += 2 * pointer);
    shape->value_kinds = shape->version >= 10 ? 3 : 2;
    at += shape->version >= 10 ? 12 : 8;
    if (shape->version >= 9) {
        shape->bitmap_size_at = (uint8_t)at;
        at += 4;
    }
    shape->record_size = (uint8_t)pad8(at);
}

struct raw_function raw_record_decode(const struct raw_shape *shape, const uint8_t *record)
{
    struct raw_function function = {
        .name_hash = raw_word(shape, record, 8),
        .hash = raw_word(shape, record + 8, 8),
        .counter_offset = raw_word(shape, record + 16, shape->pointer_size),
        .counter_count = (uint32_t)raw_word(shape, record + shape->counter_count_at, 4),
    };
    for (size_t kind = 0; kind < shape->value_kinds; kind++)
        function.site_counts[kind] =
            (uint16_t)raw_word(shape, record + shape->counter_count_at + 4 + 2 * kind, 2);
    if (shape->bitmap_at) {
        function.bitmap_offset = raw_word(shape, record + shape->bitmap_at, shape->pointer_size);
        function.bitmap_size = (uint32_t)raw_word(shape, record + shape->bitmap_size_at, 4);
    }
    return function;
}

enum field {
    IDS_SIZE,
    RECORDS,
    PAD_BEFORE_COUNTERS,
    COUNTERS,
    PAD_AFTER_COUNTERS,
    BITMAP_SIZE,
    PAD_AFTER_BITMAP,
    UNIFORM_COUNTERS,
    PAD_AFTER_UNIFORM,
    UNIFORM_DELTA,
    NAMES_SIZE,
    COUNTERS_DELTA,
    BITMAP_DELTA,
    NAMES_DELTA,
    VTABLES,
    VTABLE_NAMES_SIZE,
    LAST_VALUE_KIND,
    FIELDS,
};

static const uint8_t first_version[FIELDS] = {
    [IDS_SIZE] = 7,          [BITMAP_SIZE] = 9,        [PAD_AFTER_BITMAP] = 9,
    [BITMAP_DELTA] = 9,      [VTABLES] = 10,           [VTABLE_NAMES_SIZE] = 10,
    [UNIFORM_COUNTERS] = 11, [PAD_AFTER_UNIFORM] = 11, [UNIFORM_DELTA] = 11,
};

static uint64_t next_word(const struct raw_shape *shape, struct cursor *in)
{
    const uint8_t *bytes = cursor_take(in, 1, 8);
    return bytes ? raw_word(shape, bytes, 8) : 0;
}

static bool read_header(struct raw_part *part, struct cursor *in, uint64_t header[FIELDS])
{
    struct raw_shape *shape = &part->shape;
    size_t size = cursor_left(in);
    shape->big_endian = !is_magic(load64(in->at));
    shape->pointer_size = next_word(shape, in) == MAGIC_64 ? 8 : 4;
    uint64_t word = next_word(shape, in);
    uint32_t version = (uint32_t)word;
    if (!in->overrun && (version < RAW_OLDEST || version > RAW_NEWEST))
        return fail("raw version %u is not supported; temper reads %d to %d", version, RAW_OLDEST,
                    RAW_NEWEST);
    part->flags = word - version;
    shape->version = (uint8_t)version;
    place_fields(shape);
    for (size_t i = 0; i < FIELDS; i++)
        header[i] = version >= first_version[i] ? next_word(shape, in) : 0;
    if (version == 6) /* It alone has this field last. */
        header[IDS_SIZE] = next_word(shape, in);
    if (in->overrun)
        return fail("the header is cut short after %zu bytes", size);
    return !header[UNIFORM_COUNTERS] || fail("uniform counters of GPU code are not supported");
}

/* On Windows the counters section starts just after a one-byte marker, so before its first
 * aligned word. */
static void skip_marker(struct raw_part *part)
{
    size_t skew = -part->counters_delta & 7;
    if (part->flags & PROFILE_BYTE_COVERAGE || part->counters.size < skew)
        return;
    part->counters = (struct span){part->counters.bytes + skew, part->counters.size - skew};
    part->counters_delta += skew;
}

enum { SECTIONS = 7 };

struct section {
    const char *name;
    struct span *span;
    uint64_t count, size, padding;
};

static void list_sections(struct section list[SECTIONS], struct raw_part *part,
                          const uint64_t header[FIELDS])
{
    const struct section sections[SECTIONS] = {
        {"binary ids", &part->ids, header[IDS_SIZE], 1, 0},
        {"function records", &part->records, header[RECORDS], part->shape.record_size,
         header[PAD_BEFORE_COUNTERS]},
        {"counters", &part->counters, header[COUNTERS], part->flags & PROFILE_BYTE_COVERAGE ? 1 : 8,
         header[PAD_AFTER_COUNTERS]},
        {"bitmap bytes", &part->bitmap, header[BITMAP_SIZE], 1,
         header[PAD_AFTER_BITMAP] + header[PAD_AFTER_UNIFORM]},
        {"names", &part->names, header[NAMES_SIZE], 1, -header[NAMES_SIZE] & 7},
        {"vtable records", &part->vtables, header[VTABLES], 8 + 2 * part->shape.pointer_size, 0},
        {"vtable names", &part->vtable_names, header[VTABLE_NAMES_SIZE], 1,
         -header[VTABLE_NAMES_SIZE] & 7},
    };
    memcpy(list, sections, sizeof sections);
}

uint64_t raw_promised_size(const uint8_t *bytes, size_t size)
{
    struct cursor in = {bytes, bytes + size, false};
    struct raw_part part = {0};
    uint64_t header[FIELDS] = {0};
    if (!raw_has_magic(bytes, size) || !read_header(&part, &in, header))
        return 0;
    struct section sections[SECTIONS];
    list_sections(sections, &part, header);
    uint64_t total = (uint64_t)(in.at - bytes);
    for (size_t i = 0; i < SECTIONS; i++) {
        if ((sections[i].count | sections[i].padding) >> 32)
            return 0;
        total += sections[i].count * sections[i].size + sections[i].padding;
    }
    return total;
}

bool raw_part_open(struct raw_part *part, struct cursor *in, const uint8_t *file)
{
    *part = (struct raw_part){0};
    uint64_t header[FIELDS] = {0};
    if (!raw_has_magic(in->at, cursor_left(in)))
        return fail("expected another profile or the end of the file at byte %td", in->at - file);
    if (!read_header(part, in, header))
        return false;
    part->counters_delta = header[COUNTERS_DELTA];
    part->bitmap_delta = header[BITMAP_DELTA];
    struct section sections[SECTIONS];
    list_sections(sections, part, header);
    for (size_t i = 0; i < SECTIONS; i++) {
        uint64_t start = (uint64_t)(in->at - file), size = sections[i].count * sections[i].size;
        *sections[i].span =
            (struct span){cursor_take(in, sections[i].count, sections[i].size), size};
        cursor_take(in, sections[i].padding, 1);
        if (in->overrun && (sections[i].count | sections[i].padding) >> 48)
            return fail("the header gives the %s an impossible size", sections[i].name);
        if (in->overrun)
            return fail("%s end at byte %" PRIu64 ", file has %td", sections[i].name,
                        start + size + sections[i].padding, in->end - file);
    }
    skip_marker(part);
    return true;
}

bool binary_ids_read(struct name_set *ids, struct arena *arena, struct span section,
                     bool big_endian)
{
    struct cursor in = {section.bytes, section.bytes + section.size, false};
    while (cursor_left(&in)) {
        uint64_t length = next_word(&(struct raw_shape){.big_endian = big_endian}, &in);
        const uint8_t *id = cursor_take(&in, length, 1);
        if (in.overrun || !length)
            return fail("a binary id has length %" PRIu64 " in a section of %zu bytes", length,
                        section.size);
        name_set_add(ids, arena, id, length);
        cursor_take(&in, -length & 7, 1); /* The first releases with ids did not pad the last. */
    }
    return true;
}
