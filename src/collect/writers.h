/* What can be told, from outside, of a folder of raw files and of the programs that write them. */
#pragma once

#include "base/system/process.h"

#include <sys/stat.h>

/* A file's disk space, or its size if that is more. */
uint64_t disk_of(const struct stat *status);
/* That of the files directly in `folder`. */
uint64_t disk_used(const char *folder);
/* The same once their writers have finished, as far as their headers tell. */
uint64_t disk_promised(const char *folder);

/* A read lease is granted only while nobody has the file open for writing. Returns 0, or errno. */
int try_lease(int fd);
/* Both runtimes lock a file for as long as they write to it. Gives 0 if nobody does, and a negative
 * number for a writer whose id is not known. */
pid_t lock_holder(int fd);
/* Of the candidates that are writing a file in `folder`, the one that has written most, or 0.
 * `*file` then gets that file, open. */
pid_t furthest_writer(const char *folder, const pid_list *candidates, int *file);
