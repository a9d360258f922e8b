/* `temper optimize`: build, train, search, check, time and report. */
#pragma once

#include "measure/score.h"
#include "recipe/recipe.h"

enum goal { GOAL_SPEED, GOAL_SIZE, GOAL_BUILD_TIME };

/* The words of --allow that are not steps. */
#define ALLOW_DIFFERENT_OUTPUT "different-output"
#define ALLOW_MEMORY "memory"

/* A training or a benchmark. */
struct workload {
    const char *command;
    double weight;
    pattern_list patterns; /* of a benchmark; with none, its time counts */
};

typedef VEC(struct workload) workload_list;

struct optimize_options {
    const char *build;         /* a shell command */
    const char *serve, *check; /* shell commands, or NULL */
    workload_list trainings;
    workload_list benchmarks; /* none: the trainings are timed */
    const char *profile;      /* from elsewhere, or NULL */
    const char *out;
    const char *compiler; /* as typed, or NULL */
    struct recipe fixed;  /* the steps of --steps, without a compiler; none means a search */
    enum effort effort;
    enum goal goal;
    double budget;           /* seconds, or 0 */
    struct strings allowed;  /* names of steps, and the words above */
    struct strings excluded; /* names of steps */
};

/* Works on the project in the current folder. On failure, the last result in `out` is as it was. */
bool optimize(const struct optimize_options *options);
