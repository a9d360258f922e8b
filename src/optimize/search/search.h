/* Which recipes to try, and which one wins. */
#pragma once

#include "optimize/search/lab.h"

/* The baseline must have been built. `*winner` is the baseline if nothing beats it. */
bool search(struct lab *lab, struct candidate **winner);

/* The fastest candidate that could be the result, the baseline aside; NULL if there is none. */
struct candidate *search_fastest(const struct lab *lab);

/* Whether this run's search may add the step to a recipe. */
bool search_may_add(const struct optimize_options *options, const struct step *step);
