/* Link-time optimisation. The build's objects stay machine code; see toolchain/launch/twins.h. */
#include "base/io/path.h"
#include "recipe/step.h"

#include <string.h>

static bool available(const struct compiler *compiler)
{
    return compiler->kind == COMPILER_GCC || require_tool(compiler, "ld.lld", "lld");
}

static bool thin_flags(const struct step_context *context, struct stage *stage)
{
    stage->lto = LTO_THIN;
    /* LLVM takes each % in the cache's path for a random character. */
    if (stage->lld && !strchr(context->scratch, '%'))
        stage->lto_cache = path_join(context->scratch, "lto");
    return true;
}

static bool full_flags(const struct step_context *context, struct stage *stage)
{
    (void)context;
    stage->lto = LTO_FULL;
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
    .searched = true,
    .effort = EFFORT_NORMAL,
    .available = available,
    .flags = full_flags,
};
