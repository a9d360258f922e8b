#include "optimize/search/agenda.h"

static bool is_worth_trying(struct lab *lab, const struct step *step)
{
    if (!options_permit_step(lab->options, step))
        return false;
    if (lab->options->effort == EFFORT_MAX || !step->may_pay || step->may_pay(&lab->facts))
        return true;
    lab_skip(lab, step->name);
    return false;
}

struct agenda agenda_of(struct lab *lab)
{
    struct agenda agenda = {0};
    step_list permitted = {0};
    bool before_profile = true;
    for (const struct step *const *row = steps; *row; row++) {
        const struct step *step = *row;
        before_profile &= step->role != ROLE_PROFILE;
        /* A profile from elsewhere describes the code as it is. */
        if ((before_profile && lab->options->profile && !step->needs_permission) ||
            !is_worth_trying(lab, step))
            continue;
        /* Those that only link keep their place: huge pages build on the allocator. */
        bool comes_last = step->needs_permission && !step->link_only;
        step_list *list = comes_last                    ? &permitted
                          : step->effort > EFFORT_QUICK ? &agenda.others
                          : before_profile              ? &agenda.first
                                                        : &agenda.quick;
        vec_push(list, step);
        strings_add(&agenda.names, step->name);
    }
    for (size_t i = 0; i < permitted.count; i++)
        vec_push(&agenda.quick, permitted.at[i]);
    vec_free(&permitted);
    return agenda;
}

void agenda_free(struct agenda *agenda)
{
    vec_free(&agenda->first);
    vec_free(&agenda->quick);
    vec_free(&agenda->others);
}

struct recipe with_steps(struct recipe recipe, const struct step *const *added, size_t count)
{
    for (size_t i = 0; i < count; i++)
        recipe_add(&recipe, added[i], 0);
    return recipe;
}
