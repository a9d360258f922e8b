/* Builds whose recipes differ only in their links compile each source once. The first puts the
 * object and its twins on a shelf, a folder that those builds share, and the others take them. */
#pragma once

#include "toolchain/launch/launch.h"

#include <time.h>

/* One compile's place on the shelf. */
struct shelved {
    const char *path; /* NULL if the compile is not to be shared */
    const char *links_folder, *object;
    const struct strings *typed;
    const char *rule_path;     /* where the compile writes the files that it has read */
    struct strings rule_flags; /* for a command that does not ask for those itself */
    struct timespec start;
};

/* `command` is the stage's, and `digest` that of the preprocessed source, or NULL. */
struct shelved shelf_find(const struct launch *launch, const char *object,
                          const struct strings *typed, const struct strings *command,
                          const char *digest);

/* Whether the object and its twins were there, and are now in their places. */
bool shelf_take(const struct shelved *shelved, struct buffer *messages);
/* After the compile. A failure only costs the later builds time. */
void shelf_put(const struct shelved *shelved, const char *messages);
