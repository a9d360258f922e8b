/* What the wrapped fast paths share. A link with --wrap=NAME sends the calls of NAME to
 * __wrap_NAME, and __real_NAME to the library.
 *
 * The sources of this folder make one archive, each with `cc -O2 -fPIC -c`. */
#pragma once

#define _GNU_SOURCE 1
#undef _FORTIFY_SOURCE
#define __TEMPER_WRAPPERS 1

#include <langinfo.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#include "copy.h"
#include "include/temper/path.h"
#include "include/temper/room.h"

#define HIDDEN __attribute__((visibility("hidden")))

/* Starts a wrapper's definition. It is weak, so a project's own comes first. So is the real
 * function, which has no meaning in a link that wraps only its neighbours. The section tells
 * temper that the wrapper is not the project's. */
#define WRAPPER(type, name, ...)                                                                   \
    __attribute__((weak)) type __real_##name(__VA_ARGS__);                                         \
    HIDDEN __attribute__((weak, section(".temper_libc"))) type __wrap_##name(__VA_ARGS__);         \
    type __wrap_##name(__VA_ARGS__)

#define MAY(name) __TEMPER_MAY(name, 0)
#define HIT __TEMPER_HIT

typedef unsigned __int128 uint128;

static inline void stream_append(FILE *stream, const char *bytes, size_t size)
{
    char *to = stream->_IO_write_ptr;
    stream->_IO_write_ptr = to + size;
    copy_bytes(to, bytes, size);
}

/* In this thread's locale. */
static inline bool decimal_point_is_dot(void)
{
    const char *point = nl_langinfo(RADIXCHAR);
    return point[0] == '.' && !point[1];
}

/* glibc's conversions take the mode from the x87 unit. */
static inline bool rounds_to_nearest(void)
{
    uint16_t control;
    __asm__ volatile("fnstcw %0" : "=m"(control));
    return !(control & 0xc00);
}

enum { MOST_FIVES = 27 }; /* 5 to this power still fits 63 bits. */

static inline uint64_t power_of_five(int exponent)
{
    // clang-format off
    static const uint64_t powers[MOST_FIVES + 1] = {
        1, 5, 25, 125, 625, 3125, 15625, 78125, 390625, 1953125, 9765625, 48828125, 244140625,
        1220703125, 6103515625, 30517578125, 152587890625, 762939453125, 3814697265625,
        19073486328125, 95367431640625, 476837158203125, 2384185791015625, 11920928955078125,
        59604644775390625, 298023223876953125, 1490116119384765625, 7450580596923828125};
    // clang-format on
    return powers[exponent];
}

/* Of a number that is not 0. */
static inline int bit_length(uint128 number)
{
    uint64_t high = (uint64_t)(number >> 64);
    return high ? 128 - __builtin_clzll(high) : 64 - __builtin_clzll((uint64_t)number);
}

/* The quotient must fit 64 bits. The compiler would call libgcc, which a link may not have had. */
static inline uint64_t divide(uint128 dividend, uint64_t divisor)
{
    uint64_t low = (uint64_t)dividend, high = (uint64_t)(dividend >> 64);
    __asm__ volatile("divq %2" : "+a"(low), "+d"(high) : "r"(divisor) : "cc");
    return low;
}
