/* Steps through ASCII text that is not NUL-ended. Each scan_ function returns where what it looks
 * for ends, which is `at` if that is not there. */
#pragma once

#include <stdbool.h>
#include <string.h>
#include <strings.h>

static inline bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

/* The bytes of UTF-8 count as letters. */
static inline bool is_letter(char c)
{
    return ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || (c & 0x80);
}

static inline bool is_name_part(char c)
{
    return is_letter(c) || is_digit(c) || c == '_';
}

static inline bool is_blank(char c)
{
    return c == ' ' || c == '\t' || c == '\r';
}

static inline bool is_one_of(const char *at, const char *end, const char *set)
{
    for (; at < end && *set; set++)
        if (*set == *at)
            return true;
    return false;
}

static inline const char *scan_while(const char *at, const char *end, bool (*test)(char))
{
    while (at < end && test(*at))
        at++;
    return at;
}

static inline const char *scan_set(const char *at, const char *end, const char *set)
{
    while (is_one_of(at, end, set))
        at++;
    return at;
}

/* Whether the text is one of the NULL-ended words, which are in lower case, in any case. */
static inline bool is_among(const char *at, const char *end, const char *const *words)
{
    size_t length = (size_t)(end - at);
    for (; length && *words; words++)
        if ((**words | 0x20) == (*at | 0x20) && strlen(*words) == length &&
            strncasecmp(*words, at, length) == 0)
            return true;
    return false;
}

/* A whole run of letters that is one of the words. */
static inline const char *scan_among(const char *at, const char *end, const char *const *words)
{
    const char *next = scan_while(at, end, is_letter);
    return is_among(at, next, words) ? next : at;
}

/* In `pattern`, 9 is any digit. */
static inline const char *scan_pattern(const char *at, const char *end, const char *pattern)
{
    const char *next = at;
    for (; *pattern; pattern++, next++)
        if (next == end || (*pattern == '9' ? !is_digit(*next) : *next != *pattern))
            return at;
    return next;
}
