/* `show --json`: one object, with a line for each function. Hashes are strings, since many readers
 * of JSON round integers above 2^53. */
#include "profile/commands/listing.h"

#include <inttypes.h>

static void print_string(struct printer *out, const char *before, const char *text)
{
    print_text(out, before);
    if (text)
        print_json_string(out, text, strlen(text));
    else
        print_text(out, "null");
}

static void print_field(struct printer *out, const char *before, uint64_t number)
{
    print_text(out, before);
    print_number(out, number);
}

static const char *comma(size_t position)
{
    return position ? ", " : "";
}

static void print_sites(struct listing *listing, const struct record *record, enum value_kind kind)
{
    static const char *const keys[VALUE_KINDS] = {"call_targets", "memory_sizes", "vtables"};
    struct printer *out = &listing->out;
    print_format(out, ", \"%s\": [", keys[kind]);
    for (size_t i = 0; i < record->site_counts[kind]; i++) {
        const struct site *site = record_sites(record, kind) + i;
        print_text(out, i ? ", [" : "[");
        for (size_t j = 0; j < site->count; j++) {
            print_text(out, comma(j));
            if (kind == VALUE_MEMORY_SIZE)
                print_field(out, "{\"size\": ", site->values[j].value);
            else
                print_string(out, "{\"name\": ", listing_symbol(listing, site->values[j].value));
            print_field(out, ", \"count\": ", site->values[j].count);
            print_char(out, '}');
        }
        print_char(out, ']');
    }
    print_char(out, ']');
}

static void print_counts(struct printer *out, const struct record *record)
{
    print_text(out, ", \"counts\": [");
    for (size_t i = 0; i < record->counter_count; i++)
        print_field(out, comma(i), record->counters[i]);
    for (size_t i = 0; i < record->bitmap_size; i++)
        print_field(out, i ? ", " : "], \"bitmap\": [", record->bitmap[i]);
    print_char(out, ']');
}

static void print_function(struct listing *listing, const struct record *record)
{
    struct printer *out = &listing->out;
    print_string(out, "    {\"name\": ", listing_name(listing, record->name));
    print_text(out, ", \"hash\": \"0x");
    print_hex(out, record->hash, 16);
    print_field(out, "\", \"counters\": ", record->counter_count);
    if (record_is_pseudo(record)) {
        print_string(out,
                     ", \"pseudo\": ", record->counters[0] == COUNT_PSEUDO_HOT ? "hot" : "warm");
    } else {
        print_field(out, ", \"max_count\": ", record_hottest(record));
        print_field(out, ", \"total_count\": ", record_total(record));
        if (listing->options->counts)
            print_counts(out, record);
    }
    for (enum value_kind kind = 0; kind < VALUE_KINDS; kind++)
        if (listing->options->values[kind])
            print_sites(listing, record, kind);
    print_char(out, '}');
}

static void print_header(struct listing *listing)
{
    static const struct {
        uint64_t flag;
        const char *name;
    } flags[] = {
        {PROFILE_CONTEXT_SENSITIVE, "context-sensitive"},
        {PROFILE_ENTRY_FIRST, "entry-first"},
        {PROFILE_LOOP_ENTRIES, "loop-entries"},
        {PROFILE_BYTE_COVERAGE, "byte-coverage"},
        {PROFILE_ENTRY_ONLY, "entry-only"},
        {PROFILE_TEMPORAL, "temporal"},
    };
    struct printer *out = &listing->out;
    const struct profile *profile = &listing->profile;
    print_string(out, "{\n  \"schema\": 1,\n  \"format\": ",
                 profile->raw_versions       ? "raw"
                 : profile->indexed_versions ? "indexed"
                                             : "text");
    print_field(out, ",\n  \"version\": ", listing_version(listing));
    print_string(out, ",\n  \"level\": ", profile->flags & PROFILE_IR ? "ir" : "front-end");
    print_text(out, ",\n  \"flags\": [");
    for (size_t i = 0, printed = 0; i < COUNT(flags); i++)
        if (profile->flags & flags[i].flag)
            print_string(out, comma(printed++), flags[i].name);
    print_text(out, "],\n  \"binary_ids\": [");
    for (size_t i = 0; i < profile->binary_ids.names.count; i++) {
        struct name id = profile->binary_ids.names.at[i];
        print_string(out, comma(i), text_hex(id.text, id.length));
    }
    print_char(out, ']');
}

static void print_summary(struct listing *listing)
{
    struct printer *out = &listing->out;
    const struct summary *summary = &listing->summary;
    print_field(out, ",\n  \"summary\": {\"functions\": ", summary->functions);
    print_field(out, ", \"blocks\": ", summary->blocks);
    print_field(out, ", \"max_function_count\": ", summary->max_first);
    print_field(out, ", \"max_internal_count\": ", summary->max_internal);
    print_field(out, ", \"total_count\": ", summary->total);
    if (listing->options->value_cutoff)
        print_field(out, ", \"functions_below_cutoff\": ", listing->below_count);
    if (listing->options->hot_functions)
        print_field(out, ", \"hot_threshold\": ", listing->hot_threshold);
    print_char(out, '}');
    if (!listing->options->detailed_summary)
        return;
    print_text(out, ",\n  \"cutoffs\": [");
    for (size_t i = 0; i < listing->cutoff_count; i++)
        print_format(out,
                     "%s\n    {\"per_million\": %" PRIu64 ", \"min_count\": %" PRIu64
                     ", \"blocks\": %" PRIu64 "}",
                     i ? "," : "", listing->cutoffs[i].cutoff, listing->cutoffs[i].least_count,
                     listing->cutoffs[i].blocks);
    print_text(out, "\n  ]");
}

static void print_ranking(struct listing *listing, const char *key, uint64_t most,
                          uint64_t least_count)
{
    struct printer *out = &listing->out;
    const struct keyed *ranking = listing->ranking.at;
    print_format(out, ",\n  \"%s\": [", key);
    for (size_t i = 0; i < most && i < listing->ranking.count && ~ranking[i].key >= least_count;
         i++) {
        print_text(out, i ? ",\n" : "\n");
        print_function(listing, ranking[i].item.pointer);
    }
    print_text(out, "\n  ]");
}

static void print_traces(struct listing *listing)
{
    struct printer *out = &listing->out;
    print_field(out, ",\n  \"traces_seen\": ", listing->profile.traces_seen);
    print_text(out, ",\n  \"traces\": [");
    for (size_t i = 0; i < listing->profile.traces.count; i++) {
        const struct trace *trace = &listing->profile.traces.at[i];
        print_format(out, "%s\n    {\"weight\": %" PRIu64 ", \"functions\": [", i ? "," : "",
                     trace->weight);
        for (size_t j = 0; j < trace->count; j++)
            print_string(out, comma(j), listing_symbol(listing, trace->name_hashes[j]));
        print_text(out, "]}");
    }
    print_text(out, "\n  ]");
}

void listing_print_json(struct listing *listing)
{
    struct printer *out = &listing->out;
    print_header(listing);
    print_summary(listing);
    print_text(out, ",\n  \"functions\": [");
    for (size_t i = 0; i < listing->listed.count; i++) {
        print_text(out, i ? ",\n" : "\n");
        print_function(listing, listing->listed.at[i].record);
    }
    print_text(out, "\n  ]");
    if (listing->options->top)
        print_ranking(listing, "top", listing->options->top, 0);
    if (listing->options->hot_functions)
        print_ranking(listing, "hot", UINT64_MAX, listing->hot_threshold);
    if (listing->options->traces)
        print_traces(listing);
    print_text(out, "\n}\n");
}
