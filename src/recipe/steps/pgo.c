/* Profile-guided optimisation from counters in the optimiser's input. */
#include "recipe/step.h"
#include "toolchain/profiles/gcda.h"
#include "toolchain/runtime.h"

static bool available(const struct compiler *compiler)
{
    return compiler->kind == COMPILER_GCC || require_profile_runtime(compiler);
}

static void gcc_flags(const struct step_context *context, struct stage *stage)
{
    strings_add(&stage->compile, text_format("-fprofile-prefix-path=%s", context->root));
    if (gathers_profile(context)) {
        const char *flag = text_format("-fprofile-generate=%s", context->gathered);
        strings_extend(&stage->compile,
                       LIST(flag, context->threads ? "-fprofile-update=prefer-atomic" : NULL));
        strings_add(&stage->link, flag);
        strings_add(&stage->runtime, "-lgcov");
        runtime_add_for_gcc(stage);
        return;
    }
    stage_add_hook(stage, &gcda_hook, context->profile);
    /* Without partial training, gcc builds whatever the training missed for size. */
    strings_extend(&stage->compile,
                   LIST(text_format("-fprofile-use=%s", context->profile), "-fprofile-correction",
                        "-fprofile-partial-training", "-Wno-missing-profile",
                        "-Wno-coverage-mismatch", "-Wno-coverage-invalid-line-number"));
    /* It does the same to what ran little, unless all that ran is hot. */
    const char *const *all_hot =
        LIST("--param=hot-bb-count-fraction=2147483647", "--param=hot-bb-count-ws-permille=1000");
    if (!context->gives_up_cold_code) {
        strings_extend(&stage->compile, all_hot);
        strings_extend(&stage->linker, all_hot);
    }
}

static bool flags(const struct step_context *context, struct stage *stage)
{
    if (context->compiler->kind == COMPILER_GCC) {
        gcc_flags(context, stage);
    } else if (gathers_profile(context)) {
        add_clang_counters(context, stage, "-fprofile-generate");
    } else {
        const char *counts = counts_for_clang(context, stage);
        if (!counts)
            return false;
        const char *flag = text_format("-fprofile-use=%s", counts);
        strings_extend(&stage->compile, LIST(flag, "-Wno-backend-plugin"));
        strings_add(&stage->linker, flag); /* The LTO link reads the context-sensitive part. */
    }
    return true;
}

const struct step pgo_step = {
    .name = "pgo",
    .summary = "optimise from the counts of an instrumented build",
    .role = ROLE_PROFILE,
    .training = TRAINING_COUNTERS,
    .available = available,
    .flags = flags,
    .trained = take_gathered_profile,
};
