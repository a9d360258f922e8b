#include "recipe/materials.h"

#include "base/io/folder.h"
#include "base/io/path.h"
#include "base/io/settings.h"
#include "base/map.h"
#include "profile/commands/similar.h"
#include "profile/read.h"

#include <string.h>

static const char PORTABLE_ROOT[] = "/temper-root";

enum { FILES_TO_LOCATE = 200 };

static const char INDEX_FILE[] = "materials.txt";
static const struct settings_format INDEX = {"temper-materials", 1, (const char *const[]){NULL},
                                             LIST("has")};
/* These need no line in the index. */
static const char *const USUAL_NAMES[] = {"profile.profdata", "profile.afdo", "gcda", "bolt",
                                          "callsites.txt",    "groups.txt",   NULL};

static bool add_indexed_names(const char *folder, struct strings *names)
{
    struct settings index = {0};
    const char *path = path_join(folder, INDEX_FILE);
    if (path_exists(path) && !settings_read(path, &INDEX, &index))
        return false;
    for (size_t i = 0; i < index.count; i++) {
        const char *name = index.at[i].value;
        if (name[0] == '.' || strchr(name, '/')) {
            fail("expected the name of a file in the recipe, found '%.60s'", name);
            return settings_blame(&index, &index.at[i]);
        }
        strings_add(names, name);
    }
    return true;
}

bool materials_names(const char *folder, struct strings *names)
{
    *names = (struct strings){0};
    strings_extend(names, USUAL_NAMES);
    strings_add(names, INDEX_FILE);
    return add_indexed_names(folder, names);
}

static bool write_index(const struct strings *names, const char *folder)
{
    struct buffer lines = {0};
    for (size_t i = 0; i < names->count; i++)
        if (!text_matches(names->at[i], USUAL_NAMES))
            buffer_printf(&lines, "has %s\n", names->at[i]);
    const char *text = buffer_finish(&lines);
    return !*text || file_write_text(path_join(folder, INDEX_FILE),
                                     text_format("%s %u\n%s", INDEX.name, INDEX.version, text));
}

/* Copies a file, or the files below a folder whose names match. */
static bool copy_whole(const char *from, const char *to, const char *pattern)
{
    if (!path_is_folder(from))
        return (path_is_file(from) || fail("cannot read '%s': it is not a file", from)) &&
               file_copy(from, to);
    struct strings files = {0};
    bool ok = folder_files(from, &files) && folder_make(to);
    for (size_t i = 0; ok && i < files.count; i++) {
        const char *copy = path_join(to, path_inside(files.at[i], from));
        if (text_matches(path_name(copy), LIST(pattern)))
            ok = folder_make(path_folder(copy)) && file_copy(files.at[i], copy);
    }
    return ok;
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
        ok = profile_rewrite(&profile, from, to, options);
    }
    profile_free(&profile);
    return ok;
}

static bool transfer_all(const struct step_context *context, const struct strings *names,
                         struct move folders, struct move roots)
{
    bool ok = true;
    for (size_t i = 0; ok && i < names->count; i++) {
        const char *from = path_join(folders.from, names->at[i]);
        const char *to = path_join(folders.to, names->at[i]);
        if (text_ends(from, ".profdata") && path_is_file(from))
            ok = transfer(context, from, to, roots);
        else if (path_exists(from))
            ok = copy_whole(from, to, "*");
    }
    return ok;
}

bool materials_export(const struct step_context *context, const char *folder)
{
    struct strings names = folder_names(context->materials);
    return transfer_all(context, &names, (struct move){context->materials, folder},
                        (struct move){context->root, PORTABLE_ROOT}) &&
           write_index(&names, folder);
}

bool materials_import(const struct step_context *context, const char *folder)
{
    struct strings names = {0};
    strings_extend(&names, USUAL_NAMES);
    return add_indexed_names(folder, &names) &&
           transfer_all(context, &names, (struct move){folder, context->materials},
                        (struct move){PORTABLE_ROOT, context->root});
}

bool materials_import_profile(const struct step_context *context, const char *path)
{
    if (path_is_folder(path))
        return copy_whole(path, context->profile, "*.gcda");
    return transfer(context, path, context->profile, (struct move){0});
}
