/* What a program, a shared library or an archive shows to those who load it or link with it. */
#pragma once

#include "base/map.h"
#include "base/memory.h"
#include "base/text.h"

enum linked_kind { LINKED_NOTHING, LINKED_PROGRAM, LINKED_LIBRARY, LINKED_ARCHIVE };

enum mark {
    MARK_PIE,
    MARK_RELRO,
    MARK_NOW,
    MARK_IBT,
    MARK_SHSTK,
    MARK_BTI,
    MARK_PAC,
    MARK_EXECUTABLE_STACK,
    MARK_TEXT_RELOCATIONS,
    MARK_RPATH,
    MARK_RUNPATH,
    MARK_DYNAMIC, /* a program that the dynamic loader starts */
    MARK_BITCODE, /* a member of an archive has no machine code */
    MARKS,
};

struct export
{
    const char *name;
    const char *label; /* with its version: "api", "api@V1", or the default "api@@V2" */
    uint64_t size;
    uint8_t binding, type, visibility; /* as in elf.h */
    bool variable;                     /* data that the program can change */
};

/* One that C code can walk, from __start_NAME to __stop_NAME. */
struct named_section {
    const char *name;
    uint64_t size; /* 0 for code, whose size says nothing */
};

/* Zeroed means LINKED_NOTHING. */
struct linked {
    enum linked_kind kind;
    const char *soname, *run_path; /* "" if it has none */
    VEC(const char *) needed;
    VEC(const char *) versions; /* that it defines */
    bool has_version_symbols;   /* one for each of those, as GNU ld adds */
    bool marks[MARKS];
    /* Without what linkers define by themselves, and a program's copies of libraries' data. */
    VEC(struct export) exports;
    VEC(struct named_section) sections;
    struct map private_data; /* C++ variables that it has and does not export, if it says */
    struct map by_label;     /* positions in `exports`, plus 1 */
    struct arena arena;
};

/* Any other file, or a missing one, reads as LINKED_NOTHING. */
void linked_read(const char *path, struct linked *linked);
void linked_free(struct linked *linked);

const struct export *linked_find(const struct linked *linked, const char *label);
bool linked_needs(const struct linked *linked, const char *library);

/* Whether it has vague linkage: C++ emits it into each object that uses it, as it does inline
 * functions, templates and their tables. */
bool export_is_vague(const struct export *export);
/* Whether it may name the constructor of a complete object. gcc emits one for an abstract class
 * too, where nothing can call it, and clang does not. */
bool is_complete_constructor(const char *name);
/* The file's constructor for the same class as a base, or NULL. */
const struct export *linked_base_constructor(const struct linked *linked, const char *complete);
/* The C, C++ and compiler libraries, which each driver adds in its own way. */
bool is_toolchain_library(const char *name);
