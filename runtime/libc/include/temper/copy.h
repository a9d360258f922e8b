#ifndef __TEMPER_COPY_H
#define __TEMPER_COPY_H

#include "path.h"

#define __TEMPER_SHORT_COPY 32

/* Any length from W to 2W is covered by two accesses of W bytes, the head and the tail. */
#define __TEMPER_COPY_ENDS(width)                                                                  \
    do {                                                                                           \
        typedef char __temper_piece                                                                \
            __attribute__((__vector_size__(width), __aligned__(1), __may_alias__));                \
        __temper_piece __head = *(const __temper_piece *)__from;                                   \
        __temper_piece __tail = *(const __temper_piece *)(__from + __n - (width));                 \
        *(__temper_piece *)__to = __head;                                                          \
        *(__temper_piece *)(__to + __n - (width)) = __tail;                                        \
    } while (0)

/* Copies up to __TEMPER_SHORT_COPY bytes. Like the library's memcpy(), it bears an overlap. */
__TEMPER_INLINE void __temper_copy_short(char *__to, const char *__from, __SIZE_TYPE__ __n)
{
    if (__n >= 16) {
        __TEMPER_COPY_ENDS(16);
    } else if (__n >= 8) {
        __TEMPER_COPY_ENDS(8);
    } else if (__n >= 4) {
        __TEMPER_COPY_ENDS(4);
    } else if (__n) {
        char __first = __from[0], __middle = __from[__n / 2], __last = __from[__n - 1];
        __to[0] = __first;
        __to[__n / 2] = __middle;
        __to[__n - 1] = __last;
    }
}

#endif
