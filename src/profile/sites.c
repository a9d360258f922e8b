#include "profile/sites.h"

#include "base/bytes.h"
#include "profile/sort.h"
#include "profile/vector.h"

enum { FEW = 32 };

double site_total(const struct site *site)
{
    double total = 0;
    for (uint32_t i = 0; i < site->count; i++)
        total += (double)site->values[i].count;
    return total;
}

struct value site_commonest(const struct site *site)
{
    struct value best = {0};
    for (uint32_t i = 0; i < site->count; i++)
        if (site->values[i].count > best.count)
            best = site->values[i];
    return best;
}

static bool goes_before(struct value a, struct value b)
{
    return a.value < b.value || (a.value == b.value && a.count > b.count);
}

static int compare_values(const void *a, const void *b)
{
    const struct value *x = a, *y = b;
    return goes_before(*y, *x) - goes_before(*x, *y);
}

void site_sort(const struct site *site)
{
    struct value *values = site->values;
    if (site->count > FEW) {
        qsort(values, site->count, sizeof *values, compare_values);
        return;
    }
    for (size_t i = 1; i < site->count; i++) {
        struct value moving = values[i];
        size_t at = i;
        for (; at && goes_before(moving, values[at - 1]); at--)
            values[at] = values[at - 1];
        values[at] = moving;
    }
}

/* Adds the values that `sum` already has. Moves the others to the front of `more`, in order, and
 * returns how many they are. */
static uint32_t add_known(struct site *sum, const struct site *more, uint64_t weight,
                          bool *saturated)
{
    uint32_t fresh = 0;
    for (size_t i = 0, at = 0; i < more->count; i++) {
        struct value value = more->values[i];
        while (at < sum->count && sum->values[at].value < value.value)
            at++;
        if (at < sum->count && sum->values[at].value == value.value) {
            uint64_t *count = &sum->values[at++].count;
            *count = add_weighted(*count, value.count, weight, UINT64_MAX, saturated);
        } else {
            more->values[i] = more->values[fresh];
            more->values[fresh++] = value;
        }
    }
    return fresh;
}

void site_add(struct site *sum, const struct site *more, uint64_t weight, struct arena *arena,
              bool *saturated)
{
    site_sort(more);
    uint32_t fresh = add_known(sum, more, weight, saturated);
    if (!fresh)
        return;
    struct site old = *sum;
    sum->count += fresh;
    if (sum->count > sum->capacity) {
        sum->capacity = sum->count + old.count;
        sum->values = arena_alloc(arena, sum->capacity * sizeof *sum->values);
    }
    /* From the back, so that it works in place. */
    for (size_t to = sum->count; to--;) {
        if (!fresh ||
            (old.count && old.values[old.count - 1].value > more->values[fresh - 1].value)) {
            sum->values[to] = old.values[--old.count];
        } else {
            struct value value = more->values[--fresh];
            value.count = add_weighted(0, value.count, weight, UINT64_MAX, saturated);
            sum->values[to] = value;
        }
    }
}

size_t site_ranked(const struct site *site, struct value ranked[SITE_MAX_VALUES])
{
    struct keyed few[FEW];
    struct keyed *items = site->count > FEW ? xmalloc(site->count * sizeof *items) : few;
    for (size_t i = 0; i < site->count; i++)
        items[i] = (struct keyed){~site->values[i].count, {site->values[i].value}};
    if (site->count > 1)
        sort_keyed(items, site->count);
    size_t count = site->count < SITE_MAX_VALUES ? site->count : SITE_MAX_VALUES;
    for (size_t i = 0; i < count; i++)
        ranked[i] = (struct value){items[i].item.number, ~items[i].key};
    if (items != few)
        free(items);
    return count;
}

static uint32_t ordered(uint32_t word, bool big_endian)
{
    return big_endian ? __builtin_bswap32(word) : word;
}

bool value_block_parse(struct value_block *block, uint8_t *bytes, size_t size, bool big_endian)
{
    *block = (struct value_block){0};
    struct cursor in = {bytes + 4, bytes + size, false};
    uint32_t kinds = ordered(cursor_u32(&in), big_endian);
    if (kinds > VALUE_KINDS)
        return fail("a value profile has %u kinds, and at most %d exist", kinds, VALUE_KINDS);
    while (kinds--) {
        uint32_t kind = ordered(cursor_u32(&in), big_endian);
        uint32_t sites = ordered(cursor_u32(&in), big_endian);
        const uint8_t *sizes = cursor_take(&in, pad8(sites), 1);
        size_t count = 0;
        for (size_t i = 0; sizes && i < sites; i++)
            count += sizes[i];
        uint8_t *values = (uint8_t *)cursor_take(&in, count, sizeof(struct value));
        if (in.overrun)
            return fail("a value profile runs past its stated size of %zu bytes", size);
        if (kind >= VALUE_KINDS || block->site_sizes[kind])
            return fail("a value profile has an unknown or repeated kind %u", kind);
        if (big_endian != (BYTE_ORDER == BIG_ENDIAN))
            words_load((uint64_t *)values, values, 2 * count, big_endian);
        block->site_counts[kind] = sites;
        block->site_sizes[kind] = sizes;
        block->value_counts[kind] = count;
        block->values[kind] = (struct value *)values;
    }
    return true;
}

void value_block_sites(const struct value_block *block, struct site *sites)
{
    for (size_t kind = 0; kind < VALUE_KINDS; kind++) {
        struct value *values = block->values[kind];
        for (size_t i = 0; i < block->site_counts[kind]; i++) {
            uint32_t count = block->site_sizes[kind][i];
            *sites++ = (struct site){values, count, count};
            values += count;
        }
    }
}

size_t value_block_size(const struct record *record, unsigned kinds)
{
    size_t size = VALUE_BLOCK_EMPTY;
    const struct site *site = record->sites;
    for (size_t kind = 0; site && kind < kinds; kind++) {
        size_t sites = record->site_counts[kind];
        size += sites ? 8 + pad8(sites) : 0;
        for (; sites--; site++)
            size += sizeof(struct value) *
                    (site->count < SITE_MAX_VALUES ? site->count : SITE_MAX_VALUES);
    }
    return size;
}

uint8_t *value_block_store(uint8_t *bytes, const struct record *record, unsigned kinds)
{
    uint8_t *at = bytes + VALUE_BLOCK_EMPTY;
    uint32_t present = 0;
    const struct site *site = record->sites;
    for (uint32_t kind = 0; site && kind < kinds; kind++) {
        uint32_t sites = record->site_counts[kind];
        if (!sites)
            continue;
        present++;
        uint8_t *sizes = store32(store32(at, kind), sites);
        at = store64(sizes + pad8(sites) - 8, 0);
        for (size_t i = 0; i < sites; i++) {
            struct value ranked[SITE_MAX_VALUES];
            size_t count = site_ranked(site++, ranked);
            sizes[i] = (uint8_t)count;
            for (size_t j = 0; j < count; j++)
                at = store64(store64(at, ranked[j].value), ranked[j].count);
        }
    }
    store32(store32(bytes, (uint32_t)(at - bytes)), present);
    return at;
}
