/* What the launcher does to each compile and link of one build. It is kept in a file beside the
 * launcher's links, not in the environment, so the links go on working after temper has exited:
 * CMake remembers their paths, and libtool relinks during "make install". */
#pragma once

#include "toolchain/dialect.h"

/* Whether a shared library's calls to its own exported functions can be redirected. */
enum stage_binding { BINDING_AS_TYPED, BINDING_OPEN, BINDING_LOCAL };

struct stage {
    struct compiler compiler;
    const char *root; /* the project's folder */

    /* Facts, which rewrite.c turns into each command's flags. */
    enum lto_mode lto;
    bool slim;             /* LTO objects hold no machine code; otherwise see launch/twins.h */
    const char *lto_cache; /* a folder for ThinLTO, or NULL */
    const char *lld;       /* the linker in place of the typed one, or NULL */
    enum stage_binding binding;
    struct strings llvm;      /* options for the optimiser, in compiles and in LTO links */
    struct strings plugin;    /* pairs: an option of temper's pass plugin, and its value */
    const char *distcc_hosts; /* as the user had them, or NULL */
    const char *repository;   /* the folder of the program repository, or NULL */
    /* In a build that counts: the linker's arguments for the compiler's profile runtime. A link
     * that the stage's compiler does not make gets them, and the inputs among the flags below. */
    struct strings runtime;

    struct strings defaults; /* before the user's flags, which override them */
    struct strings compile;  /* after the user's flags, wherever C or C++ is compiled */
    struct strings link;     /* on the link of a program or a shared library */
    struct strings link_dynamic, link_static, link_library; /* on just one kind of link */
    struct strings linker;  /* for lld and LTO alone; a link that fails is tried without them */
    struct strings dropped; /* shell patterns: the user's options that are left out */
    struct strings dropped_from_links; /* the same, for options that change no object */

    /* Pairs: the name of a link, and the program that it stands for instead of the one on PATH. */
    struct strings tools;

    struct strings hooks; /* pairs: the name of a hook (see hook.h), and its value */

    /* To learn which functions the build holds (see profiles/census.h): flags, or none. */
    struct strings census;

    const char *parsed;   /* the folder of parsed sources (see parsed.h), or NULL */
    bool only_cxx_parsed; /* C parses so quickly that keeping it saves next to nothing */
    const char *shelf;    /* the folder of shared compiles (see launch/shelf.h), or NULL */
};

/* The folder of links holds the stage's file. */
bool stage_save(const struct stage *stage, const char *folder);
bool stage_load(const char *folder, struct stage *stage);

/* Whether the stage changes no command, and is there only to share parsed sources. */
bool stage_is_as_typed(const struct stage *stage);
