/* What temper and the runtime inside an instrumented program agree on. */
#pragma once

#include <limits.h>
#include <stdint.h>

enum { NAME_ROOM = 64 }; /* for what the runtime adds to a path */

/* A folder that temper has opened to every user that a server may become. */
#define SHARED_FOLDER_MODE 01733

/* With clang. The first ends LLVM_PROFILE_FILE under the collector, and the second the name of a
 * forked child's file. The third is an empty file among the raw ones, left by a program that ran
 * out of value-profile counters. */
#define COLLECTED_SUFFIX ".collect.profraw"
#define FORKED_SUFFIX ".forked.profraw"
#define VALUES_DROPPED "values-dropped"

/* With gcc. A process has a file of this kind until its counts are saved. If it cannot remove the
 * file then, it writes a byte into it. */
#define RUNNING_SUFFIX ".running"

/* With BOLT. temper fills this section in once BOLT has added its own runtime to the file. */
#define BOLT_LINK_SECTION ".temper.bolt"

struct bolt_link {
    /* Distances from this structure; all 0 if BOLT writes the profile by itself. */
    int64_t dump, clear, call_tables;
    uint64_t call_table_count;
    char stem[PATH_MAX]; /* each profile is STEM.PID-SERIAL.fdata */
};
