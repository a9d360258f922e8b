/* Functions whose results are exact, worked out on the bits. So the rounding mode does not matter,
 * and no exception flag is raised. */
#if defined _MATH_H && !defined __TEMPER_MATH_H
#define __TEMPER_MATH_H

#include "path.h"

#ifdef __TEMPER_INLINING
union __temper_double {
    double __value;
    unsigned long __bits;
};

#define __TEMPER_SIGN (1UL << 63)
#define __TEMPER_ONE (1UL << 52) /* a mantissa's leading bit, and an exponent's lowest */
#endif

/* The remainder of the two mantissas, where x's fits 64 bits once it is in y's units. */
#if __TEMPER_WANTS(fmod) && !defined fmod
__TEMPER_INLINE double __NTH(fmod(double __x, double __y))
{
    union __temper_double __a, __b, __unit;
    unsigned long __dividend, __divisor;
    int __a_exponent, __b_exponent, __zeros, __shift;
    __a.__value = __x;
    __b.__value = __y;
    __a_exponent = (int)(__a.__bits >> 52 & 0x7ff);
    __b_exponent = (int)(__b.__bits >> 52 & 0x7ff);
    __dividend = __a.__bits % __TEMPER_ONE + __TEMPER_ONE;
    __divisor = __b.__bits % __TEMPER_ONE + __TEMPER_ONE;
    __shift = __a_exponent - __b_exponent;
    if (!__TEMPER_MAY(fmod, fmod) || __b_exponent <= 52 || __b_exponent >= 0x700)
        return __builtin_fmod(__x, __y);
    if (__shift < 0)
        return __TEMPER_HIT(fmod, __x);
    /* Both lose as many low bits as are zero in both, which keeps small whole numbers small. */
    __zeros = __builtin_ctzl(__divisor);
    if (__zeros > __shift)
        __zeros = __shift;
    if (__shift - __zeros > 11)
        return __builtin_fmod(__x, __y);
    __unit.__bits = (unsigned long)(__b_exponent + __zeros - 52) << 52;
    __b.__value = (double)(long)((__dividend << (__shift - __zeros)) % (__divisor >> __zeros));
    __b.__value *= __unit.__value;
    __b.__bits = (__b.__bits & ~__TEMPER_SIGN) | (__a.__bits & __TEMPER_SIGN);
    return __TEMPER_HIT(fmod, __b.__value);
}
#endif

#if __TEMPER_WANTS(modf) && !defined modf
__TEMPER_INLINE double __NTH(modf(double __x, double *__whole))
{
    union __temper_double __a;
    unsigned long __power;
    __a.__value = __x;
    __power = (__a.__bits >> 52 & 0x7ff) - 1023;
    if (__TEMPER_MAY(modf, modf) && __power < 52 && !(__a.__bits << 12 << __power)) {
        *__whole = __x;
        __a.__bits &= __TEMPER_SIGN;
        return __TEMPER_HIT(modf, __a.__value);
    }
    return __builtin_modf(__x, __whole);
}
#endif

#endif
