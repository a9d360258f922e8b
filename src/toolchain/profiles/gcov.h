/* The functions of gcc's notes (.gcno) and counts (.gcda) files, from gcc 12 on. */
#pragma once

#include "base/buffer.h"
#include "base/memory.h"
#include "base/table.h"

#include <stdbool.h>
#include <stdint.h>

/* Between two blocks, by their numbers. */
struct gcov_arc {
    uint32_t from, to;
    bool is_counted, is_fake;
};

typedef VEC(struct gcov_arc) gcov_arcs;

struct gcov_function {
    uint32_t identifier, checksum; /* the second covers its control flow */
    uint64_t count;                /* the sum of its arc counters; 0 in a notes file */
    size_t counters, offset;       /* how many of those it has, and where in a counts file */
    bool has_zero;                 /* among them */
    gcov_arcs arcs;                /* only in a notes file */
};

typedef VEC(struct gcov_function) gcov_functions;

/* Appends the file's functions. */
bool gcov_read(const char *path, gcov_functions *functions);
/* The same from a file's bytes. */
bool gcov_read_bytes(const struct buffer *file, gcov_functions *functions);
/* How many runs a counts file has added up. */
uint32_t gcov_runs(const struct buffer *file);
/* Appends those of each .gcda file below a folder. */
bool gcov_read_folder(const char *folder, gcov_functions *functions);

/* From each identifier to its function. */
struct table gcov_index(const gcov_functions *functions);

/* Finds the functions of one source in another compile of it, where static ones may have other
 * identifiers. For each trained function, `identifiers` gets the built one's, or 0 if it is gone or
 * changed. Returns how many were found. */
size_t gcov_pair(const gcov_functions *trained, const gcov_functions *built, uint32_t *identifiers);

/* Copies the counts file that `trained` was read from, with those identifiers. */
bool gcov_reidentify(const char *from, const char *to, const gcov_functions *trained,
                     const uint32_t *identifiers);
