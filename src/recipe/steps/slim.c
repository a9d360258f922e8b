/* Link-time optimisation without machine code in the objects, which halves the work of a build. */
#include "recipe/step.h"

static bool available(const struct compiler *compiler)
{
    return require_clang(compiler, 18);
}

/* Given the flag and then its opposite, clang 22 writes machine code and no bitcode. */
static void replace_flag(struct strings *flags)
{
    for (size_t i = 0; i < flags->count; i++)
        if (text_equal(flags->at[i], "-ffat-lto-objects"))
            flags->at[i] = "-fno-fat-lto-objects";
}

static bool flags(const struct step_context *context, struct stage *stage)
{
    (void)context;
    replace_flag(&stage->compile);
    replace_flag(&stage->linker);
    return true;
}

const struct step slim_step = {
    .name = "slim",
    .summary = "generate code only at the link; static libraries then hold only bitcode",
    .needs = LIST("thin", "full"),
    .available = available,
    .flags = flags,
};
