#include "sample/record/recording.h"

#include "base/text.h"

#include <string.h>

struct build_id build_id_from(const void *bytes, size_t size)
{
    struct build_id id = {0};
    memcpy(id.bytes, bytes, size < BUILD_ID_MAX ? size : BUILD_ID_MAX);
    return id;
}

bool build_id_known(const struct build_id *id)
{
    return memcmp(id, &(struct build_id){0}, sizeof *id) != 0;
}

const char *build_id_text(const struct build_id *id)
{
    size_t size = BUILD_ID_MAX;
    while (size > 4 && memcmp(id->bytes + size - 4, "\0\0\0", 4) == 0)
        size -= 4;
    return text_hex(id->bytes, size);
}

struct module *recording_module(struct recording *recording, const char *path, size_t length,
                                struct build_id build_id)
{
    struct buffer key = {0};
    buffer_add(&key, &build_id, sizeof build_id);
    buffer_add(&key, path, length);
    union map_value *known = map_get(&recording->modules_by_key, key.bytes, key.size);
    if (!known) {
        const char *kept = arena_copy(&recording->arena, key.bytes, key.size);
        struct module *module = arena_alloc(&recording->arena, sizeof *module);
        *module = (struct module){.path = kept + sizeof build_id, .build_id = build_id};
        vec_push(&recording->modules, module);
        known = map_put(&recording->modules_by_key, kept, key.size);
        known->pointer = module;
    }
    buffer_free(&key);
    return known->pointer;
}

void recording_free(struct recording *recording)
{
    for (size_t i = 0; i < recording->modules.count; i++) {
        struct module *module = recording->modules.at[i];
        tally_free(&module->hits);
        tally_free(&module->callers);
        tally_free(&module->ranges);
        tally_free(&module->branches);
    }
    vec_free(&recording->modules);
    map_free(&recording->modules_by_key);
    arena_free(&recording->arena);
    *recording = (struct recording){0};
}
