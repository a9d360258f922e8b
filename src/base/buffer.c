#include "base/buffer.h"

#include "base/memory.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

void *buffer_extend(struct buffer *buffer, size_t size)
{
    /* One byte stays spare, for the NUL of buffer_text() and vsnprintf(). */
    if (buffer->size + size >= buffer->capacity)
        buffer->bytes = vec_grow(buffer->bytes, &buffer->capacity, buffer->size + size + 1, 1);
    buffer->size += size;
    return buffer->bytes + buffer->size - size;
}

void buffer_add(struct buffer *buffer, const void *bytes, size_t size)
{
    if (size)
        memcpy(buffer_extend(buffer, size), bytes, size);
}

void buffer_add_text(struct buffer *buffer, const char *text)
{
    buffer_add(buffer, text, strlen(text));
}

void buffer_printf(struct buffer *buffer, const char *format, ...)
{
    va_list measuring, writing;
    va_start(measuring, format);
    va_copy(writing, measuring);
    size_t length = (size_t)vsnprintf(NULL, 0, format, measuring);
    vsnprintf(buffer_extend(buffer, length), length + 1, format, writing);
    va_end(writing);
    va_end(measuring);
}

bool buffer_read(struct buffer *buffer, int fd)
{
    for (;;) {
        size_t room = buffer->size < 4096 ? 4096 : buffer->size;
        ssize_t got = read(fd, buffer_extend(buffer, room), room);
        buffer->size -= room - (got > 0 ? (size_t)got : 0);
        if (got == 0 || (got < 0 && errno != EINTR))
            return got == 0;
    }
}

char *buffer_text(struct buffer *buffer)
{
    *(char *)buffer_extend(buffer, 0) = '\0';
    return buffer->bytes;
}

char *buffer_finish(struct buffer *buffer)
{
    char *text = memcpy(forever_alloc(buffer->size + 1), buffer_text(buffer), buffer->size);
    buffer_free(buffer);
    return text;
}

void buffer_free(struct buffer *buffer)
{
    free(buffer->bytes);
    *buffer = (struct buffer){0};
}
