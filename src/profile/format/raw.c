#include "profile/format/raw.h"

#include "base/sorted.h"
#include "profile/format/common.h"
#include "profile/sites.h"

/* How far back a layout is looked for, and how many runs keep their memory between files. */
enum { LAYOUTS_SEARCHED = 1024, RUNS_KEPT = 8 };

/* Turns the addresses in one run's value sites into hashes of names. */
struct resolver {
    const struct table *functions;
    uint64_t slide;
    struct table own_functions; /* when the layout's do not apply */
    const struct raw_part *part;
    VEC(struct keyed) vtables; /* each one's address, and the offset of its record */
};

static void open_resolver(struct resolver *resolver, const struct raw_layout *layout,
                          enum likeness likeness)
{
    const struct raw_part *part = resolver->part;
    resolver->functions = &layout->addresses;
    if (likeness == WORDS_MOVED_APART && layout->has_calls) {
        raw_map_addresses(&resolver->own_functions, part);
        resolver->functions = &resolver->own_functions;
        resolver->slide = 0;
    }
    size_t pointer = part->shape.pointer_size;
    for (size_t at = 0; at < part->vtables.size; at += 8 + 2 * pointer) {
        uint64_t address = raw_word(&part->shape, part->vtables.bytes + at + 8, pointer);
        if (address)
            vec_push(&resolver->vtables, (struct keyed){address, {at}});
    }
    sort_keyed(resolver->vtables.at, resolver->vtables.count);
}

static uint64_t resolve_vtable(const struct resolver *resolver, uint64_t address)
{
    size_t low = vec_first_from(&resolver->vtables, address + 1);
    if (!low)
        return 0;
    const struct raw_shape *shape = &resolver->part->shape;
    const struct keyed *vtable = &resolver->vtables.at[low - 1];
    const uint8_t *record = resolver->part->vtables.bytes + vtable->item.number;
    uint64_t size = raw_word(shape, record + 8 + shape->pointer_size, 4);
    return address - vtable->key < size ? raw_word(shape, record, 8) : 0;
}

static void resolve(const struct resolver *resolver, const struct value_block *block)
{
    struct value *targets = block->values[VALUE_CALL_TARGET],
                 *vtables = block->values[VALUE_VTABLE];
    for (size_t i = 0; i < block->value_counts[VALUE_CALL_TARGET]; i++)
        targets[i].value =
            table_get(resolver->functions, targets[i].value - resolver->slide).number;
    for (size_t i = 0; i < block->value_counts[VALUE_VTABLE]; i++)
        vtables[i].value = resolve_vtable(resolver, vtables[i].value);
}

/* Moves past one value block, and returns its size or 0. */
static size_t skip_block(const struct raw_shape *shape, struct cursor *in)
{
    size_t size = cursor_left(in) >= VALUE_BLOCK_EMPTY ? raw_word(shape, in->at, 4) : 0;
    return size % 8 == 0 && cursor_take(in, size, 1) ? size : 0;
}

static bool parse_blocks(struct raw_run *run, const struct resolver *resolver)
{
    const struct raw_layout *layout = run->layout;
    const uint8_t *bytes = (uint8_t *)run->value_storage.bytes;
    struct cursor in = {bytes, bytes + run->value_storage.size, false};
    struct site *sites = run->counts.sites;
    for (size_t i = 0; i < layout->blocks.count; i++) {
        uint8_t *start = (uint8_t *)in.at;
        size_t size = skip_block(&layout->model.shape, &in);
        struct value_block block;
        if (!size)
            return fail("the file changed while it was being read");
        if (!value_block_parse(&block, start, size, layout->model.shape.big_endian))
            return false;
        const uint32_t *declared = layout->blocks.at[i].counts;
        if (memcmp(block.site_counts, declared, sizeof block.site_counts) != 0)
            return fail("value profile %zu has other sites than its function declares", i + 1);
        resolve(resolver, &block);
        value_block_sites(&block, sites);
        sites += (size_t)declared[0] + declared[1] + declared[2];
    }
    return true;
}

static void skip_padding(struct cursor *in)
{
    while (in->at < in->end && !*in->at)
        in->at++;
}

static bool read_values(struct raw_run *run, struct resolver *resolver, enum likeness likeness,
                        struct cursor *in, const uint8_t *file)
{
    const struct raw_layout *layout = run->layout;
    struct cursor ahead = *in;
    skip_padding(&ahead);
    run->values_missing = layout->blocks.count &&
                          (!cursor_left(&ahead) || raw_has_magic(ahead.at, cursor_left(&ahead)));
    if (run->values_missing || !layout->blocks.count) {
        memset(run->counts.sites, 0, layout->site_count * sizeof(struct site));
        return true;
    }
    const uint8_t *start = in->at;
    for (size_t i = 0; i < layout->blocks.count; i++) {
        const uint8_t *block = in->at;
        if (!skip_block(&layout->model.shape, in))
            return fail(
                "value profile %zu of %zu, at byte %td, is cut short or damaged; file has %td",
                i + 1, layout->blocks.count, block - file, in->end - file);
    }
    run->value_storage.size = 0;
    buffer_add(&run->value_storage, start, (size_t)(in->at - start));
    open_resolver(resolver, layout, likeness);
    bool ok = parse_blocks(run, resolver);
    table_free(&resolver->own_functions);
    vec_free(&resolver->vtables);
    return ok;
}

static size_t counts_size(const struct raw_layout *layout)
{
    return layout->counter_count * sizeof(uint64_t) + layout->site_count * sizeof(struct site) +
           layout->model.bitmap.size;
}

static struct raw_counts place_counts(const struct raw_layout *layout, void *memory)
{
    struct raw_counts counts = {.counters = memory};
    counts.sites = (struct site *)(counts.counters + layout->counter_count);
    counts.bitmap = (uint8_t *)(counts.sites + layout->site_count);
    return counts;
}

static void read_counters(struct raw_run *run, const struct raw_part *part)
{
    const struct raw_layout *layout = run->layout;
    struct raw_counts *counts = &run->counts;
    run->storage.size = 0;
    *counts = place_counts(layout, buffer_extend(&run->storage, counts_size(layout)));
    memcpy(counts->bitmap, part->bitmap.bytes, part->bitmap.size);
    if (part->flags & PROFILE_BYTE_COVERAGE) {
        for (size_t i = 0; i < layout->counter_count; i++)
            counts->counters[i] = !part->counters.bytes[i]; /* Running a block clears its byte. */
        counts->bound = 1;
    } else {
        counts->bound = words_load(counts->counters, part->counters.bytes, layout->counter_count,
                                   part->shape.big_endian);
    }
}

static void read_timestamps(struct raw_reader *reader, const struct raw_layout *layout,
                            const struct raw_part *part)
{
    for (size_t i = 0; i < layout->functions.count; i++) {
        const struct raw_function *function = &layout->functions.at[i];
        uint64_t time =
            function->damage
                ? 0
                : raw_word(&part->shape, part->counters.bytes + function->counter_offset - 8, 8);
        if (time && time != UINT64_MAX)
            vec_push(&reader->entries, (struct keyed){time, {function->name_hash}});
    }
}

/* Makes the layout that fits `part` the most recently used. WORDS_DIFFER if there is none. */
static enum likeness find_layout(struct raw_reader *reader, const struct raw_part *part,
                                 uint64_t *slide)
{
    struct raw_layout **layouts = reader->layouts.at;
    size_t count = reader->layouts.count;
    for (size_t i = count; i-- && count - i <= LAYOUTS_SEARCHED;) {
        struct raw_layout *layout = layouts[i];
        enum likeness likeness = raw_layout_compare(layout, part, slide);
        if (likeness != WORDS_DIFFER) {
            memmove(layouts + i, layouts + i + 1, (count - i - 1) * sizeof *layouts);
            layouts[count - 1] = layout;
            return likeness;
        }
    }
    return WORDS_DIFFER;
}

static bool read_part(struct raw_reader *reader, struct cursor *in, const uint8_t *file)
{
    size_t room = cursor_left(in);
    struct raw_part part;
    if (!raw_part_open(&part, in, file) || !flags_supported(part.flags))
        return false;
    struct resolver resolver = {.part = &part};
    enum likeness likeness = find_layout(reader, &part, &resolver.slide);
    if (likeness == WORDS_DIFFER) {
        struct raw_layout *layout = raw_layout_new(&part, room, reader->correlator);
        if (!layout)
            return false;
        vec_push(&reader->layouts, layout);
        likeness = WORDS_MOVED_TOGETHER;
        resolver.slide = 0;
    }
    if (reader->run_count == reader->runs.count)
        vec_push(&reader->runs, (struct raw_run){0});
    struct raw_run *run = &reader->runs.at[reader->run_count++];
    run->layout = reader->layouts.at[reader->layouts.count - 1];
    read_counters(run, &part);
    if (part.flags & PROFILE_TEMPORAL)
        read_timestamps(reader, run->layout, &part);
    return read_values(run, &resolver, likeness, in, file);
}

static void drop_runs(struct raw_reader *reader, size_t kept)
{
    while (reader->runs.count > kept) {
        struct raw_run *run = &reader->runs.at[--reader->runs.count];
        buffer_free(&run->storage);
        buffer_free(&run->value_storage);
    }
    reader->run_count = reader->entries.count = 0;
}

bool raw_read(struct raw_reader *reader, const struct input *input)
{
    drop_runs(reader, RUNS_KEPT);
    struct cursor in = {input->bytes, input->bytes + input->size, false};
    while (read_part(reader, &in, input->bytes)) {
        skip_padding(&in);
        if (!cursor_left(&in))
            return true;
        input_release(input, (size_t)(in.at - input->bytes));
    }
    return false;
}

void raw_reader_free(struct raw_reader *reader)
{
    drop_runs(reader, 0);
    vec_free(&reader->runs);
    for (size_t i = 0; i < reader->layouts.count; i++)
        raw_layout_free(reader->layouts.at[i]);
    vec_free(&reader->layouts);
    vec_free(&reader->entries);
}

enum raw_damage raw_damage(const struct raw_run *run, const struct raw_function *function)
{
    if (function->damage || run->counts.bound <= RAW_COUNTER_MAX)
        return function->damage;
    const uint64_t *counters = raw_record(run->layout, function, &run->counts).counters;
    for (size_t i = 0; i < function->counter_count; i++)
        if (counters[i] > RAW_COUNTER_MAX)
            return RAW_HUGE_COUNTER;
    return RAW_SOUND;
}

const char *raw_damage_text(enum raw_damage damage)
{
    static const char *const texts[] = {
        [RAW_SOUND] = "no damage",
        [RAW_NAMELESS] = "the file does not hold its name",
        [RAW_NO_COUNTERS] = "it has no counters",
        [RAW_COUNTERS_OUTSIDE] = "its counters lie outside the counters section",
        [RAW_BITMAP_OUTSIDE] = "its bitmap lies outside the bitmap section",
        [RAW_HUGE_COUNTER] = "a counter is above 2^56, which means that it was overwritten",
    };
    return texts[damage];
}

static struct trace make_trace(struct keyed *entries, size_t count)
{
    /* Threads can enter two functions at the same tick; the hash then decides. */
    struct keyed *by_hash = xmalloc(count * sizeof *by_hash);
    for (size_t i = 0; i < count; i++)
        by_hash[i] = (struct keyed){entries[i].item.number, {entries[i].key}};
    sort_keyed(by_hash, count);
    for (size_t i = 0; i < count; i++)
        entries[i] = (struct keyed){by_hash[i].item.number, {by_hash[i].key}};
    free(by_hash);
    sort_keyed(entries, count);
    struct trace trace = {1, xmalloc(count * sizeof(uint64_t)), count};
    for (size_t i = 0; i < count; i++)
        trace.name_hashes[i] = entries[i].item.number;
    return trace;
}

bool raw_describe(struct raw_reader *reader, struct profile *profile, bool settled_too)
{
    bool has_kind = false;
    profile->flags = reader->runs.at[0].layout->model.flags;
    for (size_t i = 0; i < reader->run_count; i++) {
        const struct raw_layout *layout = reader->runs.at[i].layout;
        if (layout->functions.count) {
            if (has_kind && !flags_compatible(profile->flags, layout->model.flags))
                return fail_context("its parts do not agree");
            profile->flags = (has_kind ? profile->flags : 0) | layout->model.flags;
            has_kind = true;
        }
        profile->raw_versions |= 1U << layout->model.shape.version;
        if (settled_too || !layout->settled) {
            name_set_extend(&profile->binary_ids, &profile->arena, &layout->binary_ids);
            name_set_extend(&profile->vtable_names, &profile->arena, &layout->vtable_names);
        }
    }
    if (reader->entries.count) {
        vec_push(&profile->traces, make_trace(reader->entries.at, reader->entries.count));
        profile->traces_seen = 1;
    }
    return true;
}

void raw_accumulate(const struct raw_run *run, uint64_t weight)
{
    struct raw_layout *layout = run->layout;
    struct raw_counts *sums = &layout->sums;
    if (!sums->counters)
        *sums = place_counts(layout, arena_calloc(&layout->sums_arena, 1, counts_size(layout)));
    sums->bound += run->counts.bound * weight;
    words_add(sums->counters, run->counts.counters, layout->counter_count, weight);
    for (size_t i = 0; i < layout->model.bitmap.size; i++)
        sums->bitmap[i] |= run->counts.bitmap[i];
    for (size_t i = 0; i < layout->site_count; i++)
        if (run->counts.sites[i].count)
            site_add(&sums->sites[i], &run->counts.sites[i], weight, &layout->sums_arena,
                     &layout->saturated);
}
