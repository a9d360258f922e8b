/* g++ makes the variables of inline functions and templates GNU_UNIQUE, so that all the modules of
 * a process share one, even those that dlopen() keeps apart. clang can only make them weak, so the
 * launcher changes its files afterwards. */
#pragma once

#include "base/map.h"
#include "toolchain/files/object.h"

/* Changes an object that clang has made. */
bool unique_mark_object(const char *path);

/* The variables of a link that are to be unique. Zeroed means none. */
struct unique_names {
    struct map known; /* borrows from the objects */
    bool guess;       /* the link has bitcode, in which only a variable's name tells */
};

void unique_gather(struct unique_names *names, const object_symbols *symbols);
/* Changes a linked file, in which the LTO of either compiler has made them ordinary. */
bool unique_mark_linked(const char *path, const struct unique_names *names);
