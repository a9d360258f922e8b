/* Another -O option for every file that its project does not build with -O0. */
#include "recipe/step.h"

static bool o3_flags(const struct step_context *context, struct stage *stage)
{
    (void)context;
    strings_add(&stage->compile, "-O3");
    strings_add(&stage->linker, "-O3");
    return true;
}

static bool os_flags(const struct step_context *context, struct stage *stage)
{
    const char *level = dialect_of(context->compiler->kind)->smallest;
    strings_add(&stage->compile, level);
    strings_add(&stage->linker, level);
    return true;
}

const struct step o3_step = {
    .name = "o3",
    .summary = "use -O3",
    .role = ROLE_LEVEL,
    .searched = true,
    .effort = EFFORT_MAX,
    .flags = o3_flags,
};

const struct step os_step = {
    .name = "os",
    .summary = "build even the hottest code for size",
    .role = ROLE_LEVEL,
    .flags = os_flags,
};
