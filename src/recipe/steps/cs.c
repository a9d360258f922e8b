/* Context-sensitive PGO: a second round of counters, placed after inlining, so that each inlined
 * copy of a function is laid out by its own counts. */
#include "profile/commands/similar.h"
#include "profile/merge.h"
#include "recipe/step.h"

static bool available(const struct compiler *compiler)
{
    return require_clang(compiler, OLDEST_CLANG) && require_profile_runtime(compiler);
}

static bool flags(const struct step_context *context, struct stage *stage)
{
    if (context->training && context->training->flags == flags)
        add_clang_counters(context, stage, "-fcs-profile-generate");
    return true;
}

static bool trained(const struct step_context *context)
{
    struct merger *merger = merger_new(&(struct merge_options){0});
    struct write_options options = {
        .version = indexed_version_for_llvm((unsigned)context->compiler->major)};
    bool ok = true;
    for (const char *const *path = LIST(context->profile, context->gathered); ok && *path; path++) {
        struct merge_verdict verdict = merger_add(merger, *path, 1);
        ok = verdict.outcome == MERGE_ADDED || merge_verdict_fail(&verdict);
    }
    ok = ok && profile_rewrite(merger_profile(merger), context->profile, context->profile, options);
    merger_free(merger);
    return ok;
}

const struct step cs_step = {
    .name = "cs",
    .summary = "train again after inlining, for each inlined copy's own counts",
    .needs = LIST("pgo"),
    .searched = true,
    .effort = EFFORT_NORMAL,
    .is_slight = true,
    .training = TRAINING_COUNTERS,
    .available = available,
    .flags = flags,
    .trained = trained,
};
