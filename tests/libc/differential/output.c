/* The printf family and streams. Two streams get the same calls, and must stay in the same state.
 */
#include "check.h"

#include <stdarg.h>
#include <sys/mman.h>
#include <unistd.h>
#include <wchar.h>

int __printf_chk(int, const char *, ...);
int __fprintf_chk(FILE *, int, const char *, ...);
int __vfprintf_chk(FILE *, int, const char *, va_list);
int __sprintf_chk(char *, int, size_t, const char *, ...);
int __vsprintf_chk(char *, int, size_t, const char *, va_list);
int __snprintf_chk(char *, size_t, int, size_t, const char *, ...);
int __vsnprintf_chk(char *, size_t, int, size_t, const char *, va_list);

enum { ROOM = 2000, STREAM_BUFFER = 300 };

static FILE *ours, *theirs;
static char texts[2][ROOM];

static void expect_same_state(const char *input)
{
    char contents[2][STREAM_BUFFER];
    FILE *streams[] = {ours, theirs};
    long states[2][6];
    for (int i = 0; i < 2; i++) {
        FILE *s = streams[i];
        long state[] = {s->_flags,
                        s->_mode,
                        s->_IO_read_end - s->_IO_read_ptr,
                        s->_IO_write_end - s->_IO_write_ptr,
                        s->_IO_write_ptr - s->_IO_write_base,
                        lseek(fileno(s), 0, SEEK_CUR)};
        memmove(states[i], state, sizeof state);
        if (state[4] > 0)
            memmove(contents[i], s->_IO_write_base, state[4]);
    }
    expect(!LIBRARY(memcmp)(states[0], states[1], sizeof *states), "a stream's state", input);
    expect(!LIBRARY(memcmp)(contents[0], contents[1], states[0][4]), "a stream's buffer", input);
    expect(!LIBRARY(memcmp)(texts[0], texts[1], ROOM), "the text", input);
}

static FILE *new_stream(FILE *old, char *buffer, int buffering)
{
    if (old)
        fclose(old);
    FILE *stream = fdopen(memfd_create("stream", 0), "w+");
    setvbuf(stream, buffer, buffering, STREAM_BUFFER);
    return stream;
}

static void renew_streams(void)
{
    static const int kinds[] = {_IOFBF, _IOFBF, _IOFBF, _IOFBF, _IOLBF, _IONBF};
    static char buffers[2][STREAM_BUFFER];
    int buffering = ONE_OF(kinds);
    ours = new_stream(ours, buffers[0], buffering);
    theirs = new_stream(theirs, buffers[1], buffering);
}

#define TO_TEXT(name, ...) COMPARE(name, (texts[0], __VA_ARGS__), (texts[1], __VA_ARGS__), input)
#define TO_STREAM(name, ...) COMPARE(name, (ours, __VA_ARGS__), (theirs, __VA_ARGS__), input)
#define ON_STREAM(name, ...) COMPARE(name, (__VA_ARGS__, ours), (__VA_ARGS__, theirs), input)
#define TO_STDOUT(name, ...)                                                                       \
    compare(#name, OUTCOME((stdout = ours, name(__VA_ARGS__))),                                    \
            OUTCOME((stdout = theirs, LIBRARY(name)(__VA_ARGS__))), input)

/* A list of arguments that is new at each use. */
#define FRESH (va_copy(copy, list), copy)

static void through_list(size_t size, const char *input, ...)
{
    va_list list, copy;
    va_start(list, input);
    switch (below(6)) {
    case 0:
        TO_TEXT(vsnprintf, size, input, FRESH);
        break;
    case 1:
        TO_TEXT(vsprintf, input, FRESH);
        break;
    case 2:
        TO_TEXT(__vsnprintf_chk, size, 1, ROOM, input, FRESH);
        break;
    case 3:
        TO_TEXT(__vsprintf_chk, 1, ROOM, input, FRESH);
        break;
    case 4:
        TO_STREAM(vfprintf, input, FRESH);
        break;
    default:
        TO_STREAM(__vfprintf_chk, 1, input, FRESH);
    }
    va_end(list);
}

#define PRINT(...)                                                                                 \
    switch (below(12)) {                                                                           \
    case 0:                                                                                        \
        TO_TEXT(snprintf, size, input, __VA_ARGS__);                                               \
        break;                                                                                     \
    case 1:                                                                                        \
        TO_TEXT(sprintf, input, __VA_ARGS__);                                                      \
        break;                                                                                     \
    case 2:                                                                                        \
        TO_TEXT(__snprintf_chk, size, 1, ROOM, input, __VA_ARGS__);                                \
        break;                                                                                     \
    case 3:                                                                                        \
        TO_TEXT(__sprintf_chk, 1, ROOM, input, __VA_ARGS__);                                       \
        break;                                                                                     \
    case 4:                                                                                        \
        TO_STREAM(fprintf, input, __VA_ARGS__);                                                    \
        break;                                                                                     \
    case 5:                                                                                        \
        TO_STREAM(__fprintf_chk, 1, input, __VA_ARGS__);                                           \
        break;                                                                                     \
    case 6:                                                                                        \
        TO_STDOUT(printf, input, __VA_ARGS__);                                                     \
        break;                                                                                     \
    case 7:                                                                                        \
        TO_STDOUT(__printf_chk, 1, input, __VA_ARGS__);                                            \
        break;                                                                                     \
    default:                                                                                       \
        through_list(size, input, __VA_ARGS__);                                                    \
    }

/* A format for an int, which a "*" may take, and one more argument. */
static void random_format(char *input, const char *conversion)
{
    static const char *const flags[] = {"", "", "", "", "-", "0", "+", " ", "-0", "+ 0", "#", "'"};
    static const char *const widths[] = {"", "", "", "1", "7", "24", "1020", "*"};
    static const char *const precisions[] = {"",   "",    "",    ".",   ".0",  ".1",  ".2",
                                             ".6", ".14", ".17", ".18", ".25", ".30", ".*"};
    static const char *const tails[] = {"", "", "\n", " 100%%", "\xc3\xa9"};
    const char *width = ONE_OF(widths), *precision = ONE_OF(precisions);
    precision = *width == '*' && strchr(precision, '*') ? "" : precision;
    LIBRARY(sprintf)(input, "%s%%%s%s%s%s%s",
                     *width == '*' || strchr(precision, '*') ? "" : "%d:", ONE_OF(flags), width,
                     precision, conversion, ONE_OF(tails));
}

void test_formats(void)
{
    static const char *const ints[] = {"d", "i", "u", "x", "X", "o", "c", "hd", "hhu"};
    static const char *const longs[] = {"ld", "lld", "lu", "llx", "zu", "jd", "to", "p"};
    static const char *const doubles[] = {"f", "g", "g", "e", "E", "G", "lf", "F", "a"};
    static const char *const words[] = {"",          "a",
                                        "two words", "\xc3\xa9t\xc3\xa9\n",
                                        NULL,        "a text that is longer than a short copy"};
    FILE *real_stdout = stdout;
    char input[80];
    size_t size = below(3) ? ROOM : below(20);
    int amount = (int)below(40) - 10;
    long number = (long)(random_bits() >> below(64)) * (below(2) ? 1 : -1L);
    double value = random_double();
    const char *word = ONE_OF(words);
    if (!ours || !below(300))
        renew_streams();
    random_format(input, ONE_OF(ints));
    PRINT(amount, (int)number);
    expect_same_state(input);
    random_format(input, ONE_OF(longs));
    PRINT(amount, number);
    expect_same_state(input);
    random_format(input, ONE_OF(doubles));
    PRINT(amount, value);
    expect_same_state(input);
    random_format(input, "s");
    PRINT(amount, word);
    expect_same_state(input);

    /* A precision is all that ends this string. And programs do print a buffer into itself. */
    strcpy(input, "%.*s");
    PRINT(amount & 7, at_page_end(0, "12345678", amount & 7));
    strcpy(input, "<%.5s>");
    COMPARE(snprintf, (texts[0], size, input, texts[0]), (texts[1], size, input, texts[1]), input);
    expect_same_state(input);
    stdout = real_stdout;
}

static void write_something(const char *input)
{
    size_t length = strlen(input), size = below(3);
    int byte = (int)below(600) - 200;
    switch (below(7)) {
    case 0:
        ON_STREAM(putc, byte);
        break;
    case 1:
        ON_STREAM(fputc, byte);
        break;
    case 2:
        ON_STREAM(fputs, input);
        break;
    case 3:
        ON_STREAM(fputs_unlocked, input);
        break;
    case 4:
        ON_STREAM(fwrite, input, size, length / 2);
        break;
    case 5:
        ON_STREAM(fwrite_unlocked, input, 1, length);
        break;
    default:
        TO_STDOUT(puts, input);
    }
}

static void read_something(const char *input)
{
    int size = (int)below(50), byte = below(2) ? "a\n\xff"[below(3)] : (int)below(256);
    switch (below(8)) {
    case 0:
        COMPARE(getc, (ours), (theirs), input);
        break;
    case 1:
        COMPARE(fgetc, (ours), (theirs), input);
        break;
    case 2:
        byte = getc(ours);
        expect(byte == LIBRARY(getc)(theirs), "getc", input);
        ON_STREAM(ungetc, byte);
        break;
    case 3:
        ON_STREAM(ungetc, byte);
        COMPARE(getc, (ours), (theirs), input);
        break;
    case 4:
        COMPARE(fread, (texts[0], 2, size, ours), (texts[1], 2, size, theirs), input);
        break;
    default:
        expect(!fgets(texts[0], size, ours) == !LIBRARY(fgets)(texts[1], size, theirs), "fgets",
               input);
    }
    COMPARE(feof, (ours), (theirs), input);
    COMPARE(ferror, (ours), (theirs), input);
}

static void seek_both(long offset, int whence)
{
    fseek(ours, offset, whence);
    fseek(theirs, offset, whence);
}

void test_streams(void)
{
    static const char *const lines[] = {"", "a", "a line\n",
                                        "two\nlines that are rather longer than most\n"};
    FILE *real_stdout = stdout;
    const char *line = ONE_OF(lines), *input = at_page_end(0, line, strlen(line) + 1);
    write_something(input);
    expect_same_state(input);
    stdout = real_stdout;
    if (below(10))
        return;
    seek_both(below(2) ? 0 : -(long)below(100), below(2) ? SEEK_SET : SEEK_END);
    for (unsigned count = below(30); count > 0; count--) {
        read_something("what was written");
        expect_same_state("what was written");
    }
    seek_both(0, SEEK_END);
}
