/* Writing indexed profiles; indexed_read.c has the layout. Every size is worked out first, so the
 * file is written in one pass and may go to a pipe. */
#include "base/bytes.h"
#include "profile/indexed.h"
#include "profile/selection.h"
#include "profile/sites.h"

/* A name in the file's hash table. Links are positions plus 1. */
struct entry {
    uint64_t name_hash;
    uint64_t data_size;
    const struct record **records;
    uint32_t record_count, next;
};

struct plan {
    unsigned version, value_kinds;
    uint64_t flags;
    const struct record **records;
    size_t record_count;
    VEC(struct entry) entries;
    uint32_t *buckets;
    size_t bucket_count;
    uint64_t entries_size; /* with the buckets' own counts */
};

static size_t record_size(const struct plan *plan, const struct record *record)
{
    size_t bitmap = plan->version >= 14   ? 16 + pad8(record->bitmap_size)
                    : plan->version >= 11 ? 8 + 8 * (size_t)record->bitmap_size
                                          : 0;
    return 16 + 8 * (size_t)record->counter_count + bitmap +
           value_block_size(record, plan->value_kinds);
}

/* LLVM writes the records of one name in the order of a small hash table's slots. Doing the same
 * gives the same bytes, unless two of them collide there. */
static int by_slot(const void *a, const void *b, void *mask)
{
    uint64_t hashes[2] = {(*(const struct record *const *)a)->hash,
                          (*(const struct record *const *)b)->hash};
    uint64_t slots[2];
    for (size_t i = 0; i < 2; i++) {
        uint64_t mixed = hashes[i] * 0xbf58476d1ce4e5b9;
        slots[i] = (mixed ^ mixed >> 31) & *(const uint64_t *)mask;
    }
    const uint64_t *keys = slots[0] != slots[1] ? slots : hashes;
    return (keys[0] > keys[1]) - (keys[0] < keys[1]);
}

static void make_entries(struct plan *plan)
{
    vec_reserve(&plan->entries, plan->record_count);
    for (size_t first = 0, count; first < plan->record_count; first += count) {
        const struct record **records = plan->records + first;
        count = same_name_count(records, plan->record_count - first);
        if (count > 1)
            qsort_r(records, count, sizeof *records, by_slot, &(uint64_t){count > 2 ? 63 : 3});
        struct entry entry = {records[0]->name_hash, 0, records, (uint32_t)count, 0};
        for (size_t i = 0; i < count; i++)
            entry.data_size += record_size(plan, records[i]);
        plan->entries_size += 24 + records[0]->name_length + entry.data_size;
        vec_push(&plan->entries, entry);
    }
}

static void link_entry(struct plan *plan, uint32_t link)
{
    struct entry *entry = &plan->entries.at[link - 1];
    uint32_t *head = &plan->buckets[entry->name_hash & (plan->bucket_count - 1)];
    entry->next = *head;
    *head = link;
}

static void rehash(struct plan *plan, size_t bucket_count)
{
    uint32_t *old = plan->buckets;
    size_t old_count = plan->bucket_count;
    plan->buckets = xcalloc(plan->bucket_count = bucket_count, sizeof *old);
    for (size_t i = 0; i < old_count; i++) {
        for (uint32_t link = old[i], next; link; link = next) {
            next = plan->entries.at[link - 1].next;
            link_entry(plan, link);
        }
    }
    free(old);
}

/* Grows the table as LLVM does, since that decides the order within a bucket: the file then has the
 * same bytes as llvm-profdata's, and lists its functions in the same order. */
static void fill_buckets(struct plan *plan)
{
    size_t count = plan->entries.count, wanted = 1;
    rehash(plan, 64);
    for (size_t link = 1; link <= count; link++) {
        if (4 * link >= 3 * plan->bucket_count)
            rehash(plan, 2 * plan->bucket_count);
        link_entry(plan, (uint32_t)link);
    }
    while (count > 2 && wanted <= 4 * count / 3)
        wanted *= 2;
    if (wanted != plan->bucket_count)
        rehash(plan, wanted);
    for (size_t i = 0; i < plan->bucket_count; i++)
        plan->entries_size += plan->buckets[i] ? 2 : 0;
}

static void print_word(struct printer *out, uint64_t word)
{
    out->at = (char *)store64(printer_room(out, 8), word);
}

static void print_record(struct printer *out, const struct plan *plan, const struct record *record)
{
    uint8_t *at = (uint8_t *)printer_room(out, record_size(plan, record));
    at = store64(store64(at, record->hash), record->counter_count);
    if (BYTE_ORDER == LITTLE_ENDIAN)
        at = mempcpy(at, record->counters, 8 * (size_t)record->counter_count);
    for (size_t i = 0; BYTE_ORDER != LITTLE_ENDIAN && i < record->counter_count; i++)
        at = store64(at, record->counters[i]);
    if (plan->version >= 11)
        at = store64(at, record->bitmap_size);
    if (plan->version >= 14) {
        for (size_t i = 0; i < pad8(record->bitmap_size) + 8; i++)
            *at++ = i < record->bitmap_size ? record->bitmap[i] : 0;
    } else if (plan->version >= 11) {
        for (size_t i = 0; i < record->bitmap_size; i++)
            at = store64(at, record->bitmap[i]);
    }
    out->at = (char *)value_block_store(at, record, plan->value_kinds);
}

/* Returns how many bytes it took. */
static uint64_t print_bucket(struct printer *out, const struct plan *plan, uint32_t head)
{
    uint16_t count = 0;
    uint64_t size = 2;
    for (uint32_t link = head; link; link = plan->entries.at[link - 1].next)
        count++;
    out->at = (char *)store16(printer_room(out, 2), count);
    for (uint32_t link = head; link; link = plan->entries.at[link - 1].next) {
        const struct entry *entry = &plan->entries.at[link - 1];
        const struct record *first = entry->records[0];
        print_word(out, entry->name_hash);
        print_word(out, first->name_length);
        print_word(out, entry->data_size);
        print_bytes(out, first->name, first->name_length);
        for (size_t i = 0; i < entry->record_count; i++)
            print_record(out, plan, entry->records[i]);
        size += 24 + first->name_length + entry->data_size;
    }
    return size;
}

static void print_table(struct printer *out, const struct plan *plan, uint64_t offset)
{
    uint64_t *offsets = xcalloc(plan->bucket_count, sizeof *offsets);
    for (size_t i = 0; i < plan->bucket_count; i++) {
        if (plan->buckets[i]) {
            offsets[i] = offset;
            offset += print_bucket(out, plan, plan->buckets[i]);
        }
    }
    print_bytes(out, "\0\0\0\0\0\0\0", -offset & 7);
    print_word(out, plan->bucket_count);
    print_word(out, plan->entries.count);
    for (size_t i = 0; i < plan->bucket_count; i++)
        print_word(out, offsets[i]);
    free(offsets);
}

static void add_summary(struct buffer *bytes, const struct plan *plan, bool context_sensitive)
{
    /* Front-end hashes use the bit that marks a context-sensitive record. LLVM leaves such
     * functions out of the summary all the same, and a compiler's decisions follow from that. */
    const struct record **records = xmalloc(plan->record_count * sizeof *records);
    size_t count = 0;
    for (size_t i = 0; i < plan->record_count; i++)
        if (record_is_context_sensitive(plan->records[i]) == context_sensitive)
            records[count++] = plan->records[i];
    struct summary_cutoff cutoffs[SUMMARY_CUTOFFS];
    summary_default_cutoffs(cutoffs);
    struct summary summary = summarize(records, count, cutoffs, SUMMARY_CUTOFFS);
    free(records);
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

static void print_file(struct printer *out, const struct plan *plan, const struct profile *profile,
                       bool vtable_names)
{
    enum { TABLE = 4, IDS = 6, TRACES, VTABLES, MOST_WORDS };
    unsigned version = plan->version;
    size_t words = 5 + (version >= 8) + (version >= 9) + (version >= 10) + (version >= 12);
    uint64_t header[MOST_WORDS] = {INDEXED_MAGIC, plan->flags | version};
    struct buffer summaries = {0}, tail = {0};
    add_summary(&summaries, plan, false);
    if (plan->flags & PROFILE_CONTEXT_SENSITIVE)
        add_summary(&summaries, plan, true);
    uint64_t entries_offset = 8 * words + summaries.size;
    header[TABLE] = pad8(entries_offset + plan->entries_size);
    uint64_t tail_offset = header[IDS] = header[TABLE] + 16 + 8 * plan->bucket_count;
    if (version >= 9)
        add_binary_ids(&tail, &profile->binary_ids);
    header[VTABLES] = tail_offset + tail.size;
    if (version >= 12)
        add_vtable_names(&tail, vtable_names ? &profile->vtable_names : &(struct name_set){0});
    if (plan->flags & PROFILE_TEMPORAL) {
        header[TRACES] = tail_offset + tail.size;
        add_traces(&tail, profile);
    }
    for (size_t i = 0; i < words; i++)
        print_word(out, header[i]);
    print_bytes(out, summaries.bytes, summaries.size);
    print_table(out, plan, entries_offset);
    print_bytes(out, tail.bytes, tail.size);
    buffer_free(&summaries);
    buffer_free(&tail);
}

bool profile_write(const struct profile *profile, const char *path,
                   const struct write_options *options)
{
    unsigned version =
        options->version ? options->version : indexed_version_for_inputs(profile, NULL);
    struct plan plan = {
        .version = version,
        .value_kinds = version >= 12 ? VALUE_KINDS : VALUE_VTABLE,
        .flags =
            profile->flags & ~PROFILE_DEBUG_CORRELATED & ~(version >= 10 ? 0 : PROFILE_TEMPORAL),
    };
    if (version < 12 && plan.flags & PROFILE_LOOP_ENTRIES)
        return fail("cannot write '%s': indexed version %u predates counting loop entries", path,
                    version);
    struct printer out;
    if (!printer_open(&out, path))
        return false;
    plan.records = select_records(profile, options, &plan.record_count);
    make_entries(&plan);
    fill_buckets(&plan);
    print_file(&out, &plan, profile, options->vtable_names);
    free(plan.records);
    free(plan.buckets);
    vec_free(&plan.entries);
    return printer_close(&out, options->durability);
}
