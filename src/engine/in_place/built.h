/* What `temper build` has built in a folder, and for which stage.
 *
 * make does not know that flags have changed. So the files of each stage are listed, under hashes
 * of the stage, and outdated when another stage follows. If the two differ only in their links, as
 * BOLT's training and its result do, the objects are kept. */
#pragma once

#include "recipe/step.h"
#include "toolchain/intercept/journal.h"

struct built {
    const char *state, *bin; /* temper's folder, and the launcher's in it */
    const char *objects;     /* from built_objects_hash() */
    bool whole;              /* every source must be compiled by one command */

    bool goes_on; /* a result: objects of this stage are there, and work is left to do on them */
    struct strings outdated_links; /* a result: the programs and libraries of the stage before */
};

/* Call it before `bin` is renewed. Saves what a killed build has noted there, and the LTO cache. */
bool built_rescue(const struct built *built);
/* A hash of all that decides the stage's objects, or NULL. */
const char *built_objects_hash(const struct stage *stage, const struct step_context *context);
/* Outdates what does not belong to the stage that is installed in `bin`. */
bool built_begin(struct built *built, const struct step_context *context);
/* The same for a build as typed, which has no journal: the list stays for the next stage. */
bool built_begin_as_typed(struct built *built);
bool built_end(const struct built *built, const struct journal *journal, bool succeeded);
