/* gcc lets a program or LD_PRELOAD replace a shared library's function in all of the library's own
 * calls, and so does any recipe in gcc's place. This asks the same for a project built with clang.
 */
#include "recipe/step.h"

static bool flags(const struct step_context *context, struct stage *stage)
{
    (void)context;
    stage->binding = BINDING_OPEN;
    return true;
}

const struct step interposable_step = {
    .name = "interposable",
    .summary = "let programs replace a shared library's functions, even in its own calls",
    .flags = flags,
};
