/* BOLT lays out the linked code again, from the branches that an instrumented copy of it took. */
#include "recipe/step.h"
#include "base/io/path.h"
#include "base/system/packages.h"
#include "recipe/steps/bolt/profiles.h"
#include "recipe/steps/bolt/rewrite.h"
#include "recipe/steps/bolt/takeover.h"
#include "toolchain/runtime.h"

/* A smaller program fits in the processor's caches however it is laid out. */
enum { LEAST_TEXT_BYTES = 512 << 10 };

static bool available(const struct compiler *compiler)
{
#ifndef __x86_64__
    return fail("it needs x86-64");
#endif
    if (!require_clang(compiler, 16) || !require_tool(compiler, "ld.lld", "lld") ||
        !require_tool(compiler, "llvm-bolt", "bolt") ||
        !require_tool(compiler, "merge-fdata", "bolt"))
        return false;
    return bolt_runtime_archive(compiler) || fail("BOLT's runtime is not installed (package %s)",
                                                  package_name("libbolt-dev", compiler->major));
}

static bool may_pay(const struct run_facts *facts)
{
    return facts->text_bytes >= LEAST_TEXT_BYTES || fail("the program has under 512 KiB of code");
}

static bool flags(const struct step_context *context, struct stage *stage)
{
    if (context->training)
        stage_add_hook(stage, &bolt_instrument_hook, context->gathered);
    else
        stage_add_hook(stage, &bolt_layout_hook, path_join(context->materials, "bolt"));
    if (context->training && bolt_can_take_over(context->compiler))
        runtime_add_for_bolt(stage);
    strings_extend(&stage->dropped_from_links,
                   LIST("-s", "-Wl,-s", "-Wl,--strip-all")); /* It needs symbols. */
    return bolt_prepare_stage(stage, context->scratch);
}

static bool trained(const struct step_context *context)
{
    return bolt_merge_profiles(context->compiler, context->gathered,
                               path_join(context->materials, "bolt"));
}

const struct step bolt_step = {
    .name = "bolt",
    .summary = "lay out the linked code again with BOLT",
    .link_only = true,
    .searched = true,
    .effort = EFFORT_NORMAL,
    .training = TRAINING_FILES,
    .available = available,
    .may_pay = may_pay,
    .flags = flags,
    .trained = trained,
};
