/* The cutoffs are found by walking the counts from the largest down. Sorting them all would be most
 * of the work, so they are first binned by their leading bits, and only the few bins in which a
 * cutoff falls are sorted. */
#include "profile/summary.h"

#include "profile/sort.h"

#include <inttypes.h>

enum { FINE_BITS = 6, BINS = (65 - FINE_BITS) << FINE_BITS, EXACT_BINS = 2 << FINE_BITS };

struct bins {
    struct {
        uint64_t blocks, total;
    } at[BINS];
    bool opened[BINS];
};

/* Where the counts are: in records, or else in one plain array. */
struct source {
    const struct record *const *records;
    size_t count;
    const uint64_t *plain;
    size_t plain_count;
};

static inline size_t source_counts(const struct source *source, size_t i, const uint64_t **counts)
{
    *counts = source->records ? source->records[i]->counters : source->plain;
    if (!source->records)
        return source->plain_count;
    return record_is_pseudo(source->records[i]) ? 0 : source->records[i]->counter_count;
}

/* Rises with the count. Each bin below EXACT_BINS holds only the count that is its number. */
static inline size_t bin_of(uint64_t count)
{
    unsigned shift = 63 - FINE_BITS - (unsigned)__builtin_clzll(count | 1 << FINE_BITS);
    return ((size_t)shift << FINE_BITS) + (count >> shift);
}

static inline uint64_t larger(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

static struct summary add_up(const struct source *source, struct bins *bins)
{
    struct summary summary = {0};
    for (size_t i = 0; i < source->count; i++) {
        const uint64_t *counts;
        size_t count = source_counts(source, i, &counts);
        if (!count)
            continue;
        summary.functions++;
        summary.blocks += count;
        summary.max_first = larger(summary.max_first, counts[0]);
        for (size_t j = 0; j < count; j++) {
            summary.total += counts[j];
            summary.max_internal = larger(summary.max_internal, j ? counts[j] : 0);
            if (bins) {
                size_t bin = bin_of(counts[j]);
                bins->at[bin].blocks++;
                bins->at[bin].total += counts[j];
            }
        }
    }
    summary.max_count = larger(summary.max_first, summary.max_internal);
    return summary;
}

static uint64_t share(uint64_t total, uint64_t cutoff)
{
    return total / SUMMARY_SCALE * cutoff + total % SUMMARY_SCALE * cutoff / SUMMARY_SCALE;
}

/* Marks the bins that must be sorted, and returns how many counts they hold. */
static size_t open_bins(struct bins *bins, const struct summary *summary,
                        const struct summary_cutoff *cutoffs, size_t cutoff_count)
{
    bool may_wrap = summary->blocks && summary->max_count > UINT64_MAX / summary->blocks;
    size_t blocks = 0, next = 0;
    uint64_t sum = 0;
    for (size_t bin = BINS; bin-- > EXACT_BINS;) {
        sum += bins->at[bin].total;
        bins->opened[bin] = may_wrap;
        for (; sum && next < cutoff_count && sum >= share(summary->total, cutoffs[next].cutoff);
             next++)
            bins->opened[bin] = true;
        blocks += bins->opened[bin] ? bins->at[bin].blocks : 0;
    }
    return blocks;
}

/* The counts of the opened bins, largest first, each as the complement of its key. */
static struct keyed *gather(const struct source *source, const struct bins *bins, size_t total)
{
    struct keyed *items = xmalloc((total + 1) * sizeof *items);
    size_t found = 0;
    for (size_t i = 0; i < source->count && found < total; i++) {
        const uint64_t *counts;
        for (size_t j = 0, count = source_counts(source, i, &counts); j < count; j++) {
            items[found].key = ~counts[j];
            found += bins->opened[bin_of(counts[j])];
        }
    }
    sort_keyed(items, total);
    return items;
}

struct walk {
    struct summary_cutoff *next, *end;
    uint64_t total, sum, blocks;
};

/* Takes in `blocks` more counts, and completes the cutoffs that they reach. */
static void step(struct walk *walk, uint64_t least, uint64_t blocks, uint64_t sum)
{
    walk->sum += sum;
    walk->blocks += blocks;
    for (; walk->next < walk->end && walk->sum >= share(walk->total, walk->next->cutoff);
         walk->next++)
        *walk->next = (struct summary_cutoff){walk->next->cutoff, least, walk->blocks};
}

static void find_cutoffs(struct walk *walk, const struct bins *bins, const struct keyed *sorted)
{
    step(walk, 0, 0, 0);
    for (size_t bin = BINS; bin--;) {
        uint64_t blocks = bins->at[bin].blocks;
        if (blocks && !bins->opened[bin])
            step(walk, bin, blocks, bins->at[bin].total);
        for (size_t same = 1; bins->opened[bin] && blocks--; sorted++, same++) {
            if (blocks && sorted[1].key == sorted->key)
                continue;
            step(walk, ~sorted->key, same, ~sorted->key * same);
            same = 0;
        }
    }
}

static struct summary summarize_source(const struct source *source, struct summary_cutoff *cutoffs,
                                       size_t cutoff_count)
{
    if (!cutoff_count)
        return add_up(source, NULL);
    struct bins *bins = xcalloc(1, sizeof *bins);
    struct summary summary = add_up(source, bins);
    struct keyed *sorted = gather(source, bins, open_bins(bins, &summary, cutoffs, cutoff_count));
    find_cutoffs(&(struct walk){cutoffs, cutoffs + cutoff_count, summary.total, 0, 0}, bins,
                 sorted);
    free(sorted);
    free(bins);
    return summary;
}

struct summary summarize(const struct record *const *records, size_t count,
                         struct summary_cutoff *cutoffs, size_t cutoff_count)
{
    return summarize_source(&(struct source){records, count, NULL, 0}, cutoffs, cutoff_count);
}

struct summary summarize_counts(const uint64_t *counts, size_t count,
                                struct summary_cutoff *cutoffs, size_t cutoff_count)
{
    return summarize_source(&(struct source){NULL, 1, counts, count}, cutoffs, cutoff_count);
}

void summary_default_cutoffs(struct summary_cutoff cutoffs[SUMMARY_CUTOFFS])
{
    static const uint32_t shares[SUMMARY_CUTOFFS] = {
        10000,  100000, 200000, 300000, 400000, 500000, 600000, 700000,
        800000, 900000, 950000, 990000, 999000, 999900, 999990, 999999,
    };
    for (size_t i = 0; i < SUMMARY_CUTOFFS; i++)
        cutoffs[i] = (struct summary_cutoff){.cutoff = shares[i]};
}

uint64_t summary_threshold(const struct summary_cutoff cutoffs[SUMMARY_CUTOFFS], uint64_t cutoff)
{
    size_t i = 0;
    while (i + 1 < SUMMARY_CUTOFFS && cutoffs[i].cutoff < cutoff)
        i++;
    return cutoffs[i].least_count;
}

void summary_print(struct printer *out, const struct summary *summary)
{
    print_format(out,
                 "Total functions: %" PRIu64 "\nMaximum function count: %" PRIu64
                 "\nMaximum internal block count: %" PRIu64 "\nTotal number of blocks: %" PRIu64
                 "\nTotal count: %" PRIu64 "\n",
                 summary->functions, summary->max_first, summary->max_internal, summary->blocks,
                 summary->total);
}

void summary_print_cutoffs(struct printer *out, const struct summary *summary,
                           const struct summary_cutoff *cutoffs, size_t count)
{
    print_text(out, "Detailed summary:\n");
    /* In single precision, since that decides the last digit that LLVM prints. */
    for (size_t i = 0; i < count; i++)
        print_format(out,
                     "%" PRIu64 " blocks (%.2f%%) with count >= %" PRIu64
                     " account for %.6g%% of the total counts.\n",
                     cutoffs[i].blocks,
                     summary->blocks ? 100.F * (float)cutoffs[i].blocks / (float)summary->blocks
                                     : 0,
                     cutoffs[i].least_count, 100.F * (float)cutoffs[i].cutoff / SUMMARY_SCALE);
}
