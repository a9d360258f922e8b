/* The folder into which programs that gcc or BOLT has instrumented write their counts. They need no
 * collector: gcc's add to one file for each object, and BOLT's leave a file each. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Makes the folder. Under root it is opened to all users, since a server may become any. */
bool gathered_prepare(const char *folder);

struct gathered_tally {
    uint64_t files; /* with counts */
    uint64_t lost;  /* programs and libraries whose process ended before it had saved them */
};

/* Once the programs have ended: closes the folder to others, and leaves only the counts in it. */
bool gathered_finish(const char *folder, struct gathered_tally *tally);

/* A sentence for the user, or NULL if nothing was lost. */
const char *gathered_loss(const struct gathered_tally *tally);

/* Warns of such a loss in a folder that the user has trained into, and changes nothing. */
void gathered_warn(const char *folder);

/* Adds each .gcda file below `folder`, `weight` times, to the one of the same name below `sum`. */
bool gathered_add(const char *sum, const char *folder, uint64_t weight);
