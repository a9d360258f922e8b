/* Copies of a project's folder. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* A hash of the names, sizes, modes and times of what tree_snapshot() would copy. */
bool tree_fingerprint(const char *project, uint64_t *fingerprint);

/* Copies the project to `to`, which must not exist, as a tree to be built at `place`:
 *  - temper's own folders are left out, and so are CMake's and Meson's build folders, which would
 *    send the build back into the project;
 *  - objects, libraries and programs are marked as outdated, so the build makes them again;
 *  - links lead to the same files as before, or to their copies. */
bool tree_snapshot(const char *project, const char *to, const char *place);

/* Copies a folder as it is, with modes and times, by reflink where the file system can. */
bool tree_copy(const char *from, const char *to);
