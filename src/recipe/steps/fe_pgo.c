/* Profile-guided optimisation from counters that clang's front end places by the source's shape.
 * Such a profile outlives changes of flags, but it has no value profiles. */
#include "recipe/step.h"

static bool available(const struct compiler *compiler)
{
    return require_clang(compiler, OLDEST_CLANG) && require_profile_runtime(compiler);
}

static bool flags(const struct step_context *context, struct stage *stage)
{
    if (gathers_profile(context)) {
        add_clang_counters(context, stage, "-fprofile-instr-generate");
        return true;
    }
    const char *counts = counts_for_clang(context, stage);
    if (counts)
        strings_extend(&stage->compile,
                       LIST(text_format("-fprofile-instr-use=%s", counts),
                            "-Wno-profile-instr-out-of-date", "-Wno-profile-instr-unprofiled",
                            "-Wno-profile-instr-missing"));
    return counts;
}

const struct step fe_pgo_step = {
    .name = "fe-pgo",
    .summary = "as pgo, with counters placed by the front end",
    .role = ROLE_PROFILE,
    .training = TRAINING_COUNTERS,
    .available = available,
    .flags = flags,
    .trained = take_gathered_profile,
};
