/* A --remapping-file: each line has an old name, a space and a new name. */
#pragma once

#include "base/map.h"

#include <stdbool.h>

/* Zeroed means empty. Lives until exit. */
struct remap {
    struct map names;
};

bool remap_read(const char *path, struct remap *remap);
/* The new name, or NULL. */
const char *remap_find(const struct remap *remap, const char *name, size_t length);
