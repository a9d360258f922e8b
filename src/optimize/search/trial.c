#include "optimize/search/trial.h"

unsigned trial_most_builds(const struct lab *lab)
{
    static const unsigned most[] = {[EFFORT_QUICK] = 5, [EFFORT_NORMAL] = 20, [EFFORT_MAX] = 1000};
    unsigned builds = most[lab->options->effort] + lab->builds_in_vain;
    for (size_t i = 0; i < lab->options->allowed.count; i++)
        builds += step_find(lab->options->allowed.at[i]) ? 3 : 0;
    return builds;
}

struct recipe trial_recipe(const struct lab *lab, const struct compiler *compiler, const char *list)
{
    const struct strings *excluded = &lab->options->excluded;
    struct recipe asked = {0}, recipe = {.compiler = *compiler};
    recipe_parse_steps(&asked, list);
    for (size_t i = 0; i < asked.count; i++) {
        const struct step *step = asked.steps[i].step;
        if (step == step_find("pgo"))
            step = lab->profile_step;
        if (step->role == ROLE_CROSS_FILE && strings_has(excluded, step->name))
            step = step_find(step == step_find("full") ? "thin" : "full");
        if (!strings_has(excluded, step->name))
            recipe_add(&recipe, step, asked.steps[i].argument);
    }
    return recipe;
}

static bool was_tried(const struct lab *lab, const struct recipe *recipe)
{
    for (size_t i = 0; i < lab->candidates.count; i++)
        if (text_equal(lab->candidates.at[i]->entry.name, recipe_name(recipe)))
            return true;
    return false;
}

static bool is_affordable(struct lab *lab, const struct recipe *recipe, unsigned most_builds)
{
    if (!lab->work->can_build(lab, recipe))
        return false;
    return lab->work->builds_with(lab, recipe) <= most_builds ||
           fail("this effort allows %u builds", most_builds);
}

bool trial_build(struct lab *lab, const struct recipe *recipe, unsigned most_builds,
                 struct candidate **built)
{
    *built = NULL;
    if (was_tried(lab, recipe))
        return true;
    if (!is_affordable(lab, recipe, most_builds)) {
        lab_skip(lab, recipe_name(recipe));
        return true;
    }
    struct candidate *candidate = lab_add(lab, recipe);
    if (!lab->work->build(lab, candidate))
        return false;
    *built = candidate->out ? NULL : candidate;
    return true;
}
