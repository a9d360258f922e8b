/* Writing text profiles, with llvm-profdata's comments. text_read.c has the layout. */
#include "profile/format/selection.h"
#include "profile/format/text.h"

static void print_site(struct printer *out, struct site site, enum value_kind kind,
                       const struct table *symbols, bool ranked)
{
    struct value ordered[SITE_MAX_VALUES];
    if (ranked)
        site = (struct site){ordered, (uint32_t)site_ranked(&site, ordered), 0};
    print_line(out, "", site.count);
    for (size_t i = 0; i < site.count; i++) {
        if (kind == VALUE_MEMORY_SIZE) {
            print_number(out, site.values[i].value);
        } else {
            const char *name = symbol_find(symbols, site.values[i].value);
            print_text(out, name ? name : TEXT_UNKNOWN_SYMBOL);
        }
        print_line(out, ":", site.values[i].count);
    }
}

static void print_sites(struct printer *out, const struct record *record,
                        const struct table *symbols, bool ranked)
{
    static const char *const headings[VALUE_KINDS] = {
        "# ValueKind = IPVK_IndirectCallTarget:\n0\n# NumValueSites:\n",
        "# ValueKind = IPVK_MemOPSize:\n1\n# NumValueSites:\n",
        "# ValueKind = IPVK_VTableTarget:\n2\n# NumValueSites:\n",
    };
    const uint32_t *counts = record->site_counts;
    print_line(out, "# Num Value Kinds:\n", !!counts[0] + !!counts[1] + !!counts[2]);
    for (enum value_kind kind = 0; kind < VALUE_KINDS; kind++) {
        if (counts[kind])
            print_line(out, headings[kind], counts[kind]);
        for (size_t i = 0; i < counts[kind]; i++)
            print_site(out, record_sites(record, kind)[i], kind, symbols, ranked);
    }
}

void text_print_record(struct printer *out, const struct record *record,
                       const struct table *symbols, bool ranked)
{
    print_bytes(out, record->name, record->name_length);
    print_line(out, "\n# Func Hash:\n", record->hash);
    print_line(out, "# Num Counters:\n", record->counter_count);
    print_text(out, "# Counter Values:\n");
    for (size_t i = 0; i < record->counter_count; i++)
        print_line(out, "", record->counters[i]);
    if (record->bitmap_size) {
        print_line(out, "# Num Bitmap Bytes:\n$", record->bitmap_size);
        print_text(out, "# Bitmap Byte Values:\n");
        for (size_t i = 0; i < record->bitmap_size; i++) {
            print_text(out, "0x");
            print_hex(out, record->bitmap[i], record->bitmap[i] < 16 ? 1 : 2);
            print_char(out, '\n');
        }
        print_char(out, '\n');
    }
    if (record_site_total(record))
        print_sites(out, record, symbols, ranked);
    print_char(out, '\n');
}

static void print_directives(struct printer *out, uint64_t flags)
{
    if (flags & PROFILE_CONTEXT_SENSITIVE)
        print_text(out, "# CSIR level Instrumentation Flag\n:csir\n");
    else if (flags & PROFILE_IR)
        print_text(out, "# IR level Instrumentation Flag\n:ir\n");
    if (flags & PROFILE_ENTRY_FIRST)
        print_text(out, "# Always instrument the function entry block\n:entry_first\n");
    if (flags & PROFILE_LOOP_ENTRIES)
        print_text(out, "# Always instrument the loop entry blocks\n:instrument_loop_entries\n");
    if (flags & PROFILE_BYTE_COVERAGE)
        print_text(out, "# Instrument block coverage\n:single_byte_coverage\n");
}

static void print_traces(struct printer *out, const struct profile *profile,
                         const struct table *symbols)
{
    print_line(out, ":temporal_prof_traces\n# Num Temporal Profile Traces:\n",
               profile->traces.count);
    print_line(out, "# Temporal Profile Trace Stream Size:\n", profile->traces_seen);
    for (size_t i = 0; i < profile->traces.count; i++) {
        const struct trace *trace = &profile->traces.at[i];
        print_line(out, "# Weight:\n", trace->weight);
        for (size_t j = 0; j < trace->count; j++) {
            const char *name = symbol_find(symbols, trace->name_hashes[j]);
            print_text(out, name ? name : "");
            print_char(out, ',');
        }
        print_char(out, '\n');
    }
    print_char(out, '\n');
}

/* Only what the output itself holds is named, as in an indexed file. */
static struct table written_symbols(const struct profile *profile, const struct record **records,
                                    size_t count, bool vtable_names)
{
    struct profile vtables = {0};
    if (vtable_names)
        vtables.vtable_names = profile->vtable_names;
    struct table symbols = profile_symbols(&vtables);
    table_reserve(&symbols, symbols.count + count);
    for (size_t i = 0; i < count; i++)
        table_put(&symbols, records[i]->name_hash)->pointer = records[i]->name;
    return symbols;
}

bool profile_write_text(const struct profile *profile, const char *path,
                        const struct write_options *options)
{
    struct printer out;
    if (!printer_open(&out, path))
        return false;
    size_t count;
    const struct record **records = select_records(profile, options, &count);
    struct table symbols = written_symbols(profile, records, count, options->vtable_names);
    sort_records(records, count);
    print_directives(&out, profile->flags);
    if (profile->flags & PROFILE_TEMPORAL)
        print_traces(&out, profile, &symbols);
    for (size_t i = 0; i < count; i++) {
        records_prefetch(records, i, count);
        text_print_record(&out, records[i], &symbols, true);
    }
    table_free(&symbols);
    free(records);
    return printer_close(&out, options->durability);
}
