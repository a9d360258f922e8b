/* The compilers on this machine, and the tools that belong with each. */
#pragma once

#include "base/memory.h"
#include "base/text.h"

enum compiler_kind { COMPILER_CLANG, COMPILER_GCC };

enum { OLDEST_CLANG = 14, OLDEST_GCC = 12 };

struct compiler {
    enum compiler_kind kind;
    int major;
    const char *name;    /* "clang-22" or "gcc-12", whatever the program is called */
    const char *version; /* "22.1.8" */
    const char *cc;      /* absolute path of the C driver */
    const char *cxx;     /* of the C++ driver; NULL if there is none */
};

typedef VEC(struct compiler) compiler_list;

/* Identifies a program, given by name or path, by running it: about 20 ms. A name such as
 * "clang-22" also finds a clang 22 that is installed as plain "clang". Fails on a compiler that is
 * missing, too old, or neither clang nor gcc. */
bool compiler_find(const char *program, struct compiler *compiler);

/* Every supported compiler on PATH: clangs, then gccs, newest first. */
compiler_list compilers_installed(void);

/* The newest clang, or the newest gcc if there is no clang. */
bool compiler_default(struct compiler *compiler);

/* The path of this compiler's own "ld.lld", "llvm-ar", "llvm-bolt", "gcc-ar"..., or NULL. */
const char *compiler_tool(const struct compiler *compiler, const char *tool);

/* The path of a library that the compiler would link, such as "libmimalloc.so", or NULL. */
const char *compiler_library(const struct compiler *compiler, const char *file);

/* The path of clang's profile runtime, or NULL if it is not installed. */
const char *compiler_profile_runtime(const struct compiler *compiler);

/* What a command prints, or NULL if it fails. Its errors are not shown. */
const char *command_output(const char *const *argv);
/* The value of a macro in the output of -dM, or 0. */
int macro_number(const char *macros, const char *name);

/* Whether `name` is what builds call a C or C++ compiler: cc, g++-12, x86_64-linux-gnu-gcc... */
bool is_compiler_name(const char *name);
bool is_cxx_name(const char *name);
/* ld, x86_64-linux-gnu-ld.gold... */
bool is_linker_name(const char *name);
/* Those names that are on PATH, sorted. */
struct strings compiler_names(void);
struct strings linker_names(void);
