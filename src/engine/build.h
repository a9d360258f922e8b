/* One run of the build command. */
#pragma once

#include "engine/state.h"
#include "recipe/phases.h"

/* What the phases so far have produced. */
struct materials {
    const char *folder;   /* NULL before the first */
    const char *digest;   /* of its content */
    const char *compiled; /* the same, before any steps that are link_only */
};

/* "build-clang-22-pgo-thin", "instrument-...", "prepare-..." or "train-...". */
const char *phase_name(const struct phase *phase);
/* Starts a phase's key. */
struct work_key phase_key(const struct phase *phase, const struct materials *materials);

/* The steps that want a survey of this phase's build. */
struct recipe phase_surveyors(const struct engine *engine, const struct phase *phase);

/* Does a PHASE_BUILD, unless it is on record. On failure, returns NULL and fills in `failure`. */
struct build *phase_build(struct engine *engine, const struct phase *phase,
                          const struct materials *materials, struct failure *failure);
