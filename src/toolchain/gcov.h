/* The functions of gcc's notes (.gcno) and counts (.gcda) files, from gcc 12 on. */
#pragma once

#include "base/memory.h"

#include <stdbool.h>
#include <stdint.h>

struct gcov_function {
    uint32_t identifier, checksum; /* the second covers its control flow */
    uint64_t count;                /* the sum of its arc counters; 0 in a notes file */
};

typedef VEC(struct gcov_function) gcov_functions;

/* Appends the file's functions. */
bool gcov_read(const char *path, gcov_functions *functions);
/* Appends those of each .gcda file below a folder. */
bool gcov_read_folder(const char *folder, gcov_functions *functions);
