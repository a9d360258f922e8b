/* The printf family. The text is made aside, so a call that turns out to be the library's has had
 * no effect. That includes each call on which a check of _FORTIFY_SOURCE would fail. */
#include "format.h"

/* glibc's second names for these, which no project defines or wraps. */
int _IO_vfprintf(FILE *stream, const char *format, va_list arguments);
int _IO_vsprintf(char *to, const char *format, va_list arguments);
int __vsnprintf(char *to, size_t size, const char *format, va_list arguments);

int __vfprintf_chk(FILE *stream, int level, const char *format, va_list arguments);
int __vsprintf_chk(char *to, int level, size_t room, const char *format, va_list arguments);
int __vsnprintf_chk(char *to, size_t size, int level, size_t room, const char *format,
                    va_list arguments);

/* Each of these three returns the length, or -1. */

static int to_stream(FILE *stream, const char *format, va_list *arguments)
{
    char text[FORMAT_ROOM];
    size_t room = stream_room(stream);
    int length = room ? __temper_format(text, format, arguments, NULL, 0) : -1;
    if (length < 0 || (size_t)length >= room)
        return -1;
    stream_append(stream, text, (size_t)length);
    return length;
}

/* The whole text must fit. What the library makes of a string in the output is left to it. */
static int to_string(char *to, size_t size, const char *format, va_list *arguments)
{
    char text[FORMAT_ROOM];
    int length =
        __temper_format(text, format, arguments, to, size < FORMAT_ROOM ? size : FORMAT_ROOM);
    if (length < 0 || (size_t)length >= size)
        return -1;
    copy_bytes(to, text, (size_t)length);
    to[length] = '\0';
    return length;
}

static int to_checked_string(char *to, size_t size, size_t room, const char *format,
                             va_list *arguments)
{
    return size <= room ? to_string(to, size, format, arguments) : -1;
}

/* The body of a wrapper that has `arguments`. The fast path uses up `trial` instead. */
#define RETURN_EITHER(name, fast, slow)                                                            \
    va_list trial;                                                                                 \
    va_copy(trial, arguments);                                                                     \
    int length = MAY(name) ? (fast) : -1;                                                          \
    va_end(trial);                                                                                 \
    return length >= 0 ? HIT(name, length) : (slow)

/* The same for one with "..." after its `format`. A copy of a list that has just been started
 * would wait for the stores, which took a fifth of the time. */
#define RETURN_VARIADIC(name, fast, slow)                                                          \
    va_list trial, arguments;                                                                      \
    va_start(trial, format);                                                                       \
    int length = MAY(name) ? (fast) : -1;                                                          \
    va_end(trial);                                                                                 \
    if (length >= 0)                                                                               \
        return HIT(name, length);                                                                  \
    va_start(arguments, format);                                                                   \
    length = (slow);                                                                               \
    va_end(arguments);                                                                             \
    return length

WRAPPER(int, printf, const char *format, ...)
{
    RETURN_VARIADIC(printf, to_stream(stdout, format, &trial),
                    _IO_vfprintf(stdout, format, arguments));
}

WRAPPER(int, fprintf, FILE *stream, const char *format, ...)
{
    RETURN_VARIADIC(fprintf, to_stream(stream, format, &trial),
                    _IO_vfprintf(stream, format, arguments));
}

WRAPPER(int, vfprintf, FILE *stream, const char *format, va_list arguments)
{
    RETURN_EITHER(vfprintf, to_stream(stream, format, &trial),
                  _IO_vfprintf(stream, format, arguments));
}

WRAPPER(int, sprintf, char *to, const char *format, ...)
{
    RETURN_VARIADIC(sprintf, to_string(to, SIZE_MAX, format, &trial),
                    _IO_vsprintf(to, format, arguments));
}

WRAPPER(int, vsprintf, char *to, const char *format, va_list arguments)
{
    RETURN_EITHER(vsprintf, to_string(to, SIZE_MAX, format, &trial),
                  _IO_vsprintf(to, format, arguments));
}

WRAPPER(int, snprintf, char *to, size_t size, const char *format, ...)
{
    RETURN_VARIADIC(snprintf, to_string(to, size, format, &trial),
                    __vsnprintf(to, size, format, arguments));
}

WRAPPER(int, vsnprintf, char *to, size_t size, const char *format, va_list arguments)
{
    RETURN_EITHER(vsnprintf, to_string(to, size, format, &trial),
                  __vsnprintf(to, size, format, arguments));
}

WRAPPER(int, __printf_chk, int level, const char *format, ...)
{
    RETURN_VARIADIC(__printf_chk, to_stream(stdout, format, &trial),
                    __vfprintf_chk(stdout, level, format, arguments));
}

WRAPPER(int, __fprintf_chk, FILE *stream, int level, const char *format, ...)
{
    RETURN_VARIADIC(__fprintf_chk, to_stream(stream, format, &trial),
                    __vfprintf_chk(stream, level, format, arguments));
}

WRAPPER(int, __vfprintf_chk, FILE *stream, int level, const char *format, va_list arguments)
{
    RETURN_EITHER(__vfprintf_chk, to_stream(stream, format, &trial),
                  __real___vfprintf_chk(stream, level, format, arguments));
}

WRAPPER(int, __sprintf_chk, char *to, int level, size_t room, const char *format, ...)
{
    RETURN_VARIADIC(__sprintf_chk, to_string(to, room, format, &trial),
                    __vsprintf_chk(to, level, room, format, arguments));
}

WRAPPER(int, __vsprintf_chk, char *to, int level, size_t room, const char *format,
        va_list arguments)
{
    RETURN_EITHER(__vsprintf_chk, to_string(to, room, format, &trial),
                  __real___vsprintf_chk(to, level, room, format, arguments));
}

WRAPPER(int, __snprintf_chk, char *to, size_t size, int level, size_t room, const char *format, ...)
{
    RETURN_VARIADIC(__snprintf_chk, to_checked_string(to, size, room, format, &trial),
                    __vsnprintf_chk(to, size, level, room, format, arguments));
}

WRAPPER(int, __vsnprintf_chk, char *to, size_t size, int level, size_t room, const char *format,
        va_list arguments)
{
    RETURN_EITHER(__vsnprintf_chk, to_checked_string(to, size, room, format, &trial),
                  __real___vsnprintf_chk(to, size, level, room, format, arguments));
}
