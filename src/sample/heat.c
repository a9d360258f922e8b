#include "sample/heat.h"

#include "profile/names.h"
#include "profile/read.h"
#include "sample/sample.h"

#include <inttypes.h>
#include <string.h>

/* Until the functions are sorted, `ranks` gives each one's position plus 1. */
static void add(struct heat *heat, const char *name, size_t length, uint64_t hottest)
{
    const union map_value *known = map_get(&heat->ranks, name, length);
    if (!known) {
        name = arena_copy(&heat->arena, name, length);
        vec_push(&heat->functions, (struct function_heat){name, hottest});
        map_put(&heat->ranks, name, length)->number = heat->functions.count;
    } else if (heat->functions.at[known->number - 1].hottest < hottest) {
        heat->functions.at[known->number - 1].hottest = hottest;
    }
}

static bool read_counts(const char *path, struct heat *heat)
{
    struct profile profile = {0};
    bool ok = profile_read(&profile, path);
    for (size_t i = 0; ok && i < profile.records.count; i++) {
        const struct record *record = &profile.records.at[i];
        if (!record_is_pseudo(record))
            add(heat, record->name, record->name_length, record_hottest(record));
    }
    profile_free(&profile);
    return ok;
}

static uint64_t hottest_line(const struct sample_function *function)
{
    uint64_t hottest = function->head;
    for (uint32_t i = 0; i < function->lines.count; i++)
        if (function->lines.at[i].count > hottest)
            hottest = function->lines.at[i].count;
    return hottest;
}

static bool read_samples(const char *path, struct heat *heat)
{
    struct sample_profile profile = {0};
    bool ok = sample_read(path, &profile);
    if (ok)
        sample_flatten(&profile);
    for (size_t i = 0; ok && i < profile.functions.count; i++) {
        const struct sample_function *function = profile.functions.at[i];
        add(heat, function->name->text, function->name->length, hottest_line(function));
    }
    for (size_t i = 0; ok && i < profile.symbols.count; i++) {
        const struct sample_name *symbol = profile.symbols.at[i];
        if (!sample_find(&profile, symbol->text, symbol->length))
            add(heat, symbol->text, symbol->length, 0);
    }
    sample_free(&profile);
    return ok;
}

static int coldest_first(const void *left, const void *right)
{
    const struct function_heat *a = left, *b = right;
    return a->hottest == b->hottest ? strcmp(a->name, b->name) : a->hottest < b->hottest ? -1 : 1;
}

bool heat_read(const char *path, struct heat *heat)
{
    enum profile_kind kind;
    if (!profile_probe(path, &kind))
        return false;
    heat->sampled = kind == KIND_NONE;
    if (!(heat->sampled ? read_samples : read_counts)(path, heat))
        return false;
    vec_sort(&heat->functions, coldest_first);
    for (size_t i = 0; i < heat->functions.count; i++) {
        const struct function_heat *function = &heat->functions.at[i];
        map_put(&heat->ranks, function->name, strlen(function->name))->number = i;
        heat->never_ran += function->hottest == 0;
    }
    return true;
}

void heat_free(struct heat *heat)
{
    vec_free(&heat->functions);
    map_free(&heat->ranks);
    arena_free(&heat->arena);
}

const char *heat_caveat(const struct heat *heat)
{
    if (heat->never_ran)
        return NULL;
    return heat->sampled ? "looks sparse: it has no list of the program's symbols, so no function "
                           "is known never to run"
                         : "looks sparse: it has no function that never ran; merge it without "
                           "--sparse";
}

size_t heat_cold_count(const struct heat *heat, double percent)
{
    size_t lowest = (size_t)(heat->functions.count * percent / 100);
    return lowest > heat->never_ran ? lowest : heat->never_ran;
}

/* A sample profile may know only a name's hash. A front-end profile has "file:name". */
static const union map_value *find_by_other_name(const struct heat *heat, const char *name)
{
    struct buffer other = {0};
    const char *separator = strrchr(name, ';');
    if (heat->sampled)
        buffer_printf(&other, "%" PRIu64, name_hash(name, strlen(name)));
    else if (separator)
        buffer_printf(&other, "%.*s:%s", (int)(separator - name), name, separator + 1);
    const union map_value *rank =
        other.size ? map_get(&heat->ranks, other.bytes, other.size) : NULL;
    buffer_free(&other);
    return rank;
}

bool heat_is_cold(const struct heat *heat, double percent, const char *name)
{
    const union map_value *rank = map_get(&heat->ranks, name, strlen(name));
    if (!rank)
        rank = find_by_other_name(heat, name);
    return rank && rank->number < heat_cold_count(heat, percent);
}
