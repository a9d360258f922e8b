#include "recipe/step.h"

#include "base/path.h"
#include "toolchain/runtime.h"

#include <stdio.h>

extern const struct step interposable_step, native_step, no_interposition_step, no_pie_step,
    o3_step, os_step, pgo_step, fe_pgo_step, sample_step, callsite_step, thin_step, full_step,
    slim_step, lipo_step, size_step, cold_step, memops_step, cs_step, allocator_step, static_step,
    bolt_step;

const struct step *const steps[] = {
    /* These change the code that gets instrumented, so a profile depends on them. */
    &interposable_step,
    &native_step,
    &no_interposition_step,
    &no_pie_step,
    &o3_step,
    &os_step,

    &pgo_step,
    &fe_pgo_step,
    &sample_step,
    &callsite_step,

    &thin_step,
    &full_step,
    &slim_step,
    &lipo_step,

    &size_step,
    &cold_step,
    &memops_step,
    /* Its profile describes the code after inlining, so it follows all that affects inlining. */
    &cs_step,

    &allocator_step,
    &static_step,
    &bolt_step,
    NULL,
};

const struct step *step_find(const char *name)
{
    for (const struct step *const *step = steps; *step; step++)
        if (text_equal((*step)->name, name))
            return *step;
    return NULL;
}

bool step_available(const struct step *step, const struct compiler *compiler)
{
    return !step->available || step->available(compiler);
}

bool require_clang(const struct compiler *compiler, int oldest)
{
    if (compiler->kind != COMPILER_CLANG)
        return fail("it needs clang");
    return compiler->major >= oldest || fail("it needs clang %d or later", oldest);
}

bool require_tool(const struct compiler *compiler, const char *tool, const char *package)
{
    return compiler_tool(compiler, tool) ||
           fail("%s is not installed (package %s-%d)", tool, package, compiler->major);
}

bool require_profile_runtime(const struct compiler *compiler)
{
    return (compiler_profile_runtime(compiler) ||
            fail("the profile runtime is not installed (package libclang-rt-%d-dev)",
                 compiler->major)) &&
           require_tool(compiler, "ld.lld", "lld");
}

bool gathers_profile(const struct step_context *context)
{
    return context->training &&
           (context->training->role == ROLE_PROFILE || context->training->retrains_profile);
}

void add_clang_counters(const struct step_context *context, struct stage *stage, const char *flag)
{
    enum runtime_counters counters = context->threads ? RUNTIME_ATOMIC : RUNTIME_PLAIN;
    strings_add(&stage->compile, flag);
    strings_add(&stage->link, flag);
    runtime_compile_flags(&stage->compile, counters);
    runtime_link_flags(&stage->link_dynamic, RUNTIME_EXECUTABLE, counters);
    runtime_link_flags(&stage->link_static, RUNTIME_STATIC, counters);
    runtime_link_flags(&stage->link_library, RUNTIME_SHARED, counters);
}

bool take_gathered_profile(const struct step_context *context)
{
    return rename(context->gathered, context->profile) == 0 ||
           fail("cannot write '%s': %m", context->profile);
}
