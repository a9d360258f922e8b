/* The sets of names and binary ids that a profile keeps beside its records. */
#include "profile/profile.h"

#include <string.h>

uint64_t name_set_add(struct name_set *set, struct arena *arena, const void *text, size_t length)
{
    uint64_t hash = name_hash(text, length);
    union table_value *position = table_put(&set->positions, hash);
    if (!position->number) {
        vec_push(&set->names, (struct name){arena_copy(arena, text, length), length});
        position->number = set->names.count;
    }
    return hash;
}

void name_set_extend(struct name_set *set, struct arena *arena, const struct name_set *more)
{
    for (size_t i = 0; i < more->names.count; i++)
        name_set_add(set, arena, more->names.at[i].text, more->names.at[i].length);
}

bool name_set_unpack(struct name_set *set, struct arena *arena, const uint8_t *section, size_t size)
{
    struct buffer text = {0};
    size_t count = 0;
    bool ok = names_unpack(&text, section, size);
    struct name *names = ok ? names_split(&text, &count) : NULL;
    for (size_t i = 0; i < count; i++)
        name_set_add(set, arena, names[i].text, names[i].length);
    free(names);
    buffer_free(&text);
    return ok;
}

struct name *name_set_sorted(const struct name_set *set)
{
    struct name *names = xcalloc(set->names.count, sizeof *names);
    for (size_t i = 0; i < set->names.count; i++)
        names[i] = set->names.at[i];
    qsort(names, set->names.count, sizeof *names, name_bytewise);
    return names;
}

void name_set_free(struct name_set *set)
{
    vec_free(&set->names);
    table_free(&set->positions);
}
