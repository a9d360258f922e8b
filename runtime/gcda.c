/* A file is 32-bit words in the machine's order: magic, version, stamp and checksum, then records
 * up to a zero. A record is a tag, a length in bytes, and data. The summary comes first. Each
 * function follows, with a record for each kind of 64-bit counter. Counters that are all zero have
 * a negative length and no data. A function of which the linker took another file's copy has a
 * length of zero and no counters. */
#include "gcda.h"

#include <stdbool.h>
#include <string.h>

enum { MAGIC = 0x67636461, TAG_FUNCTION = 0x01000000, TAG_COUNTERS = 0x01a10000, KIND_SHIFT = 17 };

/* In the order of gcc's gcov-counter.def. Later kinds are all sets of bits. */
enum kind {
    ARCS,
    INTERVALS,
    POWERS,
    VALUES,
    CALL_TARGETS,
    AVERAGES,
    BITS,
    FIRST_CALL,
    MOST_KINDS = 32
};

enum { MOST_VALUES = 32 }; /* that gcc tracks at one site */

struct record {
    uint32_t tag, length;
    struct gcda data;
};

struct adder {
    struct gcda earlier, more;
    uint64_t weight;
    uint32_t *out;
    bool damaged;
};

static uint32_t next_tag(const struct gcda *file)
{
    return file->count >= 2 ? file->at[0] : 0;
}

static enum kind kind_of(uint32_t tag)
{
    return (enum kind)((tag - TAG_COUNTERS) >> KIND_SHIFT);
}

static bool counters_follow(const struct gcda *file)
{
    return (unsigned)kind_of(next_tag(file)) < MOST_KINDS;
}

static struct gcda take_words(struct gcda *file, size_t count)
{
    struct gcda words = {file->at, count < file->count ? count : file->count};
    if (words.count)
        *file = (struct gcda){file->at + words.count, file->count - words.count};
    return words;
}

/* Its tag is 0 at the end, and if it is cut short. */
static struct record take_record(struct gcda *file)
{
    if (!next_tag(file))
        return (struct record){0};
    struct gcda head = take_words(file, 2);
    size_t words = (int32_t)head.at[1] < 0 ? 0 : head.at[1] / 4;
    struct record record = {head.at[0], head.at[1], take_words(file, words)};
    return record.data.count == words ? record : (struct record){0};
}

/* 0 past the end. */
static uint64_t take_counter(struct gcda *data)
{
    struct gcda words = take_words(data, 2);
    return words.count == 2 ? words.at[0] | (uint64_t)words.at[1] << 32 : 0;
}

static void put_counter(struct adder *adder, uint64_t counter)
{
    *adder->out++ = (uint32_t)counter;
    *adder->out++ = (uint32_t)(counter >> 32);
}

static uint64_t weighted_sum(uint64_t earlier, uint64_t more, uint64_t weight, uint64_t most)
{
    uint64_t sum;
    if (__builtin_mul_overflow(more, weight, &sum) || __builtin_add_overflow(sum, earlier, &sum))
        return most;
    return sum < most ? sum : most;
}

static uint64_t combine(enum kind kind, uint64_t earlier, uint64_t more, uint64_t weight)
{
    if (kind == FIRST_CALL)
        return more && (!earlier || more < earlier) ? more : earlier;
    return kind >= BITS ? earlier | more : weighted_sum(earlier, more, weight, INT64_MAX);
}

/* On disk: the total, negated if some values were dropped; their number; and the pairs. */
struct site {
    uint64_t total;
    bool dropped;
    size_t count;
    struct pair {
        uint64_t value, count;
    } pairs[MOST_VALUES];
};

static void add_value(struct site *site, uint64_t value, uint64_t count)
{
    struct pair *rarest = site->pairs;
    for (struct pair *pair = site->pairs; pair < site->pairs + site->count; pair++) {
        if (pair->value == value) {
            pair->count = weighted_sum(pair->count, count, 1, INT64_MAX);
            return;
        }
        rarest = pair->count < rarest->count ? pair : rarest;
    }
    if (site->count < MOST_VALUES) {
        site->pairs[site->count++] = (struct pair){value, count};
        return;
    }
    site->dropped = true;
    if (count > rarest->count)
        *rarest = (struct pair){value, count};
}

static void take_site(struct site *site, struct gcda *data, uint64_t weight)
{
    uint64_t total = take_counter(data);
    bool dropped = (int64_t)total < 0;
    site->dropped |= dropped;
    site->total = weighted_sum(site->total, dropped ? -total : total, weight, INT64_MAX);
    for (uint64_t left = take_counter(data); left && data->count >= 4; left--) {
        uint64_t value = take_counter(data);
        add_value(site, value, weighted_sum(0, take_counter(data), weight, INT64_MAX));
    }
}

static void add_sites(struct adder *adder, struct gcda earlier, struct gcda more)
{
    while (earlier.count >= 4 || more.count >= 4) {
        struct site site = {0};
        take_site(&site, &more, adder->weight);
        take_site(&site, &earlier, 1);
        put_counter(adder, site.dropped ? -site.total : site.total);
        put_counter(adder, site.count);
        for (size_t i = 0; i < site.count; i++) {
            put_counter(adder, site.pairs[i].value);
            put_counter(adder, site.pairs[i].count);
        }
    }
}

/* One of the records may be absent. */
static void add_counters(struct adder *adder, struct record earlier, struct record more)
{
    const struct record *model = more.tag ? &more : &earlier;
    enum kind kind = kind_of(model->tag);
    if (!model->tag || (earlier.tag && earlier.tag != model->tag)) {
        adder->damaged = true;
        return;
    }
    *adder->out++ = model->tag;
    uint32_t *length = adder->out++;
    if (kind == VALUES || kind == CALL_TARGETS) {
        add_sites(adder, earlier.data, more.data);
    } else {
        while (earlier.data.count >= 2 || more.data.count >= 2)
            put_counter(adder, combine(kind, take_counter(&earlier.data), take_counter(&more.data),
                                       adder->weight));
    }
    size_t words = (size_t)(adder->out - length - 1);
    *length = words ? (uint32_t)(4 * words) : model->length;
}

static bool same_words(struct gcda a, struct gcda b)
{
    return a.count == b.count && memcmp(a.at, b.at, 4 * a.count) == 0;
}

static void put_words(struct adder *adder, struct gcda words)
{
    for (size_t i = 0; i < words.count; i++)
        *adder->out++ = words.at[i];
}

static void add_function(struct adder *adder)
{
    struct record earlier = take_record(&adder->earlier), more = take_record(&adder->more);
    bool in_earlier = earlier.data.count, in_more = more.data.count;
    if (more.tag != TAG_FUNCTION ||
        (in_earlier && in_more && !same_words(earlier.data, more.data))) {
        adder->damaged = true;
        return;
    }
    struct gcda identity = in_more ? more.data : earlier.data;
    *adder->out++ = TAG_FUNCTION;
    *adder->out++ = (uint32_t)(4 * identity.count);
    put_words(adder, identity);
    const struct record absent = {0};
    while (!adder->damaged && counters_follow(in_more ? &adder->more : &adder->earlier))
        add_counters(adder, in_earlier ? take_record(&adder->earlier) : absent,
                     in_more ? take_record(&adder->more) : absent);
}

static void add_summary(struct adder *adder)
{
    struct record earlier = take_record(&adder->earlier), more = take_record(&adder->more);
    if (more.tag != (uint32_t)GCDA_TAG_SUMMARY) {
        adder->damaged = true;
        return;
    }
    *adder->out++ = more.tag;
    *adder->out++ = more.length;
    for (size_t i = 0; i < more.data.count; i++)
        *adder->out++ = (uint32_t)weighted_sum(i < earlier.data.count ? earlier.data.at[i] : 0,
                                               more.data.at[i], adder->weight, UINT32_MAX);
}

size_t temper_gcda_add(uint32_t *sum, struct gcda earlier, struct gcda more, uint64_t weight)
{
    struct adder adder = {earlier, more, weight, sum, false};
    struct gcda header = take_words(&adder.more, GCDA_HEADER_WORDS);
    if (header.count < GCDA_HEADER_WORDS || header.at[0] != MAGIC)
        return 0;
    if (earlier.count && !same_words(take_words(&adder.earlier, GCDA_HEADER_WORDS), header))
        return 0;
    put_words(&adder, header);
    add_summary(&adder);
    while (!adder.damaged && next_tag(&adder.more))
        add_function(&adder);
    if (adder.damaged || next_tag(&adder.earlier))
        return 0;
    *adder.out++ = 0;
    return (size_t)(adder.out - sum);
}

uint64_t temper_gcda_largest(struct gcda file)
{
    uint64_t largest = 0;
    take_words(&file, GCDA_HEADER_WORDS);
    for (struct record record; (record = take_record(&file)).tag;) {
        while (record.tag == TAG_COUNTERS && record.data.count) {
            uint64_t count = take_counter(&record.data);
            largest = count > largest ? count : largest;
        }
    }
    return largest;
}
