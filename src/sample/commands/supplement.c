#include "sample/commands/supplement.h"

#include "profile/format/selection.h"
#include "profile/sites.h"
#include "sample/format/read.h"

#include <string.h>

enum { MARGIN = 3 /* how far above a threshold raised counts land */ };

#define AMBIGUOUS UINT64_MAX

/* What the samples say of one record, summed over the places where it was inlined. */
struct heat {
    uint64_t entries, hottest_line;
};

struct matcher {
    /* From the hash of a name to a record's position plus 1, or AMBIGUOUS. Samples name a static
     * function without its file. */
    struct table by_name, by_bare_name;
    struct heat *heats;
};

/* Without -funique-internal-linkage-names' suffix, which only one of the two builds may have. */
static uint64_t bare_hash(const char *name)
{
    const char *suffix = strstr(name, ".__uniq.");
    return name_hash(name, suffix ? (size_t)(suffix - name) : strlen(name));
}

static void index_name(struct table *table, uint64_t hash, size_t position)
{
    union table_value *known = table_put(table, hash);
    known->number = known->number ? AMBIGUOUS : position + 1;
}

static void index_records(struct matcher *matcher, const struct profile *profile)
{
    for (size_t i = 0; i < profile->records.count; i++) {
        const struct record *record = &profile->records.at[i];
        const char *separator = strrchr(record->name, ';');
        index_name(&matcher->by_name, record->name_hash, i);
        if (separator)
            index_name(&matcher->by_bare_name, bare_hash(separator + 1), i);
    }
}

/* An inlinee without a record was inlined before instrumentation: its lines are its caller's. */
static void add_heat(struct matcher *matcher, const struct sample_function *function,
                     struct heat *caller)
{
    const struct sample_name *name = name_leaf(function->name);
    uint64_t position = table_get(&matcher->by_name, name_md5(name)).number;
    if (!position)
        position =
            table_get(&matcher->by_bare_name, name->hash ? name->hash : bare_hash(name->text))
                .number;
    struct heat *heat = position && position != AMBIGUOUS ? &matcher->heats[position - 1] : caller;
    if (heat && position)
        heat->entries = count_add(heat->entries, function_entry_count(function));
    for (size_t i = 0; heat && i < function->lines.count; i++)
        if (function->lines.at[i].count > heat->hottest_line)
            heat->hottest_line = function->lines.at[i].count;
    for (size_t i = 0; i < function->inlinees.count; i++)
        add_heat(matcher, function->inlinees.at[i].callee, heat);
}

struct ratio {
    uint64_t numerator, denominator;
};

static uint64_t scaled(uint64_t count, const void *context)
{
    const struct ratio *ratio = context;
    bool saturated;
    return add_weighted(0, count, ratio->numerator, COUNT_MAX, &saturated) / ratio->denominator;
}

static void raise_counts(struct record *record, uint64_t threshold)
{
    struct ratio ratio = {scaled(threshold, &(struct ratio){MARGIN, 1}), record_hottest(record)};
    if (ratio.numerator > ratio.denominator)
        record_map_counts(record, scaled, &ratio);
}

static bool is_mostly_zero(const struct record *record, double zero_share)
{
    size_t zeros = 0;
    for (size_t i = 0; i < record->counter_count; i++)
        zeros += !record->counters[i];
    return zeros == record->counter_count ||
           (float)zeros / (float)record->counter_count > (float)zero_share;
}

static void find_thresholds(const struct profile *profile, struct summary_cutoff cutoffs[2])
{
    size_t count;
    const struct record **records = select_records(profile, &(struct write_options){0}, &count);
    summarize(records, count, cutoffs, 2);
    free(records);
}

static void adjust(struct profile *profile, const struct heat *heats,
                   const struct sample_summary *samples, const struct supplement_options *options)
{
    struct summary_cutoff cutoffs[2] = {{.cutoff = SUMMARY_HOT_CUTOFF},
                                        {.cutoff = SUMMARY_COLD_CUTOFF}};
    find_thresholds(profile, cutoffs);
    uint64_t hot = cutoffs[0].least_count,
             cold = options->cold_count ? options->cold_count : cutoffs[1].least_count;
    for (size_t i = 0; i < profile->records.count; i++) {
        struct record *record = &profile->records.at[i];
        uint64_t seen =
            heats[i].entries > heats[i].hottest_line ? heats[i].entries : heats[i].hottest_line;
        if (!seen || seen < summary_threshold(samples->cutoffs, SUMMARY_COLD_CUTOFF) ||
            record_is_pseudo(record) || record_hottest(record) > cold ||
            record->counter_count < options->least_counters)
            continue;
        bool is_hot = seen >= summary_threshold(samples->cutoffs, SUMMARY_HOT_CUTOFF);
        if (is_mostly_zero(record, options->zero_share))
            record->counters[0] = is_hot ? COUNT_PSEUDO_HOT : COUNT_PSEUDO_WARM;
        else
            raise_counts(record, is_hot ? hot : cold);
    }
}

bool profile_supplement(struct profile *profile, const struct supplement_options *options)
{
    struct sample_profile samples = {0};
    struct sample_summary summary;
    bool ok =
        sample_read_summarised(options->samples, options->discriminator_bits, &samples, &summary);
    if (ok) {
        struct matcher matcher = {.heats = xcalloc(profile->records.count, sizeof(struct heat))};
        index_records(&matcher, profile);
        for (size_t i = 0; i < samples.functions.count; i++)
            add_heat(&matcher, samples.functions.at[i], NULL);
        adjust(profile, matcher.heats, &summary, options);
        table_free(&matcher.by_name);
        table_free(&matcher.by_bare_name);
        free(matcher.heats);
    }
    sample_free(&samples);
    return ok;
}
