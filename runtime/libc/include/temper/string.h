/* Strings and blocks that differ or end early. */
#if defined _STRING_H && !defined __TEMPER_STRING_H
#define __TEMPER_STRING_H

#include "compare.h"

#define __TEMPER_EARLY 8 /* bytes */

/* Whether gcc may fold the library's call. Were it asked about that call itself, it would make the
 * call first. clang folds the loops instead. */
#ifdef __clang__
#define __TEMPER_LITERALS(a, b) 0
#else
#define __TEMPER_LITERALS(a, b) (__builtin_constant_p(*(a)) && __builtin_constant_p(*(b)))
#endif

#if __TEMPER_WANTS(strcmp) && !defined strcmp
__TEMPER_INLINE int __NTH(strcmp(const char *__a, const char *__b))
{
    int __i;
    if (!__TEMPER_LITERALS(__a, __b) && __TEMPER_MAY(strcmp, strcmp)) {
        if (__a == __b) /* Interpreters keep one copy of each name. */
            return __TEMPER_HIT(strcmp, 0);
        for (__i = 0; __i < __TEMPER_EARLY; __i++) {
            int __x = (unsigned char)__a[__i], __y = (unsigned char)__b[__i];
            if (__x != __y || !__y)
                return __TEMPER_HIT(strcmp, __x - __y);
        }
    }
    return __builtin_strcmp(__a, __b);
}
#endif

#if __TEMPER_WANTS(strncmp) && !defined strncmp
__TEMPER_INLINE int __NTH(strncmp(const char *__a, const char *__b, size_t __n))
{
    size_t __i;
    if (!(__n && __TEMPER_LITERALS(__a, __b)) && __TEMPER_MAY(strncmp, strncmp))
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

/* clang refuses an old declaration, "int memcmp();", once it has an overload. temper then compiles
 * the file again with __TEMPER_LENIENT. */
#if __TEMPER_COMPARES && !defined memcmp && !(defined __clang__ && defined __TEMPER_LENIENT)
#ifdef __clang__
/* A body for the function itself would keep clang from expanding calls of a constant length. Calls
 * prefer this overload, and it has no address. */
__TEMPER_INLINE __attribute__((__overloadable__)) int
__NTH(memcmp(const void *const __a __attribute__((__pass_object_size__(0))), const void *__b,
             size_t __n))
#else
__TEMPER_INLINE int __NTH(memcmp(const void *__a, const void *__b, size_t __n))
#endif
{
    return __temper_compare(__a, __b, __n);
}
#endif

#endif
