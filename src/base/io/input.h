/* A whole file in memory, for parsers: mapped if it is large, else read.
 *
 * A mapped file that shrinks does not raise SIGBUS: what is gone reads as zeros, and
 * input_intact() then fails. So ask it after parsing, before acting on the result. Another process
 * may also change the bytes at any time: load a size once, then check and use that copy.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Zeroed means closed. */
struct input {
    const uint8_t *bytes; /* aligned to 8, never NULL while open */
    size_t size;
    const char *path; /* borrowed */

    struct input_guard *guard; /* NULL unless mapped */
    int fd;                    /* kept while mapped */
    bool owns_fd;
};

/* "-" is standard input, and pipes work. Failures name the file. */
bool input_open(struct input *input, const char *path);
/* Reads from the start of `fd`, which stays open and is not duplicated, so that its fcntl locks
 * hold. `path` is for messages. */
bool input_open_fd(struct input *input, int fd, const char *path);
/* Fails if the file has shrunk since it was opened. The caller adds the file's name. */
bool input_intact(const struct input *input);
/* Gives back the memory behind the first `size` bytes. They can still be read. */
void input_release(const struct input *input, size_t size);
void input_close(struct input *input);
