#include "recipe/short_profile.h"

#include "base/io/folder.h"
#include "base/io/path.h"
#include "base/map.h"
#include "profile/read.h"
#include "profile/write.h"
#include "toolchain/profiles/short_names.h"
#include "toolchain/profiles/stage_profile.h"

#include <inttypes.h>

/* 0 if the function is not static. Before clang 18, a colon ends the file. */
static size_t file_length(const char *name)
{
    const char *end = strrchr(name, ';');
    end = end ? end : strrchr(name, ':');
    return end ? (size_t)(end - name) : 0;
}

const char *short_profile_name(const char *name)
{
    const char *slash = memrchr(name, '/', file_length(name));
    return slash ? slash + 1 : name;
}

static bool write_sources(const struct profile *profile, const char *path)
{
    struct map seen = {0};
    struct buffer list = {0};
    for (size_t i = 0; i < profile->records.count; i++) {
        const char *name = profile->records.at[i].name;
        size_t length = file_length(name);
        if (length && !map_put(&seen, name, length)->number++)
            buffer_printf(&list, "%.*s\n", (int)length, name);
    }
    bool ok = file_write(path, list.bytes, list.size, OUTPUT_CACHED);
    map_free(&seen);
    buffer_free(&list);
    return ok;
}

/* The names that must stay whole, or two records would become one. That would change the summary,
 * and LTO refuses objects whose profiles have different summaries. */
static struct map find_clashes(const struct profile *profile)
{
    struct map taken = {0}, clashes = {0};
    for (size_t i = 0; i < profile->records.count; i++) {
        const struct record *record = &profile->records.at[i];
        const char *name = short_profile_name(record->name);
        if (name == record->name)
            continue;
        const char *key = text_format("%" PRIx64 " %s", record->hash, name);
        if (profile_find(profile, name_hash(name, strlen(name)), record->hash) ||
            map_put(&taken, key, strlen(key))->number++)
            map_put(&clashes, record->name, record->name_length);
    }
    map_free(&taken);
    return clashes;
}

static bool shorten(void *clashes, const char *name, struct buffer *renamed)
{
    const char *short_name = short_profile_name(name);
    if (short_name == name || map_get(clashes, name, strlen(name)))
        return false;
    buffer_add_text(renamed, short_name);
    return true;
}

static bool write_shortened(struct profile *profile, const char *path, unsigned llvm)
{
    struct map clashes = find_clashes(profile);
    profile_rename(profile, shorten, &clashes);
    map_free(&clashes);
    return profile_write(profile, path,
                         &(struct write_options){.version = indexed_version_for_llvm(llvm)});
}

bool short_profile_add(const struct step_context *context, struct stage *stage)
{
    const char *path = stage_profile(stage), *folder = path_join(context->scratch, "short-names");
    if (!path || context->compiler->kind != COMPILER_CLANG)
        return true;
    stage_add_hook(stage, &short_names_hook, folder);
    struct profile profile = {0};
    bool ok = folder_make(folder) && profile_read(&profile, path);
    ok = ok && write_sources(&profile, path_join(folder, SHORT_SOURCES));
    ok = ok && write_shortened(&profile, path_join(folder, SHORT_PROFILE),
                               (unsigned)context->compiler->major);
    profile_free(&profile);
    return ok;
}
