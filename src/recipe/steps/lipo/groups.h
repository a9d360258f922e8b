/* Which files see which others' functions in a `lipo` build, and how each of them is compiled:
 *
 *     temper-groups 1
 *     hot 5120                    a call that runs this often is hot
 *     file src/vm.c               paths are relative to the project's root
 *     folder src                  where the compiler runs
 *     source vm.c                 as the command line spells it
 *     flag -I${root}/include
 *     import src/table.c          a member of this file's group
 *     export vm_equal             a function that other files may inline
 *
 * The groups decide only how fast a program is. */
#pragma once

#include "base/map.h"
#include "base/memory.h"
#include "base/text.h"

#define GROUPS_ROOT "${root}"

struct group_file {
    const char *path;
    const char *folder, *source; /* NULL if its command is not known */
    struct strings flags, imports, exports;
};

/* Zeroed means empty. Lives until exit. */
struct groups {
    uint64_t hot_count;
    VEC(struct group_file *) files;
    struct map by_path;
};

bool groups_read(const char *path, struct groups *groups);
bool groups_write(const char *path, const struct groups *groups);

/* NULL if there is none. */
struct group_file *groups_find(const struct groups *groups, const char *path);
/* Finds the file or adds it. Borrows `path`. */
struct group_file *groups_add(struct groups *groups, const char *path);
/* The entry for a source file, given as the compiler was, or NULL. `root` has no links in it. */
struct group_file *groups_find_source(const struct groups *groups, const char *root,
                                      const char *source);
