/* Strings, arithmetic, numbers in text, and multibyte characters. */
#include "check.h"

#include <ctype.h>
#include <math.h>
#include <wchar.h>
#include <wctype.h>

void test_strings(void)
{
    char one[48], other[48];
    size_t length = below(below(2) ? 6 : 40), size = below(length + 2);
    for (size_t i = 0; i < sizeof one; i++)
        one[i] = other[i] = "ab\x7f\x80\xff"[below(5)];
    other[below(length + 4)] = (char)below(256);
    one[length] = other[below(2) ? length : below(40)] = '\0';
    char *a = at_page_end(0, one, length + 1), *b = at_page_end(1, other, strlen(other) + 1);
    SAME(strcmp, (a, b), one);
    SAME(strcmp, (a, (char *volatile){a}), one);
    SAME(strncmp, (a, b, length + size % 2), one);
    a = at_page_end(0, one, size);
    b = at_page_end(1, other, size);
    SAME(strncmp, (a, b, size), one);
    SAME(memcmp, (a, b, size), one);
    /* The size of the library's result depends on both addresses. */
    a = at_page_end(0, one, size) - below(4000);
    b = at_page_end(1, other, size) - below(4000);
    SAME(memcmp, (memmove(a, one, size), memmove(b, other, size), size), one);
}

void test_tables(void)
{
    volatile int byte = (int)below(384) - 128;
    volatile wint_t wide = below(below(4) ? 0x80 : 0x500);
    expect(__ctype_b_loc() == LIBRARY(__ctype_b_loc)(), "__ctype_b_loc", "this thread");
    expect(__ctype_tolower_loc() == LIBRARY(__ctype_tolower_loc)(), "tolower", "this thread");
    expect(__ctype_toupper_loc() == LIBRARY(__ctype_toupper_loc)(), "toupper", "this thread");
    SAME(isalpha, (byte), "a byte");
    SAME(tolower, (byte), "a byte");
    SAME(towlower, (wide), "a wide character");
    SAME(towupper, (wide), "a wide character");
}

void test_math(void)
{
    volatile double x = random_double(), y = random_double();
    double whole[2];
    char input[80];
    LIBRARY(snprintf)(input, sizeof input, "%a %a", x, y);
    SAME(fmod, (x, y), input);
    COMPARE(modf, (x, &whole[0]), (x, &whole[1]), input);
    expect(!LIBRARY(memcmp)(whole, whole + 1, sizeof *whole), "modf", input);
}

static void random_number(char *text, size_t size)
{
    static const char *const pieces[] = {" ",
                                         "\t",
                                         "-",
                                         "+",
                                         ".",
                                         ".",
                                         ",",
                                         "0",
                                         "0x",
                                         "e",
                                         "E-",
                                         "e+",
                                         "1",
                                         "5",
                                         "27",
                                         "999",
                                         "inf",
                                         "nan",
                                         "no",
                                         "I",
                                         "w",
                                         "9007199254740993",
                                         "922337203685477580",
                                         "\xd9\xab"};
    static const char *const formats[] = {"%.17g", "%.18e", "%.2f", "%g", "%.0f"};
    text[0] = '\0';
    if (below(2))
        LIBRARY(snprintf)(text, size / 2, ONE_OF(formats), random_double());
    for (unsigned count = below(text[0] ? 2 : 6); count > 0; count--)
        strncat(text, ONE_OF(pieces), size - strlen(text) - 1);
}

#define SAME_NUMBER(name, ...)                                                                     \
    do {                                                                                           \
        COMPARE(name, (text, &ends[0], ##__VA_ARGS__), (text, &ends[1], ##__VA_ARGS__), text);     \
        expect(ends[0] == ends[1], "the end from " #name, text);                                   \
    } while (0)

void test_numbers(void)
{
    static const int bases[] = {10, 10, 10, 0, 0, 8, 16};
    char buffer[100], *ends[2];
    random_number(buffer, sizeof buffer);
    const char *text = at_page_end(0, buffer, strlen(buffer) + 1);
    int base = ONE_OF(bases);
    SAME_NUMBER(strtod);
    SAME_NUMBER(strtol, base);
    SAME_NUMBER(strtoll, base);
    SAME_NUMBER(strtoul, base);
    SAME_NUMBER(strtoull, base);
    SAME(strtod, (text, NULL), text);
}

/* mbtowc() has one hidden state, so each side gets the whole text from the start. */
#define DECODE_ALL(function)                                                                       \
    ({                                                                                             \
        uint64_t sum = function(NULL, NULL, 0);                                                    \
        for (size_t at = 0; at < size; at++) {                                                     \
            wchar_t read = 0;                                                                      \
            sum = sum * 31 + function(&read, text + at, 1 + (size - at - 1) * (at % 2));           \
            sum = sum * 31 + read;                                                                 \
        }                                                                                          \
        sum;                                                                                       \
    })

void test_multibyte(void)
{
    static const char bytes[] = "aAe\\~\1\x80\x9f\xa0\xbf\xc1\xc2\xdf\xe0\xe2\xed\xef\xf0";
    static const unsigned limits[] = {0x80, 0x80, 0x900, 0x11000, 0x80000000};
    mbstate_t states[2];
    char input[5] = {0}, made[2][16] = {0};
    size_t size = below(5);
    wchar_t wide[2] = {0}, code = (wchar_t)below(ONE_OF(limits));
    for (size_t i = 0; i < size; i++)
        input[i] = ONE_OF(bytes);
    const char *text = at_page_end(0, input, size);
    memset(states, 0, sizeof states);
    for (int call = 0; size && call < 2; call++) { /* The first may leave a character unfinished. */
        COMPARE(mbrtowc, (wide, text, size, states), (wide + 1, text, size, states + 1), input);
        expect(wide[0] == wide[1] && mbsinit(states) == mbsinit(states + 1), "mbrtowc", input);
    }
    if (size)
        SAME(mblen, (text, size), input);
    expect(DECODE_ALL(mbtowc) == DECODE_ALL(LIBRARY(mbtowc)), "mbtowc", input);
    memset(states, 0, sizeof states);
    COMPARE(wcrtomb, (made[0], code, states), (made[1], code, states + 1), "a wide character");
    COMPARE(wctomb, (made[0] + 8, code), (made[1] + 8, code), "a wide character");
    expect(!LIBRARY(memcmp)(made[0], made[1], sizeof *made), "wcrtomb or wctomb", "a character");
}
