/* A growable run of bytes on the heap. Zeroed means empty. */
#pragma once

#include "base/diag.h"

#include <stddef.h>
#include <stdint.h>

struct buffer {
    char *bytes;
    size_t size, capacity;
};

/* Appends `size` uninitialised bytes and returns them. They move when the buffer next grows. */
void *buffer_extend(struct buffer *buffer, size_t size);
void buffer_add(struct buffer *buffer, const void *bytes, size_t size);
void buffer_add_text(struct buffer *buffer, const char *text);
void buffer_printf(struct buffer *buffer, const char *format, ...) PRINTF(2, 3);
/* Appends all that can be read from `fd`. On false, errno says why. */
bool buffer_read(struct buffer *buffer, int fd);
/* The bytes followed by a NUL, which `size` does not count. Still owned by the buffer. */
char *buffer_text(struct buffer *buffer);
/* Frees the buffer and returns its text, which lives until exit. */
char *buffer_finish(struct buffer *buffer);
void buffer_free(struct buffer *buffer);
