/* `temper build`: one stage, in the current folder. Its state lives in .temper/ there, because a
 * build system may remember the paths of the launcher's links from one stage to the next. */
#pragma once

#include "recipe/recipe.h"

#define IN_PLACE_FOLDER ".temper"

struct in_place_options {
    bool instrument, for_sampling;
    bool plain_counters;          /* rather than atomic ones */
    bool allow_empty;             /* the command need not compile anything */
    const char *profile, *recipe; /* paths, or NULL */
    const char *learned; /* a folder for what one stage leaves to the next, or NULL for .temper/ */
    const char *parsed;  /* a folder, or NULL */
    const char *compiler, *steps; /* as typed, or NULL */
    double min_match;             /* percent */
    const char *const *command;
};

/* If the command itself fails, `*status` is its status; otherwise it is left alone. */
bool build_in_place(const struct in_place_options *options, int *status);
