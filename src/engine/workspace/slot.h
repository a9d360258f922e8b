/* Each phase has a slot, a folder of OUT/work/phases:
 *
 *     record       see engine/record.h; it is written last
 *     contents     what the build left: see slot_seal()
 *     materials/   what a step has made
 *     place/       what a build's commands see at OUT: tree/, bin/, and anything made beside them
 *     outside/N/   what they have written to area N of the project
 *
 * With isolation, place/tree and outside/N are the upper folders of overlays, and each build has a
 * view of its own. Otherwise place/tree is a copy, and one slot at a time is moved into OUT. */
#pragma once

#include "base/io/path.h"
#include "engine/failure.h"
#include "engine/record.h"

struct process;
struct workspace;

struct slot {
    const char *folder;
    struct work_record record;     /* its result id is NULL until the phase has finished */
    struct timespec started;       /* files from this time on are the build's own */
    int view, compiling_view;      /* 0 until they are needed */
    const struct failure *failure; /* of the phase in this run, or NULL */
};

static inline const char *slot_file(const struct slot *slot, const char *name)
{
    return path_join(slot->folder, name);
}

/* Where the slot keeps what is written to an area. */
static inline const char *slot_layer(const struct slot *slot, size_t area)
{
    return slot_file(slot, area ? text_format("outside/%zu", area) : "place/tree");
}

/* The slot of the phase with this name and key, which this frees. */
struct slot *slot_find(struct workspace *workspace, const char *name, struct work_key *key);
bool slot_empty(struct workspace *workspace, struct slot *slot);
/* Empties the slot, and enters it with an empty bin and the project's files; or, unless `snapshot`
 * is NULL, with the files of that. */
bool slot_begin_build(struct workspace *workspace, struct slot *slot, const char *snapshot);
/* Copies the files that the entered slot has now to a new folder, and leaves the slot. */
bool slot_snapshot(struct workspace *workspace, const char *folder);
/* Has temper see the slot's files as its commands do; with NULL, as the user does. */
bool slot_enter(struct workspace *workspace, struct slot *slot);
/* Has the process run in the entered slot. With `compiles`, the compilers' own paths lead to the
 * launcher too, where there is isolation. */
bool slot_host(struct workspace *workspace, struct process *process, bool compiles);
void slot_close_views(struct slot *slot);
/* Notes that the phase has failed, so that this run does not try it again. */
void slot_fail(struct slot *slot, const struct failure *failure);
/* Notes what the slot holds now. A later run removes what commands have added since, and does not
 * use the slot if they have changed any of it. */
bool slot_seal(struct workspace *workspace, const struct slot *slot);
/* Writes the record. */
bool slot_record(struct slot *slot);

/* Where the slot would keep a file that its commands see at this real path; NULL if it is shared.
 */
const char *slot_stored_path(const struct workspace *workspace, const struct slot *slot,
                             const char *path);
/* Appends the slot's regular files from `since` on, by the paths that commands see. */
bool slot_files(const struct workspace *workspace, const struct slot *slot, struct timespec since,
                struct strings *files);
