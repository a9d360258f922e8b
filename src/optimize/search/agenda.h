/* The steps that the search for speed will try, by the part of it that adds them. */
#pragma once

#include "optimize/search/lab.h"

typedef VEC(const struct step *) step_list;

struct agenda {
    step_list first; /* change the code before it is trained, so all recipes start with them */
    step_list quick; /* gain most */
    step_list others;
    struct strings names; /* of all three */
};

/* Notes in the report the steps that cannot pay. */
struct agenda agenda_of(struct lab *lab);
void agenda_free(struct agenda *agenda);

struct recipe with_steps(struct recipe recipe, const struct step *const *added, size_t count);
