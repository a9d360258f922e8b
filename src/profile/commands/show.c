#include "profile/commands/show.h"

#include "profile/commands/listing.h"
#include "profile/read.h"

static bool is_wanted(struct listing *listing, const struct record *record)
{
    const char *part = listing->options->function;
    return listing->options->all_functions ||
           (part &&
            (strstr(record->name, part) ||
             (listing->options->demangle && strstr(listing_name(listing, record->name), part))));
}

static enum fate judge(struct listing *listing, const struct record *record)
{
    const struct show_options *options = listing->options;
    enum fate fate = is_wanted(listing, record) ? FATE_SHOWN : FATE_HIDDEN;
    if (fate == FATE_SHOWN && options->as_text)
        return FATE_AS_TEXT;
    if (options->covered)
        return record_is_pseudo(record) || record_hottest(record) ? FATE_COVERED : FATE_HIDDEN;
    if (record_is_pseudo(record))
        return fate;
    bool ranks = options->top || options->hot_functions;
    uint64_t hottest = ranks || options->value_cutoff ? record_hottest(record) : 0;
    listing->below_count += hottest < options->value_cutoff;
    if (options->list_below_cutoff || hottest < options->value_cutoff)
        return options->list_below_cutoff && hottest < options->value_cutoff ? FATE_BELOW_CUTOFF
                                                                             : FATE_HIDDEN;
    if (ranks)
        vec_push(&listing->ranking, (struct keyed){~hottest, {.pointer = record}});
    return fate;
}

static bool summarize_listing(struct listing *listing, const struct record **records, size_t count)
{
    const struct show_options *options = listing->options;
    summary_default_cutoffs(listing->default_cutoffs);
    listing->cutoffs = options->cutoffs ? options->cutoffs : listing->default_cutoffs;
    if (options->detailed_summary || options->hot_functions)
        listing->cutoff_count = options->cutoffs ? options->cutoff_count : SUMMARY_CUTOFFS;
    listing->summary = summarize(records, count, listing->cutoffs, listing->cutoff_count);
    for (size_t i = 0; i < listing->cutoff_count; i++) {
        listing->hot_threshold = listing->cutoffs[i].least_count;
        if (listing->cutoffs[i].cutoff >= SUMMARY_HOT_CUTOFF)
            return true;
    }
    return !options->hot_functions ||
           fail("--hot-func-list needs a cutoff of %d or more", SUMMARY_HOT_CUTOFF);
}

/* Of a long ranking, drops most of what cannot be among the first `top`. */
static void shorten_ranking(struct listing *listing, uint64_t top)
{
    enum { SAMPLE = 2048 };
    struct keyed *ranking = listing->ranking.at;
    if (listing->ranking.count < 2 * SAMPLE || top > SAMPLE / 2)
        return;
    sort_keyed(ranking, SAMPLE);
    size_t kept = top;
    for (size_t i = SAMPLE; i < listing->ranking.count; i++)
        if (ranking[i].key < ranking[top - 1].key)
            ranking[kept++] = ranking[i];
    listing->ranking.count = kept;
}

static bool take_listing(struct listing *listing)
{
    const struct show_options *options = listing->options;
    const struct profile *profile = &listing->profile;
    const struct record **counted = xmalloc(profile->records.count * sizeof *counted);
    size_t count = 0;
    for (size_t i = 0; i < profile->records.count; i++) {
        const struct record *record = &profile->records.at[i];
        if (profile->flags & PROFILE_IR &&
            record_is_context_sensitive(record) != options->context_sensitive)
            continue;
        counted[count++] = record;
        enum fate fate = judge(listing, record);
        listing->shown_count += fate == FATE_SHOWN;
        if (fate != FATE_HIDDEN)
            vec_push(&listing->listed, (struct listed){record, fate});
    }
    if (!options->hot_functions)
        shorten_ranking(listing, options->top);
    sort_keyed(listing->ranking.at, listing->ranking.count);
    if (options->as_text || options->values[VALUE_CALL_TARGET] || options->values[VALUE_VTABLE] ||
        options->traces)
        listing->symbols = profile_symbols(profile);
    bool ok = summarize_listing(listing, counted, count);
    free(counted);
    return ok;
}

bool profile_show(const char *path, const char *output, const struct show_options *options)
{
    struct listing listing = {.options = options};
    bool ok = profile_read_verbatim(&listing.profile, path) && take_listing(&listing) &&
              printer_open(&listing.out, output);
    if (ok)
        (options->json ? listing_print_json : listing_print_text)(&listing);
    profile_free(&listing.profile);
    table_free(&listing.symbols);
    buffer_free(&listing.demangled);
    vec_free(&listing.listed);
    vec_free(&listing.ranking);
    return ok && printer_close(&listing.out, OUTPUT_CACHED);
}
