#include "profile/commands/similar.h"

#include "profile/format/selection.h"
#include "profile/read.h"
#include "profile/sites.h"

#include <math.h>

/* Counters are near if their distance is within either share: of the function's counts, or of the
 * profile's. */
static const double NEAR_IN_FUNCTION = 0.25, NEAR_IN_PROFILE = 0.0001;
/* With less of the counts kept, the earlier summary no longer describes the profile. */
static const double LEAST_KEPT = 0.75;

/* Each pass of instrumentation has a training and a summary of its own. */
struct pass {
    double scale; /* from new counts to earlier ones */
    double total, hot;
};

struct comparison {
    struct profile *profile, earlier;
    struct pass passes[INDEXED_PASSES];
};

static struct indexed_summary summary_of_pass(const struct profile *profile, size_t pass)
{
    size_t count;
    const struct record **records = select_records(profile, &(struct write_options){0}, &count);
    struct indexed_summary summary = indexed_summarize(records, count, pass);
    free(records);
    return summary;
}

static void measure_passes(struct comparison *comparison, const struct indexed_summary *earlier)
{
    for (size_t i = 0; i < INDEXED_PASSES; i++) {
        double total = (double)earlier[i].totals.total;
        double now = (double)summary_of_pass(comparison->profile, i).totals.total;
        double hot = (double)summary_threshold(earlier[i].cutoffs, SUMMARY_HOT_CUTOFF);
        comparison->passes[i] = (struct pass){total && now ? total / now : 1, total, fmax(hot, 1)};
    }
}

static const struct pass *pass_of(const struct comparison *comparison, const struct record *record)
{
    return &comparison->passes[comparison->profile->flags & PROFILE_CONTEXT_SENSITIVE &&
                               record_is_context_sensitive(record)];
}

static bool counters_are_near(const struct record *new, const struct record *old,
                              const struct pass *pass)
{
    double distance = 0, new_sum = 0, old_sum = 0;
    for (size_t i = 0; i < new->counter_count; i++) {
        double now = pass->scale * (double)new->counters[i], then = (double)old->counters[i];
        if ((!now && then >= pass->hot) || (!then && now >= pass->hot))
            return false;
        distance += fabs(now - then);
        new_sum += now;
        old_sum += then;
    }
    return !new_sum == !old_sum && (distance <= NEAR_IN_FUNCTION * fmax(new_sum, old_sum) ||
                                    distance < NEAR_IN_PROFILE * pass->total);
}

/* The compiler makes a hot call direct for its commonest target. */
static bool targets_agree(const struct record *new, const struct record *old,
                          const struct pass *pass)
{
    for (size_t i = 0; i < new->site_counts[VALUE_CALL_TARGET]; i++) {
        const struct site *now = &new->sites[i], *then = &old->sites[i];
        if (fmax(pass->scale * site_total(now), site_total(then)) >= pass->hot &&
            site_commonest(now).value != site_commonest(then).value)
            return false;
    }
    return true;
}

/* NULL if the earlier profile has none. */
static const struct record *find_similar(const struct comparison *comparison,
                                         const struct record *new)
{
    const struct record *old = profile_find(&comparison->earlier, new->name_hash, new->hash);
    const struct pass *pass = pass_of(comparison, new);
    if (!old || !records_share_shape(new, old) || new->bitmap_size != old->bitmap_size)
        return NULL;
    if (new->bitmap_size && memcmp(new->bitmap, old->bitmap, new->bitmap_size) != 0)
        return NULL;
    return counters_are_near(new, old, pass) && targets_agree(new, old, pass) ? old : NULL;
}

static void count_similar(const struct comparison *comparison, struct similarity *result)
{
    double all = 0, kept = 0;
    for (size_t i = 0; i < comparison->profile->records.count; i++) {
        const struct record *record = &comparison->profile->records.at[i];
        double counts = pass_of(comparison, record)->scale * (double)record_total(record);
        all += counts;
        if (find_similar(comparison, record)) {
            kept += counts;
            result->kept_functions++;
        }
    }
    result->kept_share = all ? kept / all : 0;
}

/* Code that ran must not come to look as if it never did. */
static uint64_t scaled(uint64_t count, const void *pass)
{
    double exact = ((const struct pass *)pass)->scale * (double)count;
    return count ? (uint64_t)fmin(fmax(round(exact), 1), 0x1p63) : 0;
}

static void take_similar(struct comparison *comparison)
{
    struct profile *profile = comparison->profile;
    for (size_t i = 0; i < profile->records.count; i++) {
        struct record *record = &profile->records.at[i];
        const struct record *similar = find_similar(comparison, record);
        if (similar)
            *record = *similar;
        else if (!record_is_pseudo(record))
            record_map_counts(record, scaled, pass_of(comparison, record));
    }
    name_set_extend(&profile->vtable_names, &profile->arena, &comparison->earlier.vtable_names);
    arena_adopt(&profile->arena, &comparison->earlier.arena);
}

/* Whether the counters of both mean the same, and are counts. The earlier one may have gone on to
 * a second pass. */
static bool are_comparable(uint64_t flags, uint64_t earlier)
{
    uint64_t ignored =
        PROFILE_TEMPORAL | PROFILE_DEBUG_CORRELATED | (earlier & PROFILE_CONTEXT_SENSITIVE);
    return !((flags ^ earlier) & ~ignored) && !(flags & PROFILE_BYTE_COVERAGE);
}

bool profile_keep_similar(struct profile *profile, const char *earlier, struct similarity *result)
{
    *result = (struct similarity){0};
    struct comparison comparison = {.profile = profile};
    bool ok = indexed_read(&comparison.earlier, result->summaries, earlier);
    if (ok && are_comparable(profile->flags, comparison.earlier.flags) &&
        result->summaries[0].totals.total) {
        measure_passes(&comparison, result->summaries);
        count_similar(&comparison, result);
        result->applied = result->kept_share >= LEAST_KEPT;
    }
    if (result->applied)
        take_similar(&comparison);
    profile_free(&comparison.earlier);
    return ok;
}

static bool read_summaries(const char *path, struct indexed_summary summaries[INDEXED_PASSES])
{
    struct input input;
    if (!input_open(&input, path))
        return false;
    bool is_indexed = profile_format_of(&input) == FORMAT_INDEXED;
    input_close(&input);
    struct profile records = {0};
    bool ok = !is_indexed || indexed_read(&records, summaries, path);
    profile_free(&records);
    return ok;
}

bool profile_rewrite(const struct profile *profile, const char *original, const char *path,
                     struct write_options options)
{
    struct indexed_summary summaries[INDEXED_PASSES] = {0};
    if (!read_summaries(original, summaries))
        return false;
    if (!summaries[0].totals.total)
        return profile_write(profile, path, &options);
    if (!summaries[1].totals.total)
        summaries[1] = summary_of_pass(profile, 1);
    options.summaries = summaries;
    return profile_write(profile, path, &options);
}
