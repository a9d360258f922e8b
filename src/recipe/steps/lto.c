/* Link-time optimisation. Objects carry machine code beside the compiler's own form, so that
 * archives link with any linker, and scripts that read an object find what they expect. */
#include "base/path.h"
#include "recipe/step.h"

enum { FIRST_CLANG_WITH_FAT_OBJECTS = 18 }; /* For older ones, see toolchain/handover.c. */

static bool available(const struct compiler *compiler)
{
    return compiler->kind == COMPILER_GCC ||
           (require_tool(compiler, "ld.lld", "lld") && require_tool(compiler, "llvm-ar", "llvm"));
}

static void add_lto(const struct compiler *compiler, struct stage *stage, const char *flag)
{
    bool fat = compiler->kind == COMPILER_GCC || compiler->major >= FIRST_CLANG_WITH_FAT_OBJECTS;
    strings_extend(&stage->compile, LIST(flag, fat ? "-ffat-lto-objects" : NULL));
    strings_extend(&stage->linker, LIST(flag, fat ? "-ffat-lto-objects" : NULL));
    if (compiler->kind == COMPILER_GCC)
        return;
    /* binutils would read the bitcode with the plugin of whichever LLVM it finds first. */
    for (const char *const *tool = LIST("ar", "ranlib", "nm"); *tool; tool++) {
        const char *program = compiler_tool(compiler, text_format("llvm-%s", *tool));
        for (const char *const *maker = LIST("", "gcc-", "llvm-"); program && *maker; maker++)
            strings_extend(&stage->tools, LIST(text_format("%s%s", *maker, *tool), program));
    }
}

static bool thin_flags(const struct step_context *context, struct stage *stage)
{
    bool gcc = context->compiler->kind == COMPILER_GCC;
    add_lto(context->compiler, stage, gcc ? "-flto=auto" : "-flto=thin");
    if (!gcc)
        strings_extend(&stage->linker, LIST("-Xlinker", text_format("--thinlto-cache-dir=%s/lto",
                                                                    context->scratch)));
    return true;
}

static bool full_flags(const struct step_context *context, struct stage *stage)
{
    bool gcc = context->compiler->kind == COMPILER_GCC;
    add_lto(context->compiler, stage, gcc ? "-flto" : "-flto=full");
    if (gcc)
        strings_add(&stage->linker, "-flto-partition=one");
    return true;
}

const struct step thin_step = {
    .name = "thin",
    .summary = "optimise across files at the link, in parallel",
    .role = ROLE_CROSS_FILE,
    .available = available,
    .flags = thin_flags,
};

const struct step full_step = {
    .name = "full",
    .summary = "optimise the whole program as one unit",
    .role = ROLE_CROSS_FILE,
    .available = available,
    .flags = full_flags,
};
