/* Reading and writing whole files. Failures are recorded with the file's name. */
#pragma once

#include "base/buffer.h"

/* Appends the file's bytes to `content`. Pipes work too. */
bool file_read(const char *path, struct buffer *content);

/* Writes all the bytes to `fd`. On false, errno says why and nothing is recorded. */
bool write_all(int fd, const void *bytes, size_t size);

/* A file being written. Readers of its path see the old file or the whole new one: it has no name
 * until it is committed, so a kill leaves nothing behind. A link is written through, and an
 * existing file keeps its mode. "-", devices and pipes are written directly. */
struct output {
    int fd;
    const char *path; /* borrowed */
    char *target;     /* what gets replaced; NULL when writing directly */
    char *temporary;  /* NULL while the file has no name */
};

enum durability {
    OUTPUT_CACHED, /* survives a kill */
    OUTPUT_SYNCED, /* survives a power cut too: for files whose inputs are about to be deleted */
};

bool output_open(struct output *output, const char *path);
/* On failure the caller still discards the output. */
bool output_write(struct output *output, const void *bytes, size_t size);
/* Both end the output, whether or not they succeed. */
bool output_commit(struct output *output, enum durability durability);
void output_discard(struct output *output);

/* Open, write and commit in one call. */
bool file_write(const char *path, const void *bytes, size_t size, enum durability durability);
bool file_write_text(const char *path, const char *text);
bool file_copy(const char *from, const char *to);
/* Appends with one write, so that several processes can share the file. */
bool file_append(const char *path, const void *bytes, size_t size);

/* Creates and locks `path` until the returned descriptor is closed or the process ends. Returns -1
 * with the failure recorded, and errno EWOULDBLOCK if another process holds the lock. */
int file_lock(const char *path);
