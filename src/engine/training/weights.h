/* Adds up the profiles of several trainings, so that each one's share of the sum is its weight,
 * however long it ran. */
#pragma once

#include "recipe/step.h"

struct weighted_part {
    const char *path; /* as `gathered` is for the step */
    double weight;
};

typedef VEC(struct weighted_part) weighted_parts;

/* Leaves the sum at `context->gathered`. A single part is moved there as it is. */
bool weights_add_up(const weighted_parts *parts, const struct step_context *context);
