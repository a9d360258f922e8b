/* `show` in llvm-profdata's words, which scripts parse. */
#include "profile/commands/listing.h"
#include "profile/format/text.h"

#include <inttypes.h>

struct site_statistics {
    uint64_t sites, used_sites, values;
    struct table histogram; /* from a number of values to how many sites have it */
    size_t most_values;
};

static void print_name(struct listing *listing, const char *before, const struct record *record)
{
    print_text(&listing->out, before);
    print_text(&listing->out, listing_name(listing, record->name));
}

static void print_site(struct listing *listing, const struct site *site, size_t number,
                       enum value_kind kind)
{
    struct printer *out = &listing->out;
    uint64_t total = 0;
    for (size_t i = 0; i < site->count; i++)
        total += site->values[i].count;
    for (size_t i = 0; i < site->count; i++) {
        struct value value = site->values[i];
        print_text(out, "\t[ ");
        print_padded(out, number, 2);
        print_text(out, ", ");
        if (kind == VALUE_MEMORY_SIZE) {
            print_padded(out, value.value, 4);
        } else {
            const char *name = listing_symbol(listing, value.value);
            print_text(out, name ? name : "");
        }
        print_text(out, ", ");
        print_padded(out, value.count, 10);
        print_format(out, " ] (%.2f%%)\n", (double)value.count * 100 / (double)(total ? total : 1));
    }
}

static void print_sites(struct listing *listing, const char *heading, const struct record *record,
                        enum value_kind kind, struct site_statistics *statistics)
{
    print_text(&listing->out, heading);
    statistics += kind;
    statistics->sites += record->site_counts[kind];
    for (size_t i = 0; i < record->site_counts[kind]; i++) {
        const struct site *site = record_sites(record, kind) + i;
        if (!site->count)
            continue;
        statistics->used_sites++;
        statistics->values += site->count;
        table_put(&statistics->histogram, site->count)->number++;
        if (site->count > statistics->most_values)
            statistics->most_values = site->count;
        print_site(listing, site, i, kind);
    }
}

static void print_counts(struct printer *out, const struct record *record, size_t first)
{
    print_text(out, "    Block counts: [");
    for (size_t i = first; i < record->counter_count; i++) {
        print_number(out, record->counters[i]);
        if (i + 1 < record->counter_count)
            print_text(out, ", ");
    }
    print_text(out, "]\n");
}

static void print_function(struct listing *listing, const struct record *record,
                           struct site_statistics *statistics)
{
    struct printer *out = &listing->out;
    const bool *values = listing->options->values;
    bool front_end = !(listing->profile.flags & PROFILE_IR);
    bool sizes = values[VALUE_MEMORY_SIZE] && record->site_counts[VALUE_MEMORY_SIZE];
    print_name(listing, "  ", record);
    print_text(out, ":\n    Hash: 0x");
    print_hex(out, record->hash, 16);
    print_text(out, "\n    Counters: ");
    print_number(out, record->counter_count);
    if (record_is_pseudo(record)) {
        print_text(out, record->counters[0] == COUNT_PSEUDO_HOT ? "    <PseudoHot>\n"
                                                                : "    <PseudoWarm>\n");
        return;
    }
    print_char(out, '\n');
    if (front_end)
        print_line(out, "    Function count: ", record->counters[0]);
    if (values[VALUE_CALL_TARGET])
        print_line(out, "    Indirect Call Site Count: ", record->site_counts[VALUE_CALL_TARGET]);
    if (values[VALUE_VTABLE])
        print_line(out, "    Number of instrumented vtables: ", record->site_counts[VALUE_VTABLE]);
    if (sizes)
        print_line(
            out, "    Number of Memory Intrinsics Calls: ", record->site_counts[VALUE_MEMORY_SIZE]);
    if (listing->options->counts)
        print_counts(out, record, front_end);
    if (values[VALUE_CALL_TARGET])
        print_sites(listing, "    Indirect Target Results:\n", record, VALUE_CALL_TARGET,
                    statistics);
    if (values[VALUE_VTABLE])
        print_sites(listing, "    VTable Results:\n", record, VALUE_VTABLE, statistics);
    if (sizes)
        print_sites(listing, "    Memory Intrinsic Size Results:\n", record, VALUE_MEMORY_SIZE,
                    statistics);
}

static void print_listed(struct listing *listing, struct site_statistics *statistics)
{
    struct printer *out = &listing->out;
    for (size_t i = 0, shown = 0; i < listing->listed.count; i++) {
        const struct record *record = listing->listed.at[i].record;
        enum fate fate = listing->listed.at[i].fate;
        if (fate == FATE_SHOWN) {
            print_text(out, shown++ ? "" : "Counters:\n");
            print_function(listing, record, statistics);
        } else if (fate == FATE_AS_TEXT) {
            text_print_record(out, record, &listing->symbols, false);
        } else if (fate == FATE_COVERED) {
            print_name(listing, "", record);
            print_char(out, '\n');
        } else {
            print_name(listing, "  ", record);
            print_text(out, ": (Max = ");
            print_number(out, record_hottest(record));
            print_text(out, " Sum = ");
            print_number(out, record_total(record));
            print_text(out, ")\n");
        }
    }
}

static void print_totals(struct listing *listing)
{
    struct printer *out = &listing->out;
    const struct show_options *options = listing->options;
    uint64_t flags = listing->profile.flags;
    if (flags & PROFILE_IR)
        print_format(out,
                     "Instrumentation level: IR  entry_first = %d  instrument_loop_entries = %d\n",
                     !!(flags & PROFILE_ENTRY_FIRST), !!(flags & PROFILE_LOOP_ENTRIES));
    else
        print_text(out, "Instrumentation level: Front-end\n");
    if (options->all_functions || options->function)
        print_line(out, "Functions shown: ", listing->shown_count);
    summary_print(out, &listing->summary);
    if (options->value_cutoff)
        print_format(out,
                     "Number of functions with maximum count (< %" PRIu64 "): %zu\n"
                     "Number of functions with maximum count (>= %" PRIu64 "): %" PRIu64 "\n",
                     options->value_cutoff, listing->below_count, options->value_cutoff,
                     listing->summary.functions - listing->below_count);
}

static void print_ranking(struct listing *listing)
{
    struct printer *out = &listing->out;
    const struct keyed *ranking = listing->ranking.at;
    uint64_t top = listing->options->top;
    if (top)
        print_format(out, "Top %" PRIu64 " functions with the largest internal block counts: \n",
                     top);
    for (size_t i = 0; i < top && i < listing->ranking.count; i++) {
        print_name(listing, "  ", ranking[i].item.pointer);
        print_line(out, ", max count = ", ~ranking[i].key);
    }
    if (!listing->options->hot_functions)
        return;
    print_line(out, "# Hot count threshold: ", listing->hot_threshold);
    for (size_t i = 0; i < listing->ranking.count && ~ranking[i].key >= listing->hot_threshold;
         i++) {
        print_name(listing, "", ranking[i].item.pointer);
        print_char(out, '\n');
    }
}

static void print_statistics(struct listing *listing, const char *title, enum value_kind kind,
                             struct site_statistics *statistics)
{
    struct printer *out = &listing->out;
    statistics += kind;
    if (!listing->shown_count || !listing->options->values[kind])
        return;
    print_format(out, "Statistics for %s profile:\n", title);
    print_line(out, "  Total number of sites: ", statistics->sites);
    print_line(out, "  Total number of sites with values: ", statistics->used_sites);
    print_line(out, "  Total number of profiled values: ", statistics->values);
    print_text(out, "  Value sites histogram:\n\tNumTargets, SiteCount\n");
    for (size_t values = 1; values <= statistics->most_values; values++) {
        uint64_t sites = table_get(&statistics->histogram, values).number;
        if (sites)
            print_format(out, "\t%zu, %" PRIu64 "\n", values, sites);
    }
    table_free(&statistics->histogram);
}

static void print_binary_ids(struct printer *out, const struct profile *profile)
{
    if (profile->binary_ids.names.count || profile->indexed_versions)
        print_text(out, "Binary IDs: \n");
    for (size_t i = 0; i < profile->binary_ids.names.count; i++) {
        struct name id = profile->binary_ids.names.at[i];
        print_text(out, text_hex(id.text, id.length));
        print_char(out, '\n');
    }
}

static void print_traces(struct listing *listing)
{
    struct printer *out = &listing->out;
    const struct profile *profile = &listing->profile;
    print_format(out, "Temporal Profile Traces (samples=%zu seen=%" PRIu64 "):\n",
                 profile->traces.count, profile->traces_seen);
    for (size_t i = 0; i < profile->traces.count; i++) {
        const struct trace *trace = &profile->traces.at[i];
        print_format(out, "  Temporal Profile Trace %zu (weight=%" PRIu64 " count=%zu):\n", i,
                     trace->weight, trace->count);
        for (size_t j = 0; j < trace->count; j++) {
            const char *name = listing_symbol(listing, trace->name_hashes[j]);
            print_text(out, "    ");
            print_text(out, name ? name : "");
            print_char(out, '\n');
        }
    }
}

void listing_print_text(struct listing *listing)
{
    struct printer *out = &listing->out;
    const struct show_options *options = listing->options;
    const struct profile *profile = &listing->profile;
    struct site_statistics statistics[VALUE_KINDS] = {0};
    if (options->list_below_cutoff && !options->as_text)
        print_format(out, "The list of functions with the maximum counter less than %" PRIu64 ":\n",
                     options->value_cutoff);
    if (options->as_text && profile->flags & PROFILE_IR)
        print_text(out, ":ir\n");
    print_listed(listing, statistics);
    if (options->as_text || options->covered)
        return;
    print_totals(listing);
    print_ranking(listing);
    print_statistics(listing, "indirect call sites", VALUE_CALL_TARGET, statistics);
    print_statistics(listing, "vtable", VALUE_VTABLE, statistics);
    print_statistics(listing, "memory intrinsic calls sizes", VALUE_MEMORY_SIZE, statistics);
    if (options->detailed_summary)
        summary_print_cutoffs(out, &listing->summary, listing->cutoffs, listing->cutoff_count);
    if (options->binary_ids)
        print_binary_ids(out, profile);
    if (options->version) /* Of a raw file LLVM prints the whole word, flags and all. */
        print_line(out, "Profile version: ",
                   listing_version(listing) | (profile->raw_versions ? profile->flags : 0));
    if (options->traces)
        print_traces(listing);
}
