/* What several steps need: checks of the machine, and clang's counters. */
#include "base/io/path.h"
#include "base/system/packages.h"
#include "profile/commands/similar.h"
#include "profile/read.h"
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
           fail("%s is not installed (package %s)", tool, package_name(package, compiler->major));
}

bool require_profile_runtime(const struct compiler *compiler)
{
    return compiler_profile_runtime(compiler) ||
           fail("the profile runtime is not installed (package %s)",
                package_name("libclang-rt-dev", compiler->major));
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
    strings_extend(&stage->runtime,
                   LIST("-u__llvm_profile_runtime", compiler_profile_runtime(context->compiler)));
    runtime_compile_flags(&stage->compile, counters);
    runtime_link_flags(&stage->link_dynamic, RUNTIME_EXECUTABLE, counters);
    runtime_link_flags(&stage->link_static, RUNTIME_STATIC, counters);
    runtime_link_flags(&stage->link_library, RUNTIME_SHARED, counters);
}

void spare_untrained_blocks(const struct step_context *context, struct stage *stage)
{
    if (context->compiler->kind == COMPILER_CLANG && !context->gives_up_cold_code)
        strings_add(&stage->llvm, "-pgso=false");
}

/* clang calls a function cold if its counts are zero, and then inlines next to nothing into it. One
 * that the profile does not know is compiled as it would be without a profile. */
const char *counts_for_clang(const struct step_context *context, struct stage *stage)
{
    spare_untrained_blocks(context, stage);
    if (context->gives_up_cold_code)
        return context->profile;
    const char *path = path_join(path_folder(context->materials), "ran.profdata");
    struct profile profile = {0};
    struct write_options options = {
        .version = indexed_version_for_llvm((unsigned)context->compiler->major), .sparse = true};
    bool ok = profile_read(&profile, context->profile) &&
              profile_rewrite(&profile, context->profile, path, options);
    profile_free(&profile);
    return ok ? path : NULL;
}

bool take_gathered_profile(const struct step_context *context)
{
    return rename(context->gathered, context->profile) == 0 ||
           fail("cannot write '%s': %m", context->profile);
}
