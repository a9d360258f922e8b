/* -O3 for every file that its project does not build with -O0. */
#include "recipe/step.h"

static bool flags(const struct step_context *context, struct stage *stage)
{
    (void)context;
    strings_add(&stage->compile, "-O3");
    strings_add(&stage->linker, "-O3");
    return true;
}

const struct step o3_step = {
    .name = "o3",
    .summary = "use -O3",
    .searched = true,
    .effort = EFFORT_MAX,
    .flags = flags,
};
