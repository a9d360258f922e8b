/* Writing indexed profiles; indexed_read.c has the layout. Every size is worked out first, so the
 * file is written in one pass and may go to a pipe. */
#include "base/bytes.h"
#include "base/system/threads.h"
#include "profile/format/buckets.h"
#include "profile/format/indexed.h"
#include "profile/format/selection.h"
#include "profile/sites.h"

struct file_layout {
    unsigned version, value_kinds;
    uint64_t flags;
    const struct indexed_summary *given_summaries;
    const struct record **records; /* as the profile holds them, the fast way to visit them */
    const struct record **listed;  /* as the file lists them */
    size_t count;
    struct buckets buckets;
    struct buffer summaries;
    uint64_t records_size;
};

enum { ENTRY_HEADER = 24, WORTH_A_THREAD = 4096 };

static size_t record_size(const struct file_layout *layout, const struct record *record)
{
    size_t bitmap = layout->version >= 14   ? 16 + pad8(record->bitmap_size)
                    : layout->version >= 11 ? 8 + 8 * (size_t)record->bitmap_size
                                            : 0;
    return 16 + 8 * (size_t)record->counter_count + bitmap +
           value_block_size(record, layout->value_kinds);
}

static uint8_t *store_record(uint8_t *at, const struct file_layout *layout,
                             const struct record *record)
{
    at = store64(store64(at, record->hash), record->counter_count);
    if (BYTE_ORDER == LITTLE_ENDIAN)
        at = mempcpy(at, record->counters, 8 * (size_t)record->counter_count);
    for (size_t i = 0; BYTE_ORDER != LITTLE_ENDIAN && i < record->counter_count; i++)
        at = store64(at, record->counters[i]);
    if (layout->version >= 11)
        at = store64(at, record->bitmap_size);
    if (layout->version >= 14) {
        for (size_t i = 0; i < pad8(record->bitmap_size) + 8; i++)
            *at++ = i < record->bitmap_size ? record->bitmap[i] : 0;
    } else if (layout->version >= 11) {
        for (size_t i = 0; i < record->bitmap_size; i++)
            at = store64(at, record->bitmap[i]);
    }
    return value_block_store(at, record, layout->value_kinds);
}

/* Prints the name of `listed[*at]` with all its records, moves past them, and returns their size.
 */
static uint64_t print_entry(struct printer *out, const struct file_layout *layout, size_t *at)
{
    const struct record *first = layout->listed[*at];
    uint64_t size = 0;
    size_t end = *at;
    for (; end < layout->count && records_share_name(layout->listed[end], first); end++)
        size += record_size(layout, layout->listed[end]);
    uint8_t *bytes = (uint8_t *)printer_room(out, ENTRY_HEADER + first->name_length + size);
    bytes = store64(store64(store64(bytes, first->name_hash), first->name_length), size);
    bytes = mempcpy(bytes, first->name, first->name_length);
    for (; *at < end; ++*at) {
        records_prefetch(layout->listed, *at, layout->count);
        bytes = store_record(bytes, layout, layout->listed[*at]);
    }
    out->at = (char *)bytes;
    return ENTRY_HEADER + first->name_length + size;
}

static void print_table(struct printer *out, const struct file_layout *layout, uint64_t offset)
{
    const struct record **listed = layout->listed;
    uint64_t *offsets = xcalloc(layout->buckets.count, sizeof *offsets),
             mask = layout->buckets.count - 1;
    for (size_t at = 0; at < layout->count;) {
        uint64_t bucket = listed[at]->name_hash & mask;
        uint16_t names = 1;
        for (size_t i = at + 1; i < layout->count && (listed[i]->name_hash & mask) == bucket; i++)
            names += !records_share_name(listed[i], listed[i - 1]);
        out->at = (char *)store16(printer_room(out, 2), names);
        offsets[bucket] = offset;
        for (offset += 2; names--;)
            offset += print_entry(out, layout, &at);
    }
    print_bytes(out, "\0\0\0\0\0\0\0", -offset & 7);
    print_u64(out, layout->buckets.count);
    print_u64(out, layout->buckets.name_count);
    for (size_t i = 0; i < layout->buckets.count; i++)
        print_u64(out, offsets[i]);
    free(offsets);
}

struct indexed_summary indexed_summarize(const struct record *const *records, size_t count,
                                         bool context_sensitive)
{
    /* Front-end hashes use the bit that marks a context-sensitive record. LLVM leaves such
     * functions out of the summary all the same, and a compiler's decisions follow from that. */
    const struct record **chosen = xmalloc(count * sizeof *chosen);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (record_is_context_sensitive(records[i]) == context_sensitive)
            chosen[kept++] = records[i];
    struct indexed_summary summary;
    summary_default_cutoffs(summary.cutoffs);
    summary.totals = summarize(chosen, kept, summary.cutoffs, SUMMARY_CUTOFFS);
    free(chosen);
    return summary;
}

static void add_summary(struct buffer *bytes, const struct file_layout *layout,
                        bool context_sensitive)
{
    struct indexed_summary whole =
        layout->given_summaries
            ? layout->given_summaries[context_sensitive]
            : indexed_summarize(layout->records, layout->count, context_sensitive);
    const struct summary summary = whole.totals;
    const struct summary_cutoff *cutoffs = whole.cutoffs;
    const uint64_t words[] = {6,
                              SUMMARY_CUTOFFS,
                              summary.functions,
                              summary.blocks,
                              summary.max_first,
                              summary.max_count,
                              summary.max_internal,
                              summary.total};
    for (size_t i = 0; i < COUNT(words); i++)
        buffer_add_u64(bytes, words[i]);
    for (size_t i = 0; i < SUMMARY_CUTOFFS; i++) {
        buffer_add_u64(bytes, cutoffs[i].cutoff);
        buffer_add_u64(bytes, cutoffs[i].least_count);
        buffer_add_u64(bytes, cutoffs[i].blocks);
    }
}

/* Two halves of the work, which two threads can share. */
static void prepare(void *context, size_t half, unsigned worker)
{
    (void)worker;
    struct file_layout *layout = context;
    if (half == 0) {
        size_t size = layout->count * sizeof *layout->listed;
        layout->listed = memcpy(xmalloc(size), layout->records, size);
        layout->buckets = arrange_in_buckets(layout->listed, layout->count);
        return;
    }
    add_summary(&layout->summaries, layout, false);
    if (layout->flags & PROFILE_CONTEXT_SENSITIVE)
        add_summary(&layout->summaries, layout, true);
    for (size_t i = 0; i < layout->count; i++)
        layout->records_size += record_size(layout, layout->records[i]);
}

static void add_sized(struct buffer *bytes, const void *content, size_t size)
{
    buffer_add_u64(bytes, size);
    buffer_add(bytes, content, size);
    buffer_add(bytes, "\0\0\0\0\0\0\0", -size & 7);
}

static void add_binary_ids(struct buffer *bytes, const struct name_set *set)
{
    struct name *ids = name_set_sorted(set);
    struct buffer section = {0};
    for (size_t i = 0; i < set->names.count; i++)
        add_sized(&section, ids[i].text, ids[i].length);
    add_sized(bytes, section.bytes, section.size);
    buffer_free(&section);
    free(ids);
}

static void add_vtable_names(struct buffer *bytes, const struct name_set *set)
{
    struct name *names = name_set_sorted(set);
    struct buffer section = {0};
    names_pack(&section, names, set->names.count);
    add_sized(bytes, section.bytes, section.size);
    buffer_free(&section);
    free(names);
}

static void add_traces(struct buffer *bytes, const struct profile *profile)
{
    buffer_add_u64(bytes, profile->traces.count);
    buffer_add_u64(bytes, profile->traces_seen);
    for (size_t i = 0; i < profile->traces.count; i++) {
        const struct trace *trace = &profile->traces.at[i];
        buffer_add_u64(bytes, trace->weight);
        buffer_add_u64(bytes, trace->count);
        for (size_t j = 0; j < trace->count; j++)
            buffer_add_u64(bytes, trace->name_hashes[j]);
    }
}

static void print_file(struct printer *out, const struct file_layout *layout,
                       const struct profile *profile, bool vtable_names)
{
    enum { TABLE = 4, IDS = 6, TRACES, VTABLES, MOST_WORDS };
    unsigned version = layout->version;
    size_t words = 5 + (version >= 8) + (version >= 9) + (version >= 10) + (version >= 12);
    uint64_t header[MOST_WORDS] = {INDEXED_MAGIC, layout->flags | version};
    struct buffer tail = {0};
    uint64_t entries_offset = 8 * words + layout->summaries.size;
    header[TABLE] = pad8(entries_offset + layout->records_size + layout->buckets.names_size +
                         ENTRY_HEADER * layout->buckets.name_count + 2 * layout->buckets.used);
    uint64_t tail_offset = header[IDS] = header[TABLE] + 16 + 8 * layout->buckets.count;
    if (version >= 9)
        add_binary_ids(&tail, &profile->binary_ids);
    header[VTABLES] = tail_offset + tail.size;
    if (version >= 12)
        add_vtable_names(&tail, vtable_names ? &profile->vtable_names : &(struct name_set){0});
    if (layout->flags & PROFILE_TEMPORAL) {
        header[TRACES] = tail_offset + tail.size;
        add_traces(&tail, profile);
    }
    for (size_t i = 0; i < words; i++)
        print_u64(out, header[i]);
    print_bytes(out, layout->summaries.bytes, layout->summaries.size);
    print_table(out, layout, entries_offset);
    print_bytes(out, tail.bytes, tail.size);
    buffer_free(&tail);
}

bool profile_write(const struct profile *profile, const char *path,
                   const struct write_options *options)
{
    unsigned version =
        options->version ? options->version : indexed_version_for_inputs(profile, NULL);
    struct file_layout layout = {
        .version = version,
        .given_summaries = options->summaries,
        .value_kinds = version >= 12 ? VALUE_KINDS : VALUE_VTABLE,
        .flags =
            profile->flags & ~PROFILE_DEBUG_CORRELATED & ~(version >= 10 ? 0 : PROFILE_TEMPORAL),
    };
    if (version < 12 && layout.flags & PROFILE_LOOP_ENTRIES)
        return fail("cannot write '%s': indexed version %u predates counting loop entries", path,
                    version);
    struct printer out;
    if (!printer_open(&out, path))
        return false;
    layout.records = select_records(profile, options, &layout.count);
    parallel_for(2, layout.count >= WORTH_A_THREAD ? processor_count() : 1, prepare, &layout);
    print_file(&out, &layout, profile, options->vtable_names);
    free(layout.records);
    free(layout.listed);
    buffer_free(&layout.summaries);
    return printer_close(&out, options->durability);
}
