/* Short copies, for std::string alone: in C programs they gained nothing. The macros that this
 * defines last for one header. */
#include "compare.h"

#include <bits/stl_algobase.h> /* It must not see those macros. */

/* Any length from W to 2W is covered by two accesses of W bytes, the head and the tail. */
#define __TEMPER_COPY_ENDS(width)                                                                  \
    do {                                                                                           \
        char __head[width], __tail[width];                                                         \
        __builtin_memcpy(__head, __from, width);                                                   \
        __builtin_memcpy(__tail, __from + __n - (width), width);                                   \
        __builtin_memcpy(__to, __head, width);                                                     \
        __builtin_memcpy(__to + __n - (width), __tail, width);                                     \
    } while (0)

#if __TEMPER_WANTS(memcpy)
__TEMPER_INLINE void *__temper_copy(void *__target, const void *__source, __SIZE_TYPE__ __n)
{
    char *__to = static_cast<char *>(__target);
    const char *__from = static_cast<const char *>(__source);
    if (__builtin_constant_p(__n) || !__TEMPER_MAY(memcpy, 0) || __n > 32)
        return __builtin_memcpy(__target, __source, __n);
    if (__n >= 16) {
        __TEMPER_COPY_ENDS(16);
    } else if (__n >= 8) {
        __TEMPER_COPY_ENDS(8);
    } else if (__n >= 4) {
        __TEMPER_COPY_ENDS(4);
    } else if (__n >= 2) {
        __TEMPER_COPY_ENDS(2);
    } else if (__n) {
        *__to = *__from;
    }
    return __TEMPER_HIT(memcpy, __target);
}
#define __builtin_memcpy __temper_copy
#endif

#ifdef __TEMPER_COMPARES
#define __builtin_memcmp __temper_compare
#endif

#ifdef __TEMPER_FINDS
#define __builtin_memchr __temper_find
#endif
