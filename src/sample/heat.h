/* The functions of a profile of either kind, ranked by their hottest block. */
#pragma once

#include "base/map.h"
#include "base/memory.h"

#include <stdbool.h>

struct function_heat {
    const char *name; /* NUL-ended */
    uint64_t hottest;
};

/* Zeroed means empty. */
struct heat {
    VEC(struct function_heat) functions; /* coldest first, and then by name */
    size_t never_ran;
    bool sampled;
    struct map ranks;
    struct arena arena;
};

bool heat_read(const char *path, struct heat *heat);
void heat_free(struct heat *heat);

/* If the profile seems to have lost the functions that never ran, says so; otherwise NULL. */
const char *heat_caveat(const struct heat *heat);

/* How many functions are cold: those that never ran, or the lowest `percent` if that is more. */
size_t heat_cold_count(const struct heat *heat, double percent);
/* A function that the profile does not know is not cold. */
bool heat_is_cold(const struct heat *heat, double percent, const char *name);
