#include "profile/format/raw_layout.h"

/* Records may share counters, and sites cost the file nothing in continuous mode. Beyond these
 * multiples of its size, a file is claiming memory that no real program needs. */
enum { MAX_SHARING = 16, SPARE_ITEMS = 1 << 16 };

static void keep(struct raw_layout *layout, struct span *span)
{
    span->bytes = arena_copy(&layout->arena, span->bytes, span->size);
}

/* Between runs only two pointers of a record change: the function's, and its values'. */
static void make_pattern(struct word_pattern *pattern, const struct raw_shape *shape)
{
    pattern->period = shape->record_size;
    memset(pattern->fixed, 0xff, sizeof pattern->fixed);
    for (size_t i = 0; i < 8; i++) {
        size_t at = i * shape->record_size + shape->address_at;
        memset((char *)pattern->fixed + at, 0, 2 * shape->pointer_size);
        memset((char *)pattern->address + at, 0xff, shape->pointer_size);
    }
}

void raw_map_addresses(struct table *addresses, const struct raw_part *part)
{
    const struct raw_shape *shape = &part->shape;
    table_reserve(addresses, part->records.size / shape->record_size);
    for (size_t at = 0; at < part->records.size; at += shape->record_size) {
        const uint8_t *record = part->records.bytes + at;
        uint64_t address = raw_word(shape, record + shape->address_at, shape->pointer_size);
        uint64_t hash = raw_word(shape, record, 8);
        union table_value *known = address && hash ? table_put(addresses, address) : NULL;
        if (known && !known->number)
            known->number = hash;
    }
}

static bool decode_records(struct raw_layout *layout)
{
    const struct raw_part *part = &layout->model;
    const struct raw_shape *shape = &part->shape;
    uint64_t pointer_mask = UINT64_MAX >> (64 - 8 * shape->pointer_size);
    /* From version 8 a pointer is relative to its own record. So it was for the last weeks of
     * version 7, when the delta is negative, unlike any address. */
    bool relative = shape->version >= 8 || (shape->version == 7 && part->counters_delta >> 63);
    vec_reserve(&layout->functions, part->records.size / shape->record_size);
    for (size_t at = 0; at < part->records.size; at += shape->record_size) {
        const uint8_t *record = part->records.bytes + at;
        struct raw_function function = raw_record_decode(shape, record);
        uint64_t base = relative ? at : 0;
        function.counter_offset =
            (function.counter_offset + base - part->counters_delta) & pointer_mask;
        function.bitmap_offset =
            (function.bitmap_offset + base - part->bitmap_delta) & pointer_mask;
        vec_push(&layout->functions, function);
        if (!layout->anchor && raw_word(shape, record + shape->address_at, shape->pointer_size))
            layout->anchor = at + shape->address_at;
    }
    return names_unpack(&layout->names, part->names.bytes, part->names.size);
}

/* Names and records are mostly in the same order, so the table is seldom needed. */
static void join_names(struct raw_layout *layout)
{
    size_t count, next = 0;
    struct name *names = names_split(&layout->names, &count);
    uint64_t *hashes = xmalloc(count * sizeof *hashes);
    name_hash_many(names, count, hashes);
    struct table positions = {0};
    for (size_t i = 0; i < layout->functions.count; i++) {
        struct raw_function *function = &layout->functions.at[i];
        size_t position = next + 1;
        if (next >= count || hashes[next] != function->name_hash) {
            table_reserve(&positions, count);
            for (size_t j = positions.count ? count : 0; j < count; j++)
                table_put(&positions, hashes[j])->number = j + 1;
            position = table_get(&positions, function->name_hash).number;
        }
        if (position) {
            function->name = names[position - 1].text;
            function->name_length = (uint32_t)names[position - 1].length;
            next = position;
        }
    }
    table_free(&positions);
    free(hashes);
    free(names);
}

static bool fits(uint64_t offset, uint64_t size, struct span section)
{
    return offset <= section.size && size <= section.size - offset;
}

/* Leaves a sound function's timestamp, the first 8 bytes of its counters, out of them. */
static enum raw_damage check_function(struct raw_function *function, const struct raw_part *part)
{
    uint64_t width = part->flags & PROFILE_BYTE_COVERAGE ? 1 : 8;
    uint32_t stamp = part->flags & PROFILE_TEMPORAL ? 8 / (uint32_t)width : 0;
    if (!function->bitmap_size)
        function->bitmap_offset = 0;
    if (!function->name)
        return RAW_NAMELESS;
    if (function->counter_count <= stamp)
        return RAW_NO_COUNTERS;
    if ((function->counter_offset & (width - 1)) ||
        !fits(function->counter_offset, function->counter_count * width, part->counters))
        return RAW_COUNTERS_OUTSIDE;
    if (function->bitmap_size > INT32_MAX ||
        !fits(function->bitmap_offset, function->bitmap_size, part->bitmap))
        return RAW_BITMAP_OUTSIDE;
    function->counter_offset += stamp * width;
    function->counter_count -= stamp;
    return RAW_SOUND;
}

static bool check_functions(struct raw_layout *layout, size_t room)
{
    uint64_t claimed = 0;
    for (size_t i = 0; i < layout->functions.count; i++) {
        struct raw_function *function = &layout->functions.at[i];
        function->damage = check_function(function, &layout->model);
        if (function->damage)
            layout->damaged_count++;
        else
            claimed +=
                (uint64_t)function->counter_count + function->bitmap_size + function->name_length;
        const uint16_t *sites = function->site_counts;
        function->first_site = (uint32_t)layout->site_count;
        layout->site_count += (size_t)sites[0] + sites[1] + sites[2];
        if (sites[0] | sites[1] | sites[2])
            vec_push(&layout->blocks, (struct raw_sites){{sites[0], sites[1], sites[2]}});
        layout->has_calls |= sites[VALUE_CALL_TARGET] != 0;
    }
    size_t present = layout->counter_count + layout->model.bitmap.size + layout->names.size;
    if (claimed > MAX_SHARING * present + SPARE_ITEMS || layout->site_count > room + SPARE_ITEMS ||
        layout->site_count > UINT32_MAX)
        return fail("the function records claim far more data than the file holds");
    if (layout->has_calls)
        raw_map_addresses(&layout->addresses, &layout->model);
    return true;
}

static bool find_functions(struct raw_layout *layout, struct correlator *correlator)
{
    const struct raw_part *part = &layout->model;
    bool stripped = !part->records.size && part->counters.size;
    if (stripped && !correlator)
        return fail("its functions are described in the binary; merge it with %s",
                    part->flags & PROFILE_DEBUG_CORRELATED ? "--debug-info" : "--binary-file");
    if (part->records.size && correlator)
        return fail("it describes its own functions, and cannot be correlated with a binary");
    return stripped ? correlator->describe(correlator, layout) : decode_records(layout);
}

struct raw_layout *raw_layout_new(const struct raw_part *part, size_t room,
                                  struct correlator *correlator)
{
    struct raw_layout *layout = xcalloc(1, sizeof *layout);
    struct raw_part *model = &layout->model;
    *model = *part;
    keep(layout, &model->ids);
    keep(layout, &model->records);
    keep(layout, &model->names);
    keep(layout, &model->vtable_names);
    model->counters.bytes = model->bitmap.bytes = model->vtables.bytes = NULL;
    layout->counter_count = part->counters.size / (part->flags & PROFILE_BYTE_COVERAGE ? 1 : 8);
    make_pattern(&layout->pattern, &part->shape);
    if (binary_ids_read(&layout->binary_ids, &layout->arena, model->ids, part->shape.big_endian) &&
        name_set_unpack(&layout->vtable_names, &layout->arena, model->vtable_names.bytes,
                        model->vtable_names.size) &&
        find_functions(layout, correlator)) {
        join_names(layout);
        if (check_functions(layout, room))
            return layout;
    }
    raw_layout_free(layout);
    return NULL;
}

void raw_layout_free(struct raw_layout *layout)
{
    vec_free(&layout->functions);
    vec_free(&layout->blocks);
    buffer_free(&layout->names);
    name_set_free(&layout->binary_ids);
    name_set_free(&layout->vtable_names);
    table_free(&layout->addresses);
    arena_free(&layout->sums_arena);
    arena_free(&layout->arena);
    free(layout);
}

size_t raw_layout_memory(const struct raw_layout *layout)
{
    enum { FIXED = 32 << 10 };
    return FIXED + layout->model.records.size + layout->model.names.size + layout->names.size +
           layout->functions.count * sizeof(struct raw_function) +
           layout->addresses.capacity * sizeof(struct table_slot) +
           layout->counter_count * sizeof(uint64_t) + layout->site_count * sizeof(struct site);
}

static bool same_bytes(struct span a, struct span b)
{
    return a.size == b.size && memcmp(a.bytes, b.bytes, a.size) == 0;
}

static bool same_header(const struct raw_part *a, const struct raw_part *b)
{
    if (a->records.size != b->records.size || a->counters.size != b->counters.size ||
        a->bitmap.size != b->bitmap.size)
        return false;
    if (a->flags != b->flags || memcmp(&a->shape, &b->shape, sizeof a->shape) != 0)
        return false;
    /* The deltas mean nothing without records that use them. */
    if (!a->records.size)
        return true;
    return a->counters_delta == b->counters_delta &&
           (!a->bitmap.size || a->bitmap_delta == b->bitmap_delta);
}

static bool same_names(const struct raw_part *a, const struct raw_part *b)
{
    return same_bytes(a->ids, b->ids) && same_bytes(a->names, b->names) &&
           same_bytes(a->vtable_names, b->vtable_names);
}

enum likeness raw_layout_compare(const struct raw_layout *layout, const struct raw_part *part,
                                 uint64_t *slide)
{
    const struct raw_part *model = &layout->model;
    if (!same_header(part, model) || !same_names(part, model))
        return WORDS_DIFFER;
    /* Sliding is word arithmetic. Other targets' addresses count as moved apart if they move. */
    bool native =
        part->shape.pointer_size == 8 && part->shape.big_endian == (BYTE_ORDER == BIG_ENDIAN);
    *slide = native && layout->anchor
                 ? raw_word(&part->shape, part->records.bytes + layout->anchor, 8) -
                       raw_word(&part->shape, model->records.bytes + layout->anchor, 8)
                 : 0;
    return words_compare(part->records.bytes, (const uint64_t *)model->records.bytes,
                         part->records.size / 8, &layout->pattern, *slide);
}
