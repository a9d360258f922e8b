/* The output folder of a run, and the slots in it. */
#pragma once

#include "engine/engine.h"
#include "engine/workspace/project.h"
#include "engine/workspace/slot.h"
#include "engine/workspace/trace.h"

struct workspace {
    struct engine_paths paths;
    const char *bin, *work;
    const char *repo; /* or NULL */
    struct project project;
    const char *key; /* of all that every phase depends on */

    const char *obstacle; /* why builds get copies rather than views, or NULL */
    bool traces;          /* commands can be traced */
    struct trace_fence fence;

    VEC(struct slot *) slots; /* those that this run has asked for */
    struct slot *entered;
    struct strings residents; /* without isolation: the names in OUT that no build has made */
    bool had_steps;           /* OUT/recipe had some at the start */
    bool had_repo;            /* an earlier run has left its repository */
    int lock, home_view;
};

static inline bool workspace_uses_copies(const struct workspace *workspace)
{
    return workspace->obstacle != NULL;
}

/* Locks the folder, and drops the slots if an input of them all has changed. */
bool workspace_prepare(struct workspace *workspace, const struct engine_options *options);
/* Gives each build its own copy of these folders too, in later runs as well. Drops the slots. */
bool workspace_add_folders(struct workspace *workspace, const struct strings *folders);
/* Leaves any slot, and puts the last result back in its place. */
bool workspace_restore_result(struct workspace *workspace);
/* Leaves the last result in place, and unlocks. After a `finished` run, only its own slots stay. */
void workspace_release(struct workspace *workspace, bool finished);
