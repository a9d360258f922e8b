/* Link-time optimisation without machine code in the objects, which halves the work of a build. */
#include "recipe/step.h"

static bool available(const struct compiler *compiler)
{
    return require_clang(compiler, 18) && require_tool(compiler, "llvm-ar", "llvm");
}

static bool flags(const struct step_context *context, struct stage *stage)
{
    stage->slim = true;
    /* binutils would read the bitcode with the plugin of whichever LLVM it finds first. */
    for (const char *const *tool = LIST("ar", "ranlib", "nm"); *tool; tool++) {
        const char *program = compiler_tool(context->compiler, text_format("llvm-%s", *tool));
        for (const char *const *maker = LIST("", "gcc-", "llvm-"); program && *maker; maker++)
            strings_extend(&stage->tools, LIST(text_format("%s%s", *maker, *tool), program));
    }
    return true;
}

const struct step slim_step = {
    .name = "slim",
    .summary = "generate code only at the link; static libraries then hold only bitcode",
    .needs = LIST("thin", "full"),
    .available = available,
    .flags = flags,
};
