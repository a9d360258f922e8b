/* Reads and writes that stay within a stream's buffer, while the process has one thread. */
#include "wrap.h"

static inline bool write_items(FILE *stream, const void *items, size_t size, size_t count)
{
    size_t bytes;
    if (__builtin_mul_overflow(size, count, &bytes) || !bytes || bytes >= __temper_room(stream))
        return false;
    stream_append(stream, items, bytes);
    return true;
}

WRAPPER(size_t, fwrite, const void *items, size_t size, size_t count, FILE *stream)
{
    if (MAY(fwrite) && write_items(stream, items, size, count))
        return HIT(fwrite, count);
    return __real_fwrite(items, size, count, stream);
}

WRAPPER(size_t, fwrite_unlocked, const void *items, size_t size, size_t count, FILE *stream)
{
    if (MAY(fwrite_unlocked) && write_items(stream, items, size, count))
        return HIT(fwrite_unlocked, count);
    return __real_fwrite_unlocked(items, size, count, stream);
}

static inline bool write_text(FILE *stream, const char *text)
{
    size_t room = __temper_room(stream), length = room ? strlen(text) : 0;
    if (length >= room)
        return false;
    stream_append(stream, text, length);
    return true;
}

WRAPPER(int, fputs, const char *text, FILE *stream)
{
    if (MAY(fputs) && write_text(stream, text))
        return HIT(fputs, 1);
    return __real_fputs(text, stream);
}

WRAPPER(int, fputs_unlocked, const char *text, FILE *stream)
{
    if (MAY(fputs_unlocked) && write_text(stream, text))
        return HIT(fputs_unlocked, 1);
    return __real_fputs_unlocked(text, stream);
}

WRAPPER(int, puts, const char *text)
{
    const char *start = __temper_one_thread ? stdout->_IO_write_ptr : NULL;
    if (MAY(puts) && __temper_room(stdout) <= INT32_MAX && write_text(stdout, text)) {
        *stdout->_IO_write_ptr++ = '\n';
        return HIT(puts, (int)(stdout->_IO_write_ptr - start));
    }
    return __real_puts(text);
}

static inline size_t bytes_waiting(const FILE *stream)
{
    if (!__temper_one_thread)
        return 0;
    const char *next = stream->_IO_read_ptr, *end = stream->_IO_read_end;
    return next < end ? (size_t)(end - next) : 0;
}

static inline void take_bytes(FILE *stream, char *to, size_t size)
{
    const char *from = stream->_IO_read_ptr;
    stream->_IO_read_ptr += size;
    copy_bytes(to, from, size);
}

WRAPPER(size_t, fread, void *items, size_t size, size_t count, FILE *stream)
{
    size_t bytes;
    if (!MAY(fread) || __builtin_mul_overflow(size, count, &bytes) || !bytes ||
        bytes > bytes_waiting(stream))
        return __real_fread(items, size, count, stream);
    take_bytes(stream, items, bytes);
    return HIT(fread, count);
}

WRAPPER(char *, fgets, char *line, int size, FILE *stream)
{
    size_t waiting = MAY(fgets) && size > 1 ? bytes_waiting(stream) : 0, most = (size_t)size - 1;
    const char *end =
        waiting ? memchr(stream->_IO_read_ptr, '\n', waiting < most ? waiting : most) : NULL;
    if (!end)
        return __real_fgets(line, size, stream);
    size_t length = (size_t)(end + 1 - stream->_IO_read_ptr);
    take_bytes(stream, line, length);
    line[length] = '\0';
    return HIT(fgets, line);
}
