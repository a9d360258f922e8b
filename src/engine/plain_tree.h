/* A build's files as plain folders, which work without temper. */
#pragma once

#include "engine/state.h"

/* Writes tree/, bin/ and whatever else the build has made into the folder `draft`, which will be
 * moved to `final`. What it made outside the project goes below outside/, by its full path. */
bool plain_tree_write(struct engine *engine, const struct build *build, const char *draft,
                      const char *final);
