/* Finds the files that a run writes, by their status before and after it. */
#pragma once

#include "base/map.h"
#include "base/memory.h"
#include "base/text.h"

struct written {
    const char *path;
    uint64_t size_before; /* if it is the same file and has grown; else 0 */
    int64_t changed;      /* in nanoseconds */
};

typedef VEC(struct written) written_list;

struct watch {
    struct strings named; /* files and folders that the command names by an absolute path */
    const char *ignored;  /* a folder */
    struct map before;
    struct arena arena;
};

void watch_add_command(struct watch *watch, const char *command);
/* Both look at `files`, and at what the command names. */
void watch_begin(struct watch *watch, const struct strings *files);
/* In the order of their paths, which hold until the next watch_begin(). What cannot be read is
 * passed over, and so are profiles and the work of compilers. */
written_list watch_end(struct watch *watch, const struct strings *files);
void watch_free(struct watch *watch);
