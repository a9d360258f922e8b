/* Reading indexed profiles, versions 1 to 14. All words are little-endian, and unaligned.
 *
 *     header    magic, version, 0, hash type, then offsets: table; MemProf (from 8); binary
 *               ids (9); traces (10); vtable names (12)
 *     summary   from 4; two if context-sensitive
 *     buckets   u16 entries, each {name hash, name size, data size, name, data}
 *       data    for each hash: the hash, n (from 2), n counters, bitmap (11), value block (3)
 *     table     buckets, names, each bucket's offset or 0
 */
#include "profile/format/indexed.h"
#include "profile/format/load.h"
#include "profile/format/raw_part.h"
#include "profile/sites.h"
#include "profile/vector.h"
#include "profile/write.h"

#include <inttypes.h>

struct indexed {
    struct input input;
    uint64_t flags;
    unsigned version;
    struct indexed_summary summaries[INDEXED_PASSES];
    uint64_t entries_offset, table_offset, bucket_count, name_count;
    uint64_t ids_offset, traces_offset, vtables_offset;
};

/* Overrun if `offset` is outside the file. */
static struct cursor cursor_at(const struct indexed *file, uint64_t offset)
{
    struct cursor in = {file->input.bytes, file->input.bytes + file->input.size, false};
    cursor_take(&in, offset, 1);
    return in;
}

static void read_summary(struct cursor *in, struct indexed_summary *summary)
{
    uint64_t field_count = cursor_u64(in), cutoff_count = cursor_u64(in);
    const uint8_t *fields = cursor_take(in, field_count, 8);
    const uint8_t *cutoffs = cursor_take(in, cutoff_count, 24);
    if (in->overrun || field_count < 6)
        return;
    summary->totals =
        (struct summary){load64(fields),      load64(fields + 8),  load64(fields + 16),
                         load64(fields + 24), load64(fields + 32), load64(fields + 40)};
    for (size_t i = 0; i < cutoff_count && i < SUMMARY_CUTOFFS; i++, cutoffs += 24)
        summary->cutoffs[i] =
            (struct summary_cutoff){load64(cutoffs), load64(cutoffs + 8), load64(cutoffs + 16)};
}

static bool read_table(struct indexed *file)
{
    struct cursor in = cursor_at(file, file->table_offset);
    file->bucket_count = cursor_u64(&in);
    file->name_count = cursor_u64(&in);
    cursor_take(&in, file->bucket_count, 8);
    if (in.overrun)
        return fail("the table at byte %" PRIu64 " runs past the end; file has %zu",
                    file->table_offset, file->input.size);
    if (file->table_offset < file->entries_offset || !file->bucket_count ||
        (file->bucket_count & (file->bucket_count - 1)) ||
        file->name_count > (file->table_offset - file->entries_offset) / 32)
        return fail("the table at byte %" PRIu64 " is damaged: %" PRIu64 " buckets, %" PRIu64
                    " names",
                    file->table_offset, file->bucket_count, file->name_count);
    return true;
}

static bool read_header(struct indexed *file)
{
    struct cursor in = cursor_at(file, 8);
    uint64_t word = cursor_u64(&in);
    unsigned version = file->version = (uint32_t)word;
    file->flags = word - version;
    if (!in.overrun && (version < 1 || version > INDEXED_NEWEST))
        return fail("indexed version %u is not supported; temper reads 1 to %d", version,
                    INDEXED_NEWEST);
    cursor_u64(&in);
    uint64_t hash_type = cursor_u64(&in);
    file->table_offset = cursor_u64(&in);
    cursor_take(&in, version >= 8, 8);
    file->ids_offset = version >= 9 ? cursor_u64(&in) : 0;
    file->traces_offset = version >= 10 ? cursor_u64(&in) : 0;
    file->vtables_offset = version >= 12 ? cursor_u64(&in) : 0;
    if (version >= 4)
        read_summary(&in, &file->summaries[0]);
    if (version >= 4 && file->flags & PROFILE_CONTEXT_SENSITIVE)
        read_summary(&in, &file->summaries[1]);
    if (in.overrun)
        return fail("the header and summary run past the end; file has %zu bytes",
                    file->input.size);
    if (hash_type)
        return fail("name hashes of type %" PRIu64 " are not supported", hash_type);
    file->entries_offset = (uint64_t)(in.at - file->input.bytes);
    return flags_supported(file->flags) && read_table(file);
}

static bool read_bitmap(struct record *record, struct cursor *in, unsigned version,
                        struct arena *arena)
{
    uint64_t size = cursor_u64(in);
    size_t stride = version >= 14 ? 1 : 8;
    const uint8_t *bytes = cursor_take(in, size, stride);
    if (version >= 14) {
        cursor_take(in, -size & 7, 1);
        if (cursor_u64(in))
            return fail("uniformity bits of GPU code are not supported");
    }
    if (!size || in->overrun)
        return true;
    if (size > INT32_MAX)
        return fail("its bitmap is too large");
    record->bitmap = arena_alloc(arena, size);
    record->bitmap_size = (uint32_t)size;
    for (size_t i = 0; i < size; i++)
        record->bitmap[i] = bytes[i * stride];
    return true;
}

static bool read_sites(struct record *record, struct cursor *in, struct arena *arena)
{
    const uint8_t *start = in->at;
    uint32_t size = cursor_u32(in), kinds = cursor_u32(in);
    if (in->overrun || (size == VALUE_BLOCK_EMPTY && !kinds))
        return true;
    if (size < VALUE_BLOCK_EMPTY || size % 8 || !cursor_take(in, size - VALUE_BLOCK_EMPTY, 1))
        return fail("its value profile has the impossible size %u", size);
    struct value_block block;
    if (!value_block_parse(&block, memcpy(arena_alloc(arena, size), start, size), size, false))
        return false;
    memcpy(record->site_counts, block.site_counts, sizeof block.site_counts);
    size_t total = record_site_total(record);
    record->sites = total ? arena_alloc(arena, total * sizeof *record->sites) : NULL;
    value_block_sites(&block, record->sites);
    return true;
}

static bool read_record(struct record *record, struct cursor *in, unsigned version,
                        struct arena *arena)
{
    record->hash = cursor_u64(in);
    uint64_t count = version >= 2 ? cursor_u64(in) : cursor_left(in) / 8;
    const uint8_t *counters = cursor_take(in, count, 8);
    if (!counters || !count || count > UINT32_MAX)
        return fail("it cannot have %" PRIu64 " counters", count);
    record->counter_count = (uint32_t)count;
    record->counters = arena_alloc(arena, 8 * count);
    if (BYTE_ORDER == LITTLE_ENDIAN)
        memcpy(record->counters, counters, 8 * count);
    else
        words_load(record->counters, counters, count, false);
    return (version < 11 || read_bitmap(record, in, version, arena)) &&
           (version < 3 || read_sites(record, in, arena)) &&
           (!in->overrun || fail("its data runs past the stated size"));
}

/* One name, and the data of all its records. */
struct entry {
    uint64_t name_hash;
    struct span name, data;
};

static bool next_entry(const struct indexed *file, struct cursor *in, struct entry *entry)
{
    const uint8_t *start = in->at;
    entry->name_hash = cursor_u64(in);
    uint64_t name_size = cursor_u64(in), data_size = cursor_u64(in);
    entry->name = (struct span){cursor_take(in, name_size, 1), name_size};
    entry->data = (struct span){cursor_take(in, data_size, 1), data_size};
    return (!in->overrun && name_size && name_size <= UINT32_MAX && data_size) ||
           fail("the function at byte %td has impossible sizes", start - file->input.bytes);
}

static bool append_entry(struct profile *profile, const struct entry *entry, unsigned version)
{
    const char *name = arena_copy(&profile->arena, entry->name.bytes, entry->name.size);
    struct cursor in = {entry->data.bytes, entry->data.bytes + entry->data.size, false};
    while (cursor_left(&in)) {
        vec_reserve(&profile->records, profile->records.count + 1);
        struct record *record = &profile->records.at[profile->records.count];
        *record = (struct record){
            .name = name, .name_length = (uint32_t)entry->name.size, .name_hash = entry->name_hash};
        if (!read_record(record, &in, version, &profile->arena))
            return fail_context("function '%.200s'", name);
        profile->records.count++;
    }
    return true;
}

static size_t bucket_size(struct cursor *in)
{
    const uint8_t *bytes = cursor_take(in, 1, 2);
    return bytes ? load16(bytes) : 0;
}

static bool read_entries(struct profile *profile, const struct indexed *file)
{
    struct cursor in = cursor_at(file, file->entries_offset);
    in.end = file->input.bytes + file->table_offset;
    vec_reserve(&profile->records, file->name_count);
    for (size_t i = 0, in_bucket = 0, released = 0; i < file->name_count; i++, in_bucket--) {
        struct entry entry;
        if (!in_bucket && !(in_bucket = bucket_size(&in)))
            return fail("the table lists %" PRIu64 " names, but only %zu are there",
                        file->name_count, i);
        if (!next_entry(file, &in, &entry) || !append_entry(profile, &entry, file->version))
            return false;
        release_behind(&file->input, in.at, &released);
    }
    return cursor_left(&in) < 8 ||
           fail("the table lists %" PRIu64 " names, but there are more", file->name_count);
}

bool indexed_check_names(const struct profile *profile)
{
    uint64_t *hashes = hash_record_names(profile);
    size_t i = 0;
    while (i < profile->records.count && hashes[i] == profile->records.at[i].name_hash)
        i++;
    free(hashes);
    return i == profile->records.count ||
           fail("the name '%.200s' does not match its stored hash", profile->records.at[i].name);
}

/* A size and that many bytes; empty if `offset` is 0. */
static bool read_section(const struct indexed *file, uint64_t offset, const char *what,
                         struct span *section)
{
    struct cursor in = cursor_at(file, offset);
    section->size = offset ? cursor_u64(&in) : 0;
    section->bytes = cursor_take(&in, section->size, 1);
    return !in.overrun || fail("the %s at byte %" PRIu64 " run past the end; file has %zu", what,
                               offset, file->input.size);
}

static bool read_traces(struct profile *profile, const struct indexed *file)
{
    if (!(file->flags & PROFILE_TEMPORAL) || !file->traces_offset)
        return true;
    struct cursor in = cursor_at(file, file->traces_offset);
    uint64_t count = cursor_u64(&in);
    profile->traces_seen = cursor_u64(&in);
    while (count--) {
        uint64_t weight = cursor_u64(&in), length = cursor_u64(&in);
        const uint8_t *hashes = cursor_take(&in, length, 8);
        if (in.overrun)
            break;
        struct trace trace = {weight, xmalloc(8 * length), length};
        words_load(trace.name_hashes, hashes, length, false);
        vec_push(&profile->traces, trace);
    }
    return !in.overrun ||
           fail("the temporal traces run past the end; file has %zu bytes", file->input.size);
}

static bool load(struct profile *profile, struct indexed *file)
{
    struct span ids, vtables;
    if (!read_header(file))
        return false;
    profile->flags = file->flags;
    profile->indexed_versions = 1U << file->version;
    if (!read_section(file, file->ids_offset, "binary ids", &ids) ||
        !read_section(file, file->vtables_offset, "vtable names", &vtables))
        return false;
    if (!binary_ids_read(&profile->binary_ids, &profile->arena, ids, false) ||
        !name_set_unpack(&profile->vtable_names, &profile->arena, vtables.bytes, vtables.size))
        return false;
    return read_traces(profile, file) && read_entries(profile, file);
}

bool indexed_load(struct profile *profile, const struct input *input)
{
    return load(profile, &(struct indexed){.input = *input});
}

static bool load_checked(struct profile *profile, struct indexed *file)
{
    if (profile_format_of(&file->input) != FORMAT_INDEXED)
        return fail("it is not an indexed profile");
    if (!load(profile, file) || !indexed_check_names(profile))
        return false;
    return profile_index(profile) || fail("it lists a function twice");
}

bool indexed_read(struct profile *profile, struct indexed_summary summaries[INDEXED_PASSES],
                  const char *path)
{
    struct indexed file = {0};
    if (!input_open(&file.input, path))
        return false;
    bool ok = load_checked(profile, &file);
    ok = (input_intact(&file.input) && ok) || fail_context("cannot read '%s'", path);
    memcpy(summaries, file.summaries, sizeof file.summaries);
    input_close(&file.input);
    return ok;
}
