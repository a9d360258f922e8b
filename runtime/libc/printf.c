/* The printf family. The text is made aside, so a call that turns out to be the library's has had
 * no effect. That includes each call on which a check of _FORTIFY_SOURCE would fail. */
#include "format.h"

#include <stddef.h>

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
    size_t room = __temper_room(stream);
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

/* Starts the wrapper of one with "...". C cannot pass those on, so a few instructions come first,
 * which jump to the function itself unless its row is usable. */
#define VARIADIC_WRAPPER(name, ...)                                                                \
    __attribute__((used)) static int fast_##name(__VA_ARGS__);                                     \
    HIDDEN __attribute__((weak, naked, section(".temper_libc"))) void __wrap_##name(void);         \
    void __wrap_##name(void)                                                                       \
    {                                                                                              \
        __asm__(".weak __real_" #name "\n\t"                                                       \
                "cmpb $0, __temper_libc_found+%c0(%%rip)\n\t"                                      \
                "jne fast_" #name "\n\t"                                                           \
                "jmp __real_" #name "@PLT"                                                         \
                :                                                                                  \
                : "i"(offsetof(struct __temper_findings, __usable[__temper_row_##name])));         \
    }                                                                                              \
    static int fast_##name(__VA_ARGS__)

/* Its body, for "..." after its `format`. A copy of a list that has just been started would wait
 * for the stores, which took a fifth of the time. */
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

VARIADIC_WRAPPER(printf, const char *format, ...)
{
    RETURN_VARIADIC(printf, to_stream(stdout, format, &trial),
                    _IO_vfprintf(stdout, format, arguments));
}

VARIADIC_WRAPPER(fprintf, FILE *stream, const char *format, ...)
{
    RETURN_VARIADIC(fprintf, to_stream(stream, format, &trial),
                    _IO_vfprintf(stream, format, arguments));
}

WRAPPER(int, vfprintf, FILE *stream, const char *format, va_list arguments)
{
    RETURN_EITHER(vfprintf, to_stream(stream, format, &trial),
                  __real_vfprintf(stream, format, arguments));
}

VARIADIC_WRAPPER(sprintf, char *to, const char *format, ...)
{
    RETURN_VARIADIC(sprintf, to_string(to, SIZE_MAX, format, &trial),
                    _IO_vsprintf(to, format, arguments));
}

WRAPPER(int, vsprintf, char *to, const char *format, va_list arguments)
{
    RETURN_EITHER(vsprintf, to_string(to, SIZE_MAX, format, &trial),
                  __real_vsprintf(to, format, arguments));
}

VARIADIC_WRAPPER(snprintf, char *to, size_t size, const char *format, ...)
{
    RETURN_VARIADIC(snprintf, to_string(to, size, format, &trial),
                    __vsnprintf(to, size, format, arguments));
}

WRAPPER(int, vsnprintf, char *to, size_t size, const char *format, va_list arguments)
{
    RETURN_EITHER(vsnprintf, to_string(to, size, format, &trial),
                  __real_vsnprintf(to, size, format, arguments));
}

VARIADIC_WRAPPER(__printf_chk, int level, const char *format, ...)
{
    RETURN_VARIADIC(__printf_chk, to_stream(stdout, format, &trial),
                    __vfprintf_chk(stdout, level, format, arguments));
}

VARIADIC_WRAPPER(__fprintf_chk, FILE *stream, int level, const char *format, ...)
{
    RETURN_VARIADIC(__fprintf_chk, to_stream(stream, format, &trial),
                    __vfprintf_chk(stream, level, format, arguments));
}

WRAPPER(int, __vfprintf_chk, FILE *stream, int level, const char *format, va_list arguments)
{
    RETURN_EITHER(__vfprintf_chk, to_stream(stream, format, &trial),
                  __real___vfprintf_chk(stream, level, format, arguments));
}

VARIADIC_WRAPPER(__sprintf_chk, char *to, int level, size_t room, const char *format, ...)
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

VARIADIC_WRAPPER(__snprintf_chk, char *to, size_t size, int level, size_t room, const char *format,
                 ...)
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
