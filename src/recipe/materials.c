#include "recipe/materials.h"

#include "base/folder.h"
#include "base/map.h"
#include "base/path.h"
#include "profile/read.h"
#include "profile/write.h"

#include <dirent.h>
#include <string.h>

static const char PORTABLE_ROOT[] = "/temper-root";

enum { FILES_TO_LOCATE = 200 };

static bool copy_matching(const char *from, const char *to, const char *const *patterns)
{
    DIR *folder = opendir(from);
    if (!folder)
        return !path_exists(from) || fail("cannot list '%s': %m", from);
    bool ok = folder_make(to);
    for (struct dirent *entry; ok && (entry = readdir(folder));) {
        const char *path = path_join(from, entry->d_name);
        if (text_matches(entry->d_name, patterns))
            ok = (path_is_file(path) || fail("cannot read '%s': it is not a file", path)) &&
                 file_copy(path, path_join(to, entry->d_name));
    }
    closedir(folder);
    return ok;
}

static bool copy_all_but_profdata(const char *from, const char *to)
{
    return copy_matching(from, to, LIST("*.afdo", "*.txt")) &&
           copy_matching(path_join(from, "gcda"), path_join(to, "gcda"), LIST("*.gcda")) &&
           copy_matching(path_join(from, "bolt"), path_join(to, "bolt"), LIST("*.fdata"));
}

bool materials_copy(const char *from, const char *to)
{
    return copy_all_but_profdata(from, to) && copy_matching(from, to, LIST("*.profdata"));
}

struct move {
    const char *from, *to;
};

static bool move_name(void *context, const char *name, struct buffer *renamed)
{
    const struct move *move = context;
    const char *rest = text_after(name, move->from);
    if (!rest || rest[0] != '/')
        return false;
    buffer_printf(renamed, "%s%s", move->to, rest);
    return true;
}

/* Where `file` was, judging by the longest end of its path that exists below `folder`. */
static const char *former_folder(const char *file, const char *folder)
{
    for (const char *end = file; end; end = strchr(end + 1, '/'))
        if (path_exists(text_format("%s%s", folder, end)))
            return text_copy(file, (size_t)(end - file));
    return NULL;
}

/* Each file that the profile names votes. The sources may be beside the current folder, when that
 * is a build folder. */
static struct move infer_move(const struct profile *profile, const char *root)
{
    struct map seen = {0}, votes = {0};
    struct move best = {PORTABLE_ROOT, root};
    uint64_t most = 0;
    for (size_t i = 0; i < profile->records.count && seen.count < FILES_TO_LOCATE; i++) {
        const char *name = profile->records.at[i].name;
        size_t length = strcspn(name, ";:");
        if (name[0] != '/' || map_put(&seen, name, length)->number++)
            continue;
        struct move move = {former_folder(text_copy(name, length), root), root};
        if (!move.from)
            move = (struct move){former_folder(text_copy(name, length), path_folder(root)),
                                 path_folder(root)};
        uint64_t count = move.from ? ++map_put(&votes, move.from, strlen(move.from))->number : 0;
        if (count > most) {
            most = count;
            best = move;
        }
    }
    map_free(&seen);
    map_free(&votes);
    return best;
}

/* Without `move.from`, infers the move. Anything but an instrumentation profile is just copied. */
static bool transfer(const struct step_context *context, const char *from, const char *to,
                     struct move move)
{
    enum profile_kind kind;
    if (!profile_probe(from, &kind))
        return false;
    if (kind == KIND_NONE)
        return file_copy(from, to);
    struct profile profile = {0};
    struct write_options options = {
        .version = indexed_version_for_llvm((unsigned)context->compiler->major)};
    bool ok = profile_read(&profile, from);
    if (ok) {
        move = move.from ? move : infer_move(&profile, context->root);
        profile_rename(&profile, move_name, &move);
        ok = profile_write(&profile, to, &options);
    }
    profile_free(&profile);
    return ok;
}

static bool transfer_all(const struct step_context *context, const char *from, const char *to,
                         struct move move)
{
    const char *name = path_name(context->profile);
    return copy_all_but_profdata(from, to) &&
           (!text_ends(name, ".profdata") || !path_is_file(path_join(from, name)) ||
            transfer(context, path_join(from, name), path_join(to, name), move));
}

bool materials_export(const struct step_context *context, const char *folder)
{
    return transfer_all(context, context->materials, folder,
                        (struct move){context->root, PORTABLE_ROOT});
}

bool materials_import(const struct step_context *context, const char *folder)
{
    return transfer_all(context, folder, context->materials,
                        (struct move){PORTABLE_ROOT, context->root});
}

bool materials_import_profile(const struct step_context *context, const char *path)
{
    if (path_is_folder(path))
        return copy_matching(path, context->profile, LIST("*.gcda"));
    return transfer(context, path, context->profile, (struct move){0});
}
