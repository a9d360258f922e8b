#include "engine/plain_tree.h"

#include "base/io/file.h"
#include "base/io/folder.h"
#include "base/io/path.h"
#include "engine/workspace/result.h"

#include <fcntl.h>
#include <string.h>

/* Of the project's own files, this much is copied. The rest are hard links, where they can be. */
enum { MOST_BYTES_COPIED = 16 << 20, BLOCK_BYTES = 4096 };

struct tree_copy {
    struct engine *engine;
    const struct build *build;
    const char *draft, *final;
    struct strings moved; /* the roots of the other areas that the build has written to */
};

static bool may_be_edited(const struct entry *entry)
{
    return !strchr(entry->name + 1, '/') || path_is_source(entry->name);
}

struct claim {
    struct entry *entry;
    bool may_be_edited;
};

static int by_priority(const void *left, const void *right)
{
    const struct claim *a = left, *b = right;
    if (a->may_be_edited != b->may_be_edited)
        return a->may_be_edited ? -1 : 1;
    return (a->entry->size > b->entry->size) - (a->entry->size < b->entry->size);
}

/* A change to a linked file would reach the project, so sources and small files are copied first.
 */
static void share_beyond_limit(struct listing *listing)
{
    VEC(struct claim) files = {0};
    for (size_t i = 0; i < listing->entries.count; i++)
        if (S_ISREG(listing->entries.at[i].mode) && listing->entries.at[i].role == ENTRY_AS_IS)
            vec_push(&files, (struct claim){&listing->entries.at[i],
                                            may_be_edited(&listing->entries.at[i])});
    vec_sort(&files, by_priority);
    off_t left = MOST_BYTES_COPIED;
    for (size_t i = 0; i < files.count; i++) {
        off_t bytes = (files.at[i].entry->size / BLOCK_BYTES + 1) * BLOCK_BYTES;
        if (bytes <= left)
            left -= bytes;
        else
            files.at[i].entry->role = ENTRY_SHARED;
    }
    vec_free(&files);
}

static const char *moved_path(const struct tree_copy *copy, const char *path)
{
    const struct engine_paths *paths = engine_paths(copy->engine);
    if (path_inside(path, paths->out))
        return path_join(copy->final, path_inside(path, paths->out));
    if (path_inside(path, paths->project))
        return text_format("%s/tree/%s", copy->final, path_inside(path, paths->project));
    for (size_t i = 0; i < copy->moved.count; i++)
        if (path_inside(path, copy->moved.at[i]))
            return text_format("%s/outside%s", copy->final, path);
    return path;
}

static bool copy_with_links_moved(const struct tree_copy *copy, struct listing *listing,
                                  const char *to)
{
    for (size_t i = 0; i < listing->entries.count; i++) {
        struct entry *entry = &listing->entries.at[i];
        if (S_ISLNK(entry->mode) && entry->role != ENTRY_HIDDEN)
            entry->text = moved_path(copy, entry->text);
    }
    return listing_copy(listing, to);
}

/* Copies a folder of the slot, and what shows through it of `lower`, which may be NULL. */
static bool flatten(const struct tree_copy *copy, const char *folder, const struct listing *lower,
                    const char *to)
{
    struct listing upper = {.root = folder}, rest = {.root = lower ? lower->root : NULL};
    bool ok = folder_make(path_folder(to)) && listing_read(&upper, NULL, NULL) &&
              copy_with_links_moved(copy, &upper, to);
    if (ok && lower) {
        listing_add_uncovered(&rest, lower, &upper);
        share_beyond_limit(&rest);
        ok = copy_with_links_moved(copy, &rest, to);
    }
    listing_free(&rest);
    listing_free(&upper);
    return ok;
}

static void find_moved_areas(struct tree_copy *copy)
{
    const struct project *project = &copy->engine->workspace.project;
    struct strings written = copy->build->made;
    for (size_t i = 0; i < written.count; i++) {
        size_t index = project_area_of(project, written.at[i]);
        if (path_inside(written.at[i], project->out) || index == project->areas.count)
            continue;
        const struct area *area = &project->areas.at[index];
        if (strings_has(&copy->moved, area->listing.root))
            continue;
        if (area->kind != AREA_OTHER ||
            file_has_code(engine_stored_path(copy->engine, copy->build, written.at[i])))
            strings_add(&copy->moved, area->listing.root);
    }
}

static bool write_outside(const struct tree_copy *copy)
{
    const struct project *project = &copy->engine->workspace.project;
    for (size_t i = 0; i < copy->moved.count; i++) {
        const char *root = copy->moved.at[i];
        size_t area = project_area_of(project, root);
        if (!flatten(copy, slot_layer(copy->build->slot, area), &project->areas.at[area].listing,
                     text_format("%s/outside%s", copy->draft, root)))
            return false;
        if (text_equal(copy->final, project->out))
            engine_warn(
                copy->engine,
                text_format("the build writes to '%s'; the result's own files for that are in '%s'",
                            root, moved_path(copy, root)));
    }
    return true;
}

static bool write_place(const struct tree_copy *copy)
{
    const struct workspace *workspace = &copy->engine->workspace;
    const char *place = slot_file(copy->build->slot, "place");
    struct strings names = folder_names(place);
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.at[i];
        bool overlaid = !workspace_uses_copies(workspace) && text_equal(name, "tree");
        if (text_matches(name, LIST("work", "logs", "repo")))
            continue;
        if (!result_may_use(workspace->paths.out, name))
            engine_warn(copy->engine, text_format("the result lacks the build's '../%s', because "
                                                  "the output folder has something of that name",
                                                  name));
        else if (!flatten(copy, path_join(place, name),
                          overlaid ? &workspace->project.areas.at[0].listing : NULL,
                          path_join(copy->draft, name)))
            return false;
    }
    /* A view has an empty folder there, to mount OUT on. */
    const char *out = path_inside(workspace->paths.out, workspace->paths.project);
    return !out || folder_remove(text_format("%s/tree/%s", copy->draft, out));
}

/* In a configured project, "make install" would otherwise go back to the project's own programs. */
static bool point_at_tree(const struct tree_copy *copy, const char *path)
{
    const struct engine_paths *paths = engine_paths(copy->engine);
    struct buffer old = {0}, new = {0};
    struct stat status;
    if (stat(path, &status) != 0)
        return true;
    bool ok = file_read(path, &old);
    const char *text = buffer_text(&old), *rest = text;
    for (const char *found; (found = path_find_in_text(text, rest, paths->project));) {
        bool is_output = text_starts(found, paths->out);
        buffer_add(&new, rest, (size_t)(found - rest));
        buffer_add_text(&new, is_output ? paths->project : path_join(copy->final, "tree"));
        rest = found + strlen(paths->project);
    }
    buffer_add_text(&new, rest);
    ok = ok && folder_remove(path) && file_write(path, new.bytes, new.size, OUTPUT_CACHED);
    chmod(path, status.st_mode);
    utimensat(AT_FDCWD, path, (struct timespec[]){status.st_atim, status.st_mtim}, 0);
    buffer_free(&old);
    buffer_free(&new);
    return ok;
}

bool plain_tree_write(struct engine *engine, const struct build *build, const char *draft,
                      const char *final)
{
    struct tree_copy copy = {engine, build, draft, .final = final};
    const struct strings *configured = &engine->workspace.project.configured;
    find_moved_areas(&copy);
    bool ok = write_place(&copy) && write_outside(&copy);
    for (size_t i = 0; ok && i < configured->count; i++) {
        ok = point_at_tree(&copy, text_format("%s/tree%s", draft, configured->at[i]));
        if (text_ends(configured->at[i], "/build.ninja") &&
            !workspace_uses_copies(&engine->workspace) &&
            path_exists(text_format("%s/tree%s", draft, configured->at[i])))
            engine_warn(engine, "the project was configured outside temper, so ninja would build "
                                "the result's tree again without the recipe; configure in --build");
    }
    return ok;
}
