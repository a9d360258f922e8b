/* Reading and writing whole files. Failures are recorded with the file's name. */
#pragma once

#include "base/buffer.h"

#include <sys/types.h>

/* Appends the file's bytes to `content`. Pipes work too. */
bool file_read(const char *path, struct buffer *content);
/* The file's content, which lives until exit, or NULL. */
char *file_text(const char *path);

/* Reads until `size` bytes or the end, at `offset` unless that is negative. Returns how many, or
 * -1; errno then says why and nothing is recorded. */
ssize_t read_up_to(int fd, void *bytes, size_t size, off_t offset);

/* Writes all the bytes to `fd`. On false, errno says why and nothing is recorded. */
bool write_all(int fd, const void *bytes, size_t size);

/* A file being written. Readers of its path see the old file or the whole new one: it has no name
 * until it is committed, so a kill leaves nothing behind. A link is written through, and an
 * existing file keeps its mode and owner, or is refused if it is read-only. "-", /dev/fd/N, devices
 * and pipes are written directly. */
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

/* Fails now, ahead of long work, if the path cannot be written or its disk is full. */
bool output_check(const char *path);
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
/* A path by which this process and its children can read the bytes, until they end; NULL on
 * failure. */
const char *file_in_memory(const void *bytes, size_t size);
/* Appends with one write, so that several processes can share the file. */
bool file_append(const char *path, const void *bytes, size_t size);

/* Makes the names in the folder that holds `path` survive a power cut. */
bool file_sync_name(const char *path);

/* Whether `path` still leads to the open file. */
bool file_is_at(int fd, const char *path);
/* For a process that reads a file and then replaces it: waits for others that do the same, and
 * holds later ones up until it exits. */
bool file_await_turn(const char *path);

/* Creates and locks `path` until the returned descriptor is closed or the process ends. Returns -1
 * with the failure recorded, and errno EWOULDBLOCK if another process holds the lock. */
int file_lock(const char *path);
