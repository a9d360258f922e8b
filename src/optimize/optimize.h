/* `temper optimize`: build, train, search, check, time and report. */
#pragma once

#include "recipe/recipe.h"

enum goal { GOAL_SPEED, GOAL_SIZE, GOAL_BUILD_TIME };

struct optimize_options {
    const char *build, *train; /* shell commands */
    const char *bench, *check; /* shell commands, or NULL */
    const char *out;
    const char *compiler; /* as typed, or NULL */
    struct recipe fixed;  /* the steps of --steps, without a compiler; none means a search */
    enum effort effort;
    enum goal goal;
    double budget;          /* seconds, or 0 */
    struct strings allowed; /* names of steps */
};

/* Works on the project in the current folder. On failure, the last result in `out` is as it was. */
bool optimize(const struct optimize_options *options);
