/* Which recipes to try, and which one wins. */
#pragma once

#include "optimize/search/lab.h"

/* The baseline must have been built. `*winner` is the baseline if nothing beats it. */
bool search(struct lab *lab, struct candidate **winner);

/* The fastest candidate that could be the result, the baseline aside; NULL if there is none. */
struct candidate *search_fastest(const struct lab *lab);
