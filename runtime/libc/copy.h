/* memcpy(), without a call for short lengths. */
#pragma once

#include <string.h>

/* Any length from W to 2W is covered by two accesses of W bytes, the head and the tail. */
static inline void copy_ends(char *to, const char *from, size_t size, size_t width)
{
    memcpy(to, from, width);
    memcpy(to + size - width, from + size - width, width);
}

static inline void copy_bytes(char *to, const char *from, size_t size)
{
    if (size > 32) {
        memcpy(to, from, size);
    } else if (size >= 16) {
        copy_ends(to, from, size, 16);
    } else if (size >= 8) {
        copy_ends(to, from, size, 8);
    } else if (size >= 4) {
        copy_ends(to, from, size, 4);
    } else if (size) {
        copy_ends(to, from, size, 1);
        to[size / 2] = from[size / 2];
    }
}
