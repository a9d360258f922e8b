#include "toolchain/stand_in.h"

#include "base/path.h"

void stage_stand_in(struct stage *stage)
{
    /* A profile does nothing for a file that is compiled without optimisation. */
    strings_add(&stage->defaults, "-O2");
    strings_extend(&stage->defaults, compiler_default_hardening().at);
    const char *objcopy = path_find_program("objcopy");
    if (objcopy)
        strings_extend(&stage->tools, LIST("objcopy", objcopy));
    if (stage->compiler.kind == COMPILER_GCC)
        return;
    strings_extend(&stage->defaults, LIST("-Qunused-arguments", "-Wno-unknown-warning-option",
                                          "-Wno-ignored-optimization-argument"));
    const char *lld = compiler_tool(&stage->compiler, "ld.lld");
    if (lld) /* Unlike GNU ld, it refuses a version script that names a missing symbol. */
        strings_extend(&stage->linker, LIST("-fuse-ld=lld", text_format("--ld-path=%s", lld),
                                            "-Wl,--undefined-version"));
}
