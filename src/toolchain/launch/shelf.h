/* Builds whose recipes differ only in their links compile each source once. The first puts the
 * object and its twins on a shelf, a folder that those builds share, and the others take them. */
#pragma once

#include "base/buffer.h"
#include "toolchain/cmdline.h"
#include "toolchain/stage.h"

#include <time.h>

/* Takes the shelf from the stage if it is gone or the command cannot use it. Otherwise it also
 * holds ThinLTO's cache. */
void shelf_open(struct stage *stage, const struct cmdline *cmdline);

/* One compile's place on the shelf. */
struct shelved {
    const char *links_folder, *object;
    const struct strings *typed;
    bool is_passing; /* the object lies in a folder whose name is new each time */

    const char *path;          /* NULL if the compile is not to be shared */
    const char *rule_path;     /* where the compile writes the files that it has read */
    struct strings rule_flags; /* for a command that does not ask for those itself */
    struct timespec start;
};

/* Fills in the members from `path` on. `command` is the stage's, and `digest` that of the
 * preprocessed source, or NULL. */
void shelf_find(struct shelved *shelved, const char *shelf, const struct cmdline *cmdline,
                const struct strings *command, const char *digest);

/* Whether the object and its twins were there, and are now in their places. */
bool shelf_take(const struct shelved *shelved, struct buffer *messages);
/* After the compile. A failure only costs the later builds time. */
void shelf_put(const struct shelved *shelved, const char *messages);
