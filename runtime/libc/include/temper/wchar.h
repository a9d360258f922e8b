/* The inline front of multibyte.c: ASCII, in a locale that its wrappers have already met. */
#if defined _WCHAR_H && !defined __TEMPER_WCHAR_H
#define __TEMPER_WCHAR_H

#include "path.h"

#if __TEMPER_WANTS(mbrtowc) && !defined mbrtowc
/* A link without the wrappers does not have it. */
extern const unsigned short *__temper_known __asm__("__temper_known_classes")
    __attribute__((__weak__, __visibility__("hidden")));

__TEMPER_INLINE size_t __NTH(mbrtowc(wchar_t *__wide, const char *__text, size_t __size,
                                     mbstate_t *__state))
{
    int __plain = __TEMPER_USABLE(mbrtowc) && &__temper_known && __temper_one_thread &&
                  *__TEMPER_TABLE(unsigned short, __classes) == __temper_known;
    if (!__plain || !__text || !__size || !__state || __state->__count || (signed char)*__text <= 0)
        return __TEMPER_REAL(mbrtowc)(__wide, __text, __size, __state);
    if (__wide)
        *__wide = *__text;
    return 1;
}
#endif

#endif
