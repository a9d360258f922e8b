/* Improving a leader, one variant at a time. Each function leaves in `*leader` the fastest of the
 * leader and its variants, and fails only when the whole run must end. */
#pragma once

#include "optimize/search/agenda.h"

struct move {
    struct recipe recipe;
    unsigned extra_builds; /* beyond what the effort allows */
    bool is_slight;        /* it seldom gains much, so it is made only while builds are short */
};

/* Builds a variant, and races it against the leader. One with a step that the user has not allowed
 * is only measured. */
bool climb_by(struct lab *lab, struct candidate **leader, struct move move);

/* Adds each of the steps in turn. `later_steps` are those to come after them. */
bool climb(struct lab *lab, struct candidate **leader, const step_list *list, size_t later_steps);
/* The same, but some steps share a build if the effort has too few left. */
bool climb_within_effort(struct lab *lab, struct candidate **leader, const step_list *list,
                         size_t later_steps);

/* Shows on the terminal how much of the search is left. */
void show_outlook(const struct lab *lab, size_t recipes_left);
