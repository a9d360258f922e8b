/* Small code: what is unused goes, identical functions whose addresses are not compared become one,
 * and only the code that runs most is built for speed. N is the share of the training's counts that
 * is given up for size. */
#include "recipe/step.h"

static bool available(const struct compiler *compiler)
{
    return compiler->kind == COMPILER_GCC || require_tool(compiler, "ld.lld", "lld");
}

static void gcc_flags(unsigned percent, struct stage *stage)
{
    const char *hot = text_format("--param=hot-bb-count-ws-permille=%u", 999 - percent * 999 / 100);
    strings_extend(&stage->compile, LIST("-fno-profile-partial-training", hot));
    strings_add(&stage->linker, hot);
}

/* With a profile, LLVM weighs a hot call's cycles against its bytes and ignores the thresholds,
 * even under -Oz. */
static const char *const sparing_inliner[] = {
    "-inline-enable-cost-benefit-analysis=false",
    "-hot-callsite-threshold=100",
    "-inline-threshold=25",
    "-inlinehint-threshold=25",
    "-inline-cold-callsite-threshold=0",
    NULL,
};

static void clang_flags(unsigned percent, struct stage *stage)
{
    strings_extend(&stage->linker, LIST("-Wl,--icf=safe", "-Wl,-O2"));
    unsigned per_million = 999999 - percent * 9999;
    strings_add(&stage->llvm, text_format("-profile-summary-cutoff-cold=%u", per_million));
    strings_add(&stage->llvm, text_format("-profile-summary-cutoff-hot=%u",
                                          per_million < 990000 ? per_million : 990000));
    for (const char *const *option = sparing_inliner; *option; option++)
        strings_add(&stage->llvm, *option);
    if (stage->compiler.major >= 19) /* The option is clang's own, and lld refuses it. */
        strings_extend(&stage->compile, LIST("-mllvm", "-pgo-cold-func-opt=minsize"));
}

static bool flags(const struct step_context *context, struct stage *stage)
{
    strings_extend(&stage->compile, LIST("-ffunction-sections", "-fdata-sections"));
    strings_extend(&stage->link, LIST("-ffunction-sections", "-Wl,--gc-sections"));
    (context->compiler->kind == COMPILER_GCC ? gcc_flags : clang_flags)(context->argument, stage);
    return true;
}

const struct step size_step = {
    .name = "size",
    .summary = "drop and fold code, and build all but the hottest for size",
    .takes_percent = true,
    .gives_up_cold_code = true,
    .needs = LIST("pgo", "fe-pgo", "sample"),
    .available = available,
    .flags = flags,
};
