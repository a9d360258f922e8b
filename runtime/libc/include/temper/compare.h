/* memcmp() and memchr() where the first 16 bytes decide. Like the library, they read that many at
 * once, even of a shorter block, where they lie in one page. */
#ifndef __TEMPER_COMPARE_H
#define __TEMPER_COMPARE_H

#include "path.h"

#if __TEMPER_WANTS(memcmp) && defined __SSE2__
#define __TEMPER_COMPARES 1
#endif
#if __TEMPER_WANTS(memchr) && defined __SSE2__ && defined __cplusplus
#define __TEMPER_FINDS 1
#endif

#if defined __TEMPER_COMPARES || defined __TEMPER_FINDS
typedef char __temper_bytes __attribute__((__vector_size__(16)));
typedef char __temper_loose_bytes
    __attribute__((__vector_size__(16), __aligned__(1), __may_alias__));

/* The compiler must not learn how short the block is. */
__TEMPER_INLINE __attribute__((__nothrow__)) __temper_bytes __temper_load(const void *__block)
{
    __asm__("" : "+r"(__block));
    return *(const __temper_loose_bytes *)__block;
}
#endif

#ifdef __TEMPER_COMPARES
__TEMPER_INLINE __attribute__((__nothrow__)) int __temper_compare(const void *__a, const void *__b,
                                                                  __SIZE_TYPE__ __n)
{
    unsigned __one = (__SIZE_TYPE__)__a % 4096, __other = (__SIZE_TYPE__)__b % 4096;
    if (!__builtin_constant_p(__n) && __TEMPER_MAY(memcmp, 0) && __n && __one <= 4096 - 16 &&
        __other <= 4096 - 16) {
        __temper_bytes __equal = (__temper_bytes)(__temper_load(__a) == __temper_load(__b));
        unsigned __first = (unsigned)__builtin_ctz(~(unsigned)__builtin_ia32_pmovmskb128(__equal));
        if (__first >= __n)
            return __TEMPER_HIT(memcmp, 0);
        /* Where the library's rough test for a page's end says yes, its result has another size. */
        if (__first < 16 && (__one | __other) <= 4096 - 32)
            return __TEMPER_HIT(memcmp, ((const unsigned char *)__a)[__first] -
                                            ((const unsigned char *)__b)[__first]);
    }
    return __builtin_memcmp(__a, __b, __n);
}
#endif

#ifdef __TEMPER_FINDS
/* The block is not empty. */
__TEMPER_INLINE __attribute__((__nothrow__)) const void *__temper_find(const void *__block, int __c,
                                                                       __SIZE_TYPE__ __n)
{
    if (__TEMPER_MAY(memchr, 0) && (__SIZE_TYPE__)__block % 4096 <= 4096 - 16) {
        __temper_bytes __equal = (__temper_bytes)(__temper_load(__block) == (char)__c);
        unsigned __first = (unsigned)__builtin_ctz(__builtin_ia32_pmovmskb128(__equal) | 1 << 16);
        if (__first >= __n)
            return __TEMPER_HIT(memchr, (const void *)0);
        if (__first < 16)
            return __TEMPER_HIT(memchr, (const char *)__block + __first);
    }
    return __builtin_memchr(__block, __c, __n);
}
#endif

#endif
