#include "engine/workspace/slot.h"

#include "base/io/file.h"
#include "base/io/folder.h"
#include "base/io/path.h"
#include "base/map.h"
#include "engine/workspace/bazel.h"
#include "engine/workspace/isolation.h"
#include "engine/workspace/mounts.h"
#include "engine/workspace/result.h"
#include "toolchain/files/fields.h"

#include <string.h>
#include <unistd.h>

/* Marks a slot whose folders are in OUT. After a kill, they are lost. */
static const char AWAY[] = "away";
static const char CONTENTS[] = "contents";

static void hide_bookkeeping(void *unused, const FTSENT *found, struct entry *entry)
{
    (void)unused;
    bool is_layer = text_matches(found->fts_name, LIST("place", "outside"));
    if ((found->fts_level == 1 && !is_layer) || text_equal(entry->name, "/place/bin"))
        entry->role = ENTRY_HIDDEN;
}

/* Calls `take` with each name in the slot's layers, and a stamp that tells whether it has changed.
 */
static bool each_content(const struct slot *slot,
                         void (*take)(void *context, const char *name, const char *stamp),
                         void *context)
{
    struct listing listing = {.root = slot->folder};
    bool ok = listing_read(&listing, hide_bookkeeping, NULL);
    for (size_t i = 0; ok && i < listing.entries.count; i++) {
        const struct entry *entry = &listing.entries.at[i];
        struct timespec time = S_ISREG(entry->mode) ? entry->modified : (struct timespec){0};
        if (entry->role != ENTRY_HIDDEN || S_ISCHR(entry->mode))
            take(context, entry->name,
                 text_format("%o %jd.%ld", entry->mode & S_IFMT, (intmax_t)time.tv_sec,
                             time.tv_nsec));
    }
    listing_free(&listing);
    return ok;
}

static void add_content(void *records, const char *name, const char *stamp)
{
    fields_add(records, name, LIST(stamp));
}

bool slot_seal(struct workspace *workspace, const struct slot *slot)
{
    struct buffer records = {0};
    bool ok = slot_enter(workspace, NULL) && each_content(slot, add_content, &records) &&
              file_write(slot_file(slot, CONTENTS), records.bytes, records.size, OUTPUT_CACHED);
    buffer_free(&records);
    return ok;
}

struct comparison {
    const struct slot *slot;
    struct map sealed; /* from a name to its stamp */
    size_t unchanged;
};

static void compare_content(void *context, const char *name, const char *stamp)
{
    struct comparison *comparison = context;
    const union map_value *sealed = map_get(&comparison->sealed, name, strlen(name) + 1);
    if (sealed)
        comparison->unchanged += text_equal(sealed->pointer, stamp);
    else
        folder_remove(slot_file(comparison->slot, name + 1));
}

static bool restore_contents(const struct slot *slot)
{
    struct buffer records = {0};
    struct strings record;
    struct comparison comparison = {.slot = slot};
    if (!path_exists(slot_file(slot, CONTENTS)))
        return true;
    bool ok = file_read(slot_file(slot, CONTENTS), &records);
    for (size_t offset = 0; fields_next(&records, &offset, &record) && record.count == 2;)
        map_put(&comparison.sealed, record.at[0], strlen(record.at[0]) + 1)->pointer =
            (void *)record.at[1];
    ok = ok && each_content(slot, compare_content, &comparison) &&
         comparison.unchanged == comparison.sealed.count;
    map_free(&comparison.sealed);
    buffer_free(&records);
    return ok;
}

static void resume(struct slot *slot)
{
    struct work_record record;
    if (path_exists(slot_file(slot, AWAY)) ||
        !record_find(slot_file(slot, "record"), slot->record.key, &record) ||
        !restore_contents(slot))
        return;
    char *rest;
    slot->record = record;
    slot->started.tv_sec = strtoll(record_fact(&record, "started"), &rest, 10);
    slot->started.tv_nsec = strtol(rest, NULL, 10);
}

struct slot *slot_find(struct workspace *workspace, const char *name, struct work_key *key)
{
    work_key_add(key, "common", LIST(workspace->key));
    const char *hash = work_key_finish(key);
    const char *folder = text_format("%s/phases/%.200s-%s", workspace->work, name, hash);
    for (size_t i = 0; i < workspace->slots.count; i++)
        if (text_equal(workspace->slots.at[i]->folder, folder))
            return workspace->slots.at[i];
    struct slot *slot = forever_alloc(sizeof *slot);
    *slot = (struct slot){.folder = folder, .record.key = hash};
    vec_push(&workspace->slots, slot);
    /* A record's inputs are as the user sees them. */
    if (slot_enter(workspace, NULL))
        resume(slot);
    return slot;
}

bool slot_record(struct slot *slot)
{
    struct work_record finished = slot->record;
    finished.result_id = record_new_result_id();
    record_add_fact(&finished, "started",
                    text_format("%jd %ld", (intmax_t)slot->started.tv_sec, slot->started.tv_nsec));
    if (!record_write(&finished, slot_file(slot, "record")))
        return false;
    slot->record = finished;
    return true;
}

void slot_fail(struct slot *slot, const struct failure *failure)
{
    struct failure *kept = forever_alloc(sizeof *kept);
    *kept = *failure;
    slot->failure = kept;
}

void slot_close_views(struct slot *slot)
{
    if (slot->view > 0)
        close(slot->view);
    if (slot->compiling_view > 0)
        close(slot->compiling_view);
    slot->view = slot->compiling_view = 0;
}

bool slot_empty(struct workspace *workspace, struct slot *slot)
{
    if (!slot_enter(workspace, NULL))
        return false;
    slot_close_views(slot);
    slot->record = (struct work_record){.key = slot->record.key};
    slot->started = file_clock();
    return folder_remove(slot_file(slot, "record")) && folder_renew(slot->folder);
}

static bool add_project(const struct workspace *workspace, const struct slot *slot)
{
    const struct project *project = &workspace->project;
    if (workspace_uses_copies(workspace))
        return listing_copy(&project->areas.at[0].listing, slot_layer(slot, 0));
    for (size_t i = 0; i < project->areas.count; i++)
        if (!folder_make(slot_layer(slot, i)) ||
            !listing_prepare_overlay(&project->areas.at[i].listing, slot_layer(slot, i)))
            return false;
    /* For "cd ../build && ../NAME/configure". */
    const char *name = path_name(project->root);
    if (text_equal(name, "tree") || text_equal(name, "bin") || !result_may_use(project->out, name))
        return true;
    const char *link = path_join(slot_file(slot, "place"), name);
    return !strstr(project->build, text_format("../%s", name)) || symlink("tree", link) == 0 ||
           fail("cannot create '%s': %m", link);
}

static bool copy_layers(const char *from, const char *to)
{
    const char *outside = path_join(from, "outside");
    if (path_exists(outside) && !folder_copy(outside, path_join(to, "outside")))
        return false;
    return folder_copy(path_join(from, "place"), path_join(to, "place"));
}

bool slot_snapshot(struct workspace *workspace, const char *folder)
{
    const struct slot *slot = workspace->entered;
    if (!slot_enter(workspace, NULL) || !folder_renew(folder))
        return false;
    return copy_layers(slot->folder, folder) && folder_renew(path_join(folder, "place/bin"));
}

bool slot_begin_build(struct workspace *workspace, struct slot *slot, const char *snapshot)
{
    const struct project *project = &workspace->project;
    if (!slot_empty(workspace, slot))
        return false;
    if (snapshot)
        return copy_layers(snapshot, slot->folder) && slot_enter(workspace, slot);
    if (!folder_make(slot_file(slot, "place/bin")))
        return false;
    if (!add_project(workspace, slot) || !slot_enter(workspace, slot))
        return false;
    return !bazel_builds(project->root, project->build) || bazel_configure(project->tree);
}

/* Moves the folders in `from`, but for those of the names `staying`. */
static bool move_folders(const char *from, const char *to, const struct strings *staying)
{
    struct strings names = folder_names(from);
    for (size_t i = 0; i < names.count; i++) {
        const char *path = path_join(from, names.at[i]);
        if (path_is_folder(path) && !strings_has(staying, names.at[i]) &&
            !folder_move(path, path_join(to, names.at[i])))
            return false;
    }
    return true;
}

static bool enter_copy(struct workspace *workspace, struct slot *slot)
{
    const char *out = workspace->paths.out;
    struct slot *old = workspace->entered;
    if (!workspace->residents.count && !result_set_aside(out, &workspace->residents))
        return false;
    if (old && !move_folders(out, slot_file(old, "place"), &workspace->residents))
        return false;
    workspace->entered = slot;
    if (old && !folder_remove(slot_file(old, AWAY)))
        return false;
    return !slot || (file_write_text(slot_file(slot, AWAY), "") &&
                     move_folders(slot_file(slot, "place"), out, &workspace->residents));
}

static bool enter_view(struct workspace *workspace, struct slot *slot)
{
    const char *project = workspace->paths.project;
    if (!mounts_enter(workspace->home_view, project))
        return false;
    workspace->entered = NULL;
    if (!slot)
        return true;
    if (slot->view <= 0 && (slot->view = isolation_view(workspace, slot)) < 0) {
        mounts_enter(workspace->home_view, project);
        return false;
    }
    workspace->entered = slot;
    return mounts_enter(slot->view, project);
}

bool slot_enter(struct workspace *workspace, struct slot *slot)
{
    if (slot == workspace->entered)
        return true;
    return workspace_uses_copies(workspace) ? enter_copy(workspace, slot)
                                            : enter_view(workspace, slot);
}

bool slot_host(struct workspace *workspace, struct process *process, bool compiles)
{
    struct slot *slot = workspace->entered;
    process->folder = workspace->paths.tree;
    if (workspace_uses_copies(workspace))
        return true;
    if (compiles && slot->compiling_view <= 0) {
        slot->compiling_view = isolation_compiling_view(workspace, slot);
        if (!mounts_enter(slot->view, workspace->paths.project) || slot->compiling_view < 0)
            return false;
    }
    process->mounts = compiles ? slot->compiling_view : slot->view;
    return true;
}

const char *slot_stored_path(const struct workspace *workspace, const struct slot *slot,
                             const char *path)
{
    const struct project *project = &workspace->project;
    for (const char *const *shared = LIST(workspace->work, workspace->paths.logs, workspace->repo);
         *shared; shared++)
        if (path_inside(path, *shared))
            return NULL;
    const char *name = path_inside(path, project->out);
    if (name && workspace_uses_copies(workspace) && slot == workspace->entered)
        return path;
    if (name)
        return path_join(slot_file(slot, "place"), name);
    size_t area = project_area_of(project, path);
    if (workspace_uses_copies(workspace) || area == project->areas.count)
        return NULL;
    return path_join(slot_layer(slot, area),
                     path_inside(path, project->areas.at[area].listing.root));
}

bool slot_files(const struct workspace *workspace, const struct slot *slot, struct timespec since,
                struct strings *files)
{
    const struct project *project = &workspace->project;
    bool moved = workspace_uses_copies(workspace) && slot == workspace->entered;
    const char *place = moved ? project->out : slot_file(slot, "place");
    struct strings names = folder_names(place);
    bool ok = true;
    for (size_t i = 0; ok && i < names.count; i++)
        if (!text_equal(names.at[i], "bin") && !strings_has(&workspace->residents, names.at[i]))
            ok = files_since(path_join(place, names.at[i]), path_join(project->out, names.at[i]),
                             since, files);
    for (size_t i = 1; ok && !workspace_uses_copies(workspace) && i < project->areas.count; i++)
        ok = files_since(slot_layer(slot, i), project->areas.at[i].listing.root, since, files);
    strings_sort(files);
    return ok;
}
