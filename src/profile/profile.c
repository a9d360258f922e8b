#include "profile/profile.h"

#include "base/bytes.h"
#include "profile/sites.h"

static void free_records(struct profile *profile)
{
    vec_free(&profile->records);
    table_free(&profile->positions);
}

void profile_free(struct profile *profile)
{
    free_records(profile);
    name_set_free(&profile->binary_ids);
    name_set_free(&profile->vtable_names);
    name_set_free(&profile->target_names);
    for (size_t i = 0; i < profile->traces.count; i++)
        free(profile->traces.at[i].name_hashes);
    vec_free(&profile->traces);
    for (size_t i = 0; i < profile->blocks.count; i++)
        free(profile->blocks.at[i]);
    vec_free(&profile->blocks);
    arena_free(&profile->arena);
    *profile = (struct profile){0};
}

static struct site *copy_sites(struct arena *arena, const struct site *from, size_t count)
{
    struct site *sites = arena_alloc(arena, count * sizeof *sites);
    for (size_t i = 0; i < count; i++) {
        size_t size = from[i].count * sizeof(struct value);
        void *values = size ? memcpy(arena_alloc(arena, size), from[i].values, size) : NULL;
        sites[i] = (struct site){values, from[i].count, from[i].count};
    }
    return sites;
}

struct record *profile_append(struct profile *profile, const struct record *record)
{
    vec_push(&profile->records, *record);
    struct record *copy = &profile->records.at[profile->records.count - 1];
    size_t size = record->counter_count * sizeof(uint64_t), sites = record_site_total(record);
    char *block = arena_alloc(&profile->arena, size + record->name_length + 1);
    copy->counters = memcpy(block, record->counters, size);
    copy->name = memcpy(block + size, record->name, record->name_length);
    block[size + record->name_length] = '\0';
    copy->bitmap = record->bitmap_size
                       ? arena_copy(&profile->arena, record->bitmap, record->bitmap_size)
                       : NULL;
    copy->sites = sites ? copy_sites(&profile->arena, record->sites, sites) : NULL;
    return copy;
}

/* The key under which this name and hash are, or would be, in the table of positions. `*found`
 * gets the record or NULL. */
static uint64_t locate(const struct profile *profile, uint64_t name_hash, uint64_t hash,
                       struct record **found)
{
    for (uint64_t key = name_hash + hash;; key = key * 0xff51afd7ed558ccd + (name_hash | 1)) {
        uint64_t position = table_get(&profile->positions, key).number;
        *found = position ? &profile->records.at[position - 1] : NULL;
        if (!position || ((*found)->name_hash == name_hash && (*found)->hash == hash))
            return key;
    }
}

struct record *profile_find(const struct profile *profile, uint64_t name_hash, uint64_t hash)
{
    struct record *found;
    locate(profile, name_hash, hash, &found);
    return found;
}

struct record *profile_find_next(struct profile *profile, uint64_t name_hash, uint64_t hash)
{
    struct record *found =
        profile->next < profile->records.count ? &profile->records.at[profile->next] : NULL;
    if (!found || found->name_hash != name_hash || found->hash != hash)
        locate(profile, name_hash, hash, &found);
    if (found)
        profile->next = (size_t)(found - profile->records.at) + 1;
    return found;
}

bool profile_index(struct profile *profile)
{
    table_free(&profile->positions);
    table_reserve(&profile->positions, profile->records.count);
    struct record *earlier = NULL;
    for (size_t i = 0; i < profile->records.count && !earlier; i++) {
        const struct record *record = &profile->records.at[i];
        if (i + PREFETCH_AHEAD < profile->records.count)
            profile_expect(profile, record[PREFETCH_AHEAD].name_hash, record[PREFETCH_AHEAD].hash);
        uint64_t key = locate(profile, record->name_hash, record->hash, &earlier);
        table_put(&profile->positions, key)->number = i + 1;
    }
    if (earlier)
        table_free(&profile->positions);
    return !earlier;
}

bool profile_adopt_records(struct profile *profile, struct profile *from)
{
    if (!profile_index(from))
        return false;
    free_records(profile);
    memcpy(&profile->records, &from->records, sizeof profile->records);
    profile->positions = from->positions;
    from->records.at = NULL;
    from->positions.slots = NULL;
    free_records(from);
    arena_adopt(&profile->arena, &from->arena);
    return true;
}

static unsigned scale(struct record *record, uint64_t weight)
{
    bool saturated = false;
    if (weight == 1 || record_is_pseudo(record))
        return 0;
    for (size_t i = 0; i < record->counter_count; i++)
        record->counters[i] = add_weighted(0, record->counters[i], weight, COUNT_MAX, &saturated);
    for (size_t i = 0; i < record_site_total(record); i++)
        for (size_t j = 0; j < record->sites[i].count; j++) {
            uint64_t *count = &record->sites[i].values[j].count;
            *count = add_weighted(0, *count, weight, UINT64_MAX, &saturated);
        }
    return saturated ? CLASH_OVERFLOW : 0;
}

static unsigned add_sites(struct arena *arena, struct record *sum, const struct record *more,
                          uint64_t weight, bool *saturated)
{
    unsigned clash = 0;
    for (size_t i = 0; !sum->summed && i < record_site_total(sum); i++)
        site_sort(&sum->sites[i]);
    sum->summed = true;
    for (enum value_kind kind = 0; kind < VALUE_KINDS; kind++) {
        if (sum->site_counts[kind] != more->site_counts[kind]) {
            clash = CLASH_SITES;
            continue;
        }
        for (size_t i = 0; i < sum->site_counts[kind]; i++)
            site_add(record_sites(sum, kind) + i, record_sites(more, kind) + i, weight, arena,
                     saturated);
    }
    return clash;
}

static unsigned add_record(struct arena *arena, struct record *sum, const struct record *more,
                           uint64_t weight)
{
    if (sum->counter_count != more->counter_count ||
        record_is_pseudo(sum) != record_is_pseudo(more))
        return CLASH_COUNTERS;
    if (record_is_pseudo(sum)) {
        if (more->counters[0] == COUNT_PSEUDO_HOT)
            sum->counters[0] = COUNT_PSEUDO_HOT;
        return 0;
    }
    bool saturated = false;
    for (size_t i = 0; i < sum->counter_count; i++)
        sum->counters[i] =
            add_weighted(sum->counters[i], more->counters[i], weight, COUNT_MAX, &saturated);
    unsigned clash = sum->bitmap_size != more->bitmap_size ? CLASH_BITMAP : 0;
    for (size_t i = 0; !clash && i < sum->bitmap_size; i++)
        sum->bitmap[i] |= more->bitmap[i];
    if (!clash && (sum->sites || record_site_total(more)))
        clash = add_sites(arena, sum, more, weight, &saturated);
    return clash | (saturated ? CLASH_OVERFLOW : 0);
}

unsigned profile_add(struct profile *profile, const struct record *record, uint64_t weight)
{
    struct record *sum = profile_find_next(profile, record->name_hash, record->hash);
    if (sum)
        return add_record(&profile->arena, sum, record, weight);
    uint64_t key = locate(profile, record->name_hash, record->hash, &sum);
    table_put(&profile->positions, key)->number = profile->records.count + 1;
    return scale(profile_append(profile, record), weight);
}

void profile_filter(struct profile *profile, bool (*keep)(void *context, const struct record *),
                    void *context)
{
    size_t kept = 0;
    for (size_t i = 0; i < profile->records.count; i++)
        if (keep(context, &profile->records.at[i]))
            profile->records.at[kept++] = profile->records.at[i];
    profile->records.count = kept;
    profile_index(profile);
}

void record_map_counts(struct record *record, uint64_t (*map)(uint64_t count, const void *context),
                       const void *context)
{
    for (size_t i = 0; i < record->counter_count; i++)
        record->counters[i] = map(record->counters[i], context);
    for (size_t i = 0; i < record_site_total(record); i++)
        for (size_t j = 0; j < record->sites[i].count; j++)
            record->sites[i].values[j].count = map(record->sites[i].values[j].count, context);
}

uint64_t record_hottest(const struct record *record)
{
    uint64_t hottest = 0;
    for (size_t i = 0; i < record->counter_count; i++)
        hottest = record->counters[i] > hottest ? record->counters[i] : hottest;
    return record_is_pseudo(record) ? 0 : hottest;
}

uint64_t record_total(const struct record *record)
{
    bool saturated;
    uint64_t total = 0;
    for (size_t i = 0; i < record->counter_count; i++)
        total = add_weighted(total, record->counters[i], 1, UINT64_MAX, &saturated);
    return record_is_pseudo(record) ? 0 : total;
}

uint64_t profile_total(const struct profile *profile)
{
    bool saturated;
    uint64_t total = 0;
    for (size_t i = 0; i < profile->records.count; i++)
        total =
            add_weighted(total, record_total(&profile->records.at[i]), 1, UINT64_MAX, &saturated);
    return total;
}

static void add_symbols(struct table *symbols, const struct name_set *set)
{
    for (size_t i = 0; i < set->positions.capacity; i++) {
        const struct table_slot *slot = &set->positions.slots[i];
        if (slot->value.number)
            table_put(symbols, slot->key)->pointer = set->names.at[slot->value.number - 1].text;
    }
}

struct table profile_symbols(const struct profile *profile)
{
    struct table symbols = {0};
    table_reserve(&symbols, profile->records.count + profile->target_names.names.count +
                                profile->vtable_names.names.count);
    for (size_t i = 0; i < profile->records.count; i++)
        table_put(&symbols, profile->records.at[i].name_hash)->pointer =
            profile->records.at[i].name;
    add_symbols(&symbols, &profile->target_names);
    add_symbols(&symbols, &profile->vtable_names);
    return symbols;
}
