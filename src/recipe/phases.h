/* The work that leads to a recipe's result, in order. `temper optimize` does all of it, `temper
 * build` does one build of it in place, and `temper distro` does it with packages. */
#pragma once

#include "recipe/recipe.h"

enum phase_kind {
    PHASE_PREPARE, /* the step writes its materials, from the survey and the profile so far */
    PHASE_BUILD,   /* for the step's training; or the result, which is the last phase */
    PHASE_TRAIN,   /* the build before is run, and the step takes what that gathered */
};

struct phase {
    enum phase_kind kind;
    const struct step *step; /* NULL for the result */
    struct recipe recipe;    /* the steps that apply so far */
};

/* Lives until exit. */
struct phases {
    struct phase *at;
    size_t count;
};

struct phases recipe_phases(const struct recipe *recipe);
/* The step whose training comes first, or NULL. */
const struct step *phases_first_trained(const struct recipe *recipe);
