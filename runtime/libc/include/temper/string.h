/* Strings that differ or end early, and short blocks. None of these reads past an end. */
#if defined _STRING_H && !defined __TEMPER_STRING_H
#define __TEMPER_STRING_H

#include "copy.h"

#ifndef __TEMPER_EARLY
#define __TEMPER_EARLY 8 /* bytes */
#endif

#if __TEMPER_WANTS(strcmp)
__TEMPER_REAL(strcmp);
__TEMPER_OVERRIDE int __NTH(strcmp(const char *__TEMPER_MARKED __a, const char *__b))
{
    int __i;
    if (!__builtin_constant_p(__builtin_strcmp(__a, __b)) &&
        __TEMPER_MAY(strcmp, __temper_real_strcmp))
        for (__i = 0; __i < __TEMPER_EARLY; __i++) {
            int __x = (unsigned char)__a[__i], __y = (unsigned char)__b[__i];
            if (__x != __y || !__y)
                return __TEMPER_HIT(strcmp, __x - __y);
        }
    return __builtin_strcmp(__a, __b);
}
#endif

#if __TEMPER_WANTS(strncmp)
__TEMPER_REAL(strncmp);
__TEMPER_OVERRIDE int __NTH(strncmp(const char *__TEMPER_MARKED __a, const char *__b, size_t __n))
{
    size_t __i;
    if (!__builtin_constant_p(__builtin_strncmp(__a, __b, __n)) &&
        __TEMPER_MAY(strncmp, __temper_real_strncmp))
        for (__i = 0; __i < __TEMPER_EARLY; __i++) {
            int __x, __y;
            if (__i == __n)
                return __TEMPER_HIT(strncmp, 0);
            __x = (unsigned char)__a[__i], __y = (unsigned char)__b[__i];
            if (__x != __y || !__y)
                return __TEMPER_HIT(strncmp, __x - __y);
        }
    return __builtin_strncmp(__a, __b, __n);
}
#endif

#if __TEMPER_WANTS(strlen)
__TEMPER_REAL(strlen);
__TEMPER_OVERRIDE size_t __NTH(strlen(const char *__TEMPER_MARKED __s))
{
    size_t __i;
    if (!__builtin_constant_p(__builtin_strlen(__s)) && __TEMPER_MAY(strlen, __temper_real_strlen))
        for (__i = 0; __i < __TEMPER_EARLY; __i++)
            if (!__s[__i])
                return __TEMPER_HIT(strlen, __i);
    return __builtin_strlen(__s);
}
#endif

/* C++ has a pair of overloads instead. */
#if __TEMPER_WANTS(strchr) && !defined __cplusplus
__TEMPER_REAL(strchr);
__TEMPER_OVERRIDE char *__NTH(strchr(const char *__TEMPER_MARKED __s, int __c))
{
    int __i;
    if (__TEMPER_MAY(strchr, __temper_real_strchr))
        for (__i = 0; __i < __TEMPER_EARLY; __i++) {
            if (__s[__i] == (char)__c)
                return __TEMPER_HIT(strchr, (char *)__s + __i);
            if (!__s[__i])
                return __TEMPER_HIT(strchr, (char *)0);
        }
    return __builtin_strchr(__s, __c);
}
#endif

#if __TEMPER_WANTS(memcmp)
__TEMPER_REAL(memcmp);
__TEMPER_OVERRIDE int __NTH(memcmp(const void *__TEMPER_MARKED __a, const void *__b, size_t __n))
{
    size_t __i;
    /* Near a page's end, the size of the library's result depends on the processor. */
    if (!__builtin_constant_p(__n) && __TEMPER_MAY(memcmp, __temper_real_memcmp) &&
        ((size_t)__a | (size_t)__b) % 4096 <= 4096 - 64)
        for (__i = 0; __i < __TEMPER_EARLY; __i++) {
            int __difference;
            if (__i == __n)
                return __TEMPER_HIT(memcmp, 0);
            __difference = ((const unsigned char *)__a)[__i] - ((const unsigned char *)__b)[__i];
            if (__difference)
                return __TEMPER_HIT(memcmp, __difference);
        }
    return __builtin_memcmp(__a, __b, __n);
}
#endif

/* Under _FORTIFY_SOURCE the library's header has given it a body already. */
#if __TEMPER_WANTS(memcpy) && !__USE_FORTIFY_LEVEL
__TEMPER_REAL(memcpy);
__TEMPER_OVERRIDE void *__NTH(memcpy(void *__TEMPER_MARKED __to, const void *__from, size_t __n))
{
    if (!__builtin_constant_p(__n) && __TEMPER_MAY(memcpy, __temper_real_memcpy) &&
        __n <= __TEMPER_SHORT_COPY) {
        __temper_copy_short((char *)__to, (const char *)__from, __n);
        return __TEMPER_HIT(memcpy, __to);
    }
    return __builtin_memcpy(__to, __from, __n);
}
#endif

#endif
