/* What a training build tells the step. Its programs all map one file, which has a tally for each
 * row of rows.h, so a program that is killed loses nothing. */
#pragma once

#include <stdint.h>

struct libc_tally {
    uint64_t calls, hits; /* Threads may lose a few of each other's. */
    uint64_t foreign;     /* not 0 if some call went to another function than the library's */
};

/* The step writes the file's path over this text, in its copy of the counters' object. */
#define LIBC_COUNTS_PLACEHOLDER "the path of the counts goes here"
enum { LIBC_COUNTS_PATH_ROOM = 4096 };
