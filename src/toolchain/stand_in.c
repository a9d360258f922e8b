#include "toolchain/stand_in.h"

void stage_stand_in(struct stage *stage)
{
    /* A profile does nothing for a file that is compiled without optimisation. */
    strings_add(&stage->defaults, "-O2");
    if (stage->compiler.kind == COMPILER_GCC)
        return;
    strings_extend(&stage->defaults, LIST("-Qunused-arguments", "-Wno-unknown-warning-option"));
    stage->lld = compiler_tool(&stage->compiler, "ld.lld");
}
