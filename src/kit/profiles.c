#include "kit/profiles.h"

#include "kit/format.h"
#include "profile/read.h"
#include "profile/write.h"
#include "recipe/steps/callsite/clones.h"

#include <string.h>

enum { MAX_LANDMARKS = 16 };

static struct strings files_in_project(const struct profile *profile)
{
    struct strings files = {0};
    for (size_t i = 0; i < profile->records.count && files.count < MAX_LANDMARKS; i++) {
        const char *rest = text_after(profile->records.at[i].name, KIT_ROOT "/");
        const char *file = rest ? text_copy(rest, strcspn(rest, ";:")) : NULL;
        if (file && !strings_has(&files, file))
            strings_add(&files, file);
    }
    strings_sort(&files);
    return files;
}

static bool write_as_text(const struct profile *profile, const char *to, const char *landmarks)
{
    struct strings files = files_in_project(profile);
    if (files.count && !file_write_text(landmarks, text_format("%s\n", strings_join(&files, "\n"))))
        return false;
    return profile_write_text(profile, text_format("%s" KIT_TEXT_PROFILE, to),
                              &(struct write_options){0});
}

bool kit_copy_material(const char *from, const char *to, const char *landmarks)
{
    enum profile_kind kind = KIND_NONE;
    if (text_ends(from, ".profdata") && !profile_probe(from, &kind))
        return false;
    if (kind == KIND_NONE)
        return file_copy(from, to);
    struct profile profile = {0};
    bool ok = profile_read(&profile, from) && write_as_text(&profile, to, landmarks);
    profile_free(&profile);
    return ok;
}

bool kit_pool_clones(const struct step_context *context)
{
    struct profile profile = {0}, pool = {0};
    struct write_options options = {
        .version = indexed_version_for_llvm((unsigned)context->compiler->major)};
    bool ok = profile_read(&profile, context->profile);
    if (ok) {
        callsites_pool(&profile, &pool);
        size_t kept = 0;
        for (size_t i = 0; i < profile.records.count; i++) {
            const struct record *record = &profile.records.at[i], *sum = pool_find(&pool, record);
            struct clone_name clone;
            if (!clone_name_parse(record->name, &clone))
                profile.records.at[kept++] = sum ? *sum : *record;
        }
        profile.records.count = kept;
        ok = profile_write(&profile, context->profile, &options);
    }
    profile_free(&profile);
    profile_free(&pool);
    return ok;
}
