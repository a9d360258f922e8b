/* Unlike gcc, clang inlines a shared library's calls to its own exported functions, and so passes
 * over a program that replaces one of them. */
#include "recipe/step.h"

static bool flags(const struct step_context *context, struct stage *stage)
{
    (void)context;
    strings_add(&stage->defaults, "-fsemantic-interposition");
    return true;
}

const struct step interposable_step = {
    .name = "interposable",
    .summary = "let programs replace a shared library's functions, even in its own calls",
    .flags = flags,
};
