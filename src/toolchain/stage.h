/* What the launcher does to each compile and link of one build. It is kept in a file beside the
 * launcher's links, not in the environment, so the links go on working after temper has exited:
 * CMake remembers their paths, and libtool relinks during "make install". */
#pragma once

#include "toolchain/compiler.h"

struct stage {
    struct compiler compiler;
    const char *root; /* the project's folder */

    struct strings defaults; /* before the user's flags, which override them */
    struct strings compile;  /* after the user's flags, wherever C or C++ is compiled */
    struct strings link;     /* on the link of a program or a shared library */
    struct strings link_dynamic, link_static, link_library; /* on just one kind of link */
    struct strings linker;  /* choose the linker and LTO; a link that fails is tried without them */
    struct strings dropped; /* shell patterns: the user's options that are left out */

    /* Pairs: the name of a link, and the program that it stands for instead of the one on PATH. */
    struct strings tools;

    struct strings hooks; /* pairs: the name of a hook (see hook.h), and its value */

    /* To learn which functions the build holds (see census.h): flags, or none. */
    struct strings census;

    const char *parsed; /* the folder of parsed sources (see parsed.h), or NULL */
};

/* The folder of links holds the stage's file. */
bool stage_save(const struct stage *stage, const char *folder);
bool stage_load(const char *folder, struct stage *stage);

/* Whether the stage changes no command, and is there only to share parsed sources. */
bool stage_is_as_typed(const struct stage *stage);

/* Adds `option` for LLVM's optimiser and code generator, in the compile and in an LTO link. */
void stage_add_llvm_option(struct stage *stage, const char *option);
