/* Trying one recipe, as the searches for speed and for the other goals both do. */
#pragma once

#include "optimize/search/lab.h"

/* Builds the recipe if it is new and possible, and keeps within `most_builds`. `*built` is NULL
 * unless that worked. */
bool trial_build(struct lab *lab, const struct recipe *recipe, unsigned most_builds,
                 struct candidate **built);

/* A recipe from a list such as "pgo,thin", with the run's kind of profile, and without the steps
 * that the user keeps out. It has no steps if none is left. */
struct recipe trial_recipe(const struct lab *lab, const struct compiler *compiler,
                           const char *list);

/* The builds that the effort allows. */
unsigned trial_most_builds(const struct lab *lab);

/* The searches. Each leaves its choice in `*leader`: NULL or the baseline if it has none. */
bool search_speed(struct lab *lab, struct candidate **leader);
bool search_saving(struct lab *lab, struct candidate **leader);

/* For the goals other than speed: whether such a gain keeps enough of the baseline's speed, and the
 * best of the candidates that do, the baseline included. */
bool saving_is_fast_enough(const struct lab *lab, struct ratio gain);
struct candidate *saving_best(const struct lab *lab);
