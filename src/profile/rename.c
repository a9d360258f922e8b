/* Giving a profile's functions and vtables other names. */
#include "profile/profile.h"

struct renamer {
    bool (*rename)(void *context, const char *name, struct buffer *renamed);
    void *context;
    struct buffer text;
    struct table hashes; /* from each changed name's old hash to its new one */
};

/* The new name, valid until the next call, or the old one. */
static struct name new_name(struct renamer *renamer, struct name old, uint64_t *hash)
{
    renamer->text.size = 0;
    if (!renamer->rename(renamer->context, old.text, &renamer->text) || !renamer->text.size)
        return old;
    struct name name = {buffer_text(&renamer->text), renamer->text.size};
    union table_value *change = table_put(&renamer->hashes, *hash);
    change->number = *hash = name_hash(name.text, name.length);
    return name;
}

static void follow(const struct renamer *renamer, uint64_t *hash)
{
    uint64_t changed = table_get(&renamer->hashes, *hash).number;
    if (changed)
        *hash = changed;
}

static void follow_sites(const struct renamer *renamer, struct record *record, enum value_kind kind)
{
    struct site *sites = record_sites(record, kind);
    for (size_t i = 0; i < record->site_counts[kind]; i++)
        for (size_t j = 0; j < sites[i].count; j++)
            follow(renamer, &sites[i].values[j].value);
    record->summed = false;
}

static void rename_set(struct renamer *renamer, struct name_set *set, struct arena *arena)
{
    struct name_set old = *set;
    *set = (struct name_set){0};
    for (size_t i = 0; i < old.names.count; i++) {
        uint64_t hash = name_hash(old.names.at[i].text, old.names.at[i].length);
        struct name name = new_name(renamer, old.names.at[i], &hash);
        name_set_add(set, arena, name.text, name.length);
    }
    name_set_free(&old);
}

void profile_rename(struct profile *profile,
                    bool (*rename)(void *context, const char *name, struct buffer *renamed),
                    void *context)
{
    struct renamer renamer = {.rename = rename, .context = context};
    struct record *records = profile->records.at;
    size_t count = profile->records.count;
    for (size_t i = 0; i < count; i++) {
        struct name old = {records[i].name, records[i].name_length};
        struct name name = new_name(&renamer, old, &records[i].name_hash);
        if (name.text != old.text)
            records[i].name = arena_copy(&profile->arena, name.text, name.length);
        records[i].name_length = (uint32_t)name.length;
    }
    rename_set(&renamer, &profile->vtable_names, &profile->arena);
    rename_set(&renamer, &profile->target_names, &profile->arena);
    for (size_t i = 0; i < profile->traces.count; i++)
        for (size_t j = 0; j < profile->traces.at[i].count; j++)
            follow(&renamer, &profile->traces.at[i].name_hashes[j]);

    profile->records.at = NULL;
    vec_free(&profile->records);
    table_free(&profile->positions);
    for (size_t i = 0; i < count; i++) {
        follow_sites(&renamer, &records[i], VALUE_CALL_TARGET);
        follow_sites(&renamer, &records[i], VALUE_VTABLE);
        if (profile_add(profile, &records[i], 1) & CLASH_COUNTERS)
            warn("two different functions are now named '%s'; the second is dropped",
                 records[i].name);
    }
    free(records);
    table_free(&renamer.hashes);
    buffer_free(&renamer.text);
}
