/* Private views of the file system, as mount namespaces. A view is a descriptor, which temper can
 * enter and `struct process` takes. */
#pragma once

#include "base/memory.h"

#include <stdbool.h>

enum mount_kind {
    MOUNT_OVERLAY, /* `target` keeps its files, and changes go to the folder `source` */
    MOUNT_FOLDER,  /* the folder `source`, as it is outside the view */
    MOUNT_ALIAS,   /* the folder `source`, as the mounts so far show it */
    MOUNT_COVER,   /* the file `source`, over a link rather than where that leads */
};

struct mount {
    enum mount_kind kind;
    const char *source;
    const char *target;  /* a missing folder is made, inside the view */
    const char *scratch; /* for an overlay: a folder beside `source`, which gets emptied */
};

typedef VEC(struct mount) mount_list;

/* Whether this user could mount an overlay on `folder` with its changes in `scratch`, a folder that
 * is made and removed. The failure says why not. */
bool mounts_probe(const char *folder, const char *scratch);

/* Gives temper the right to make views, and returns the one that it is then in, or -1. Unless it is
 * privileged, it moves into a user namespace with the same IDs, for which it must have one thread.
 */
int mounts_begin(void);

/* Makes a view of temper's present one with these mounts, in order, and enters it. Returns -1 on
 * failure, in a view that the caller must leave. */
int mounts_make_view(const mount_list *mounts);

/* Enters a view, at `folder`. */
bool mounts_enter(int view, const char *folder);
