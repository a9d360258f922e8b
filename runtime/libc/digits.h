/* Numbers as text. Each function writes backwards from `end`, and returns where the text starts. */
#pragma once

#include "wrap.h"

enum { NUMBER_ROOM = 48 }; /* before `end` */

static inline char *decimal_digits(char *end, uint64_t number)
{
    static const char pairs[] = "00010203040506070809101112131415161718192021222324"
                                "25262728293031323334353637383940414243444546474849"
                                "50515253545556575859606162636465666768697071727374"
                                "75767778798081828384858687888990919293949596979899";
    for (; number >= 100; number /= 100)
        memcpy(end -= 2, pairs + number % 100 * 2, 2);
    memcpy(end - 2, pairs + number * 2, 2);
    return end - 1 - (number >= 10);
}

/* The magnitude of `value` as the conversion 'f', 'e', 'E', 'g' or 'G' has it. NULL where 128 bits
 * cannot give the exact digits, or the locale or the rounding mode is not the usual one. */
HIDDEN char *__temper_double_digits(char *end, double value, char conversion, int precision);
