#include "recipe/phases.h"

struct phases recipe_phases(const struct recipe *recipe)
{
    struct phases phases = {forever_alloc((3 * recipe->count + 1) * sizeof *phases.at), 0};
    for (size_t i = 0; i < recipe->count; i++) {
        const struct step *step = recipe->steps[i].step;
        struct recipe start = recipe_for_training(recipe, i);
        if (step->prepare)
            phases.at[phases.count++] = (struct phase){PHASE_PREPARE, step, start};
        if (step->training != TRAINING_NONE) {
            phases.at[phases.count++] = (struct phase){PHASE_BUILD, step, start};
            phases.at[phases.count++] = (struct phase){PHASE_TRAIN, step, start};
        }
    }
    phases.at[phases.count++] = (struct phase){PHASE_BUILD, NULL, *recipe};
    return phases;
}

const struct step *phases_first_trained(const struct recipe *recipe)
{
    const struct phase *phase = recipe_phases(recipe).at;
    while (phase->kind != PHASE_BUILD)
        phase++;
    return phase->step;
}
