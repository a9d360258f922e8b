/* What several steps need: checks of the machine, and clang's counters. */
#include "base/path.h"
#include "recipe/step.h"
#include "toolchain/runtime.h"

#include <stdio.h>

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
