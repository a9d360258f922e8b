/* Optimisation from samples of an ordinary optimised build. */
#include "recipe/step.h"
#include "sample/step.h"

static bool flags(const struct step_context *context, struct stage *stage)
{
    struct sample_compiler compiler = {context->compiler->kind == COMPILER_GCC,
                                       (unsigned)context->compiler->major};
    struct strings added = {0};
    sample_default_flags(compiler, gathers_profile(context) ? NULL : context->profile,
                         &stage->defaults);
    if (gathers_profile(context)) {
        sample_flags_for_recording(compiler, &added);
        strings_extend(&stage->dropped, LIST("-g0", "-s", "-Wl,-s", "-Wl,-S", "-Wl,--strip-*"));
    } else {
        sample_flags_for_use(compiler, context->profile, &added);
        spare_untrained_blocks(context, stage);
    }
    strings_extend(&stage->compile, added.at);
    strings_extend(&stage->linker, added.at);
    return true;
}

const struct step sample_step = {
    .name = "sample",
    .summary = "optimise from samples, with no instrumented build",
    .role = ROLE_PROFILE,
    .training = TRAINING_SAMPLES,
    .trains_with_cross_file = true,
    .flags = flags,
    .trained = take_gathered_profile,
};
