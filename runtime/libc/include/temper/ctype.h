/* In C, isalpha() and its relatives are macros that read a table of the thread's locale, but call
 * the library to find it. In C++ they are calls altogether. */
#if defined _CTYPE_H && !defined __TEMPER_CTYPE_H
#define __TEMPER_CTYPE_H

/* Declares the function that <ctype.h> did not, and defines the one that it did. */
#define __TEMPER_FINDER(type, name, ours, table)                                                   \
    __BEGIN_DECLS extern const type **name(void) __THROW __attribute__((__const__));               \
    __END_DECLS __TEMPER_INLINE const type **__NTH(ours(void))                                     \
    {                                                                                              \
        return __TEMPER_MAY(name, name) ? __TEMPER_HIT(name, __TEMPER_TABLE(type, table))          \
                                        : name();                                                  \
    }

#ifdef __ctype_b_loc
#undef __ctype_b_loc
__TEMPER_FINDER(unsigned short, __ctype_b_loc, __temper_classes, __classes)
#define __ctype_b_loc() __temper_classes()
#endif

#ifdef __ctype_tolower_loc
#undef __ctype_tolower_loc
__TEMPER_FINDER(__int32_t, __ctype_tolower_loc, __temper_lower, __lower)
#define __ctype_tolower_loc() __temper_lower()
#endif

#ifdef __ctype_toupper_loc
#undef __ctype_toupper_loc
__TEMPER_FINDER(__int32_t, __ctype_toupper_loc, __temper_upper, __upper)
#define __ctype_toupper_loc() __temper_upper()
#endif

#ifdef __NO_CTYPE
#define __TEMPER_CLASS(name, mask)                                                                 \
    __TEMPER_INLINE int __NTH(name(int __c))                                                       \
    {                                                                                              \
        if (!__TEMPER_MAY(name, name))                                                             \
            return __TEMPER_REAL(name)(__c);                                                       \
        return __TEMPER_HIT(name, (*__TEMPER_TABLE(unsigned short, __classes))[__c] & (mask));     \
    }

#define __TEMPER_CASE(name, table)                                                                 \
    __TEMPER_INLINE int __NTH(name(int __c))                                                       \
    {                                                                                              \
        if (!__TEMPER_MAY(name, name) || __c < -128 || __c > 255)                                  \
            return __TEMPER_REAL(name)(__c);                                                       \
        return __TEMPER_HIT(name, (*__TEMPER_TABLE(__int32_t, table))[__c]);                       \
    }

#if __TEMPER_WANTS(isalnum) && !defined isalnum
__TEMPER_CLASS(isalnum, _ISalnum)
#endif
#if __TEMPER_WANTS(isalpha) && !defined isalpha
__TEMPER_CLASS(isalpha, _ISalpha)
#endif
#if __TEMPER_WANTS(isblank) && !defined isblank && defined __USE_ISOC99
__TEMPER_CLASS(isblank, _ISblank)
#endif
#if __TEMPER_WANTS(iscntrl) && !defined iscntrl
__TEMPER_CLASS(iscntrl, _IScntrl)
#endif
#if __TEMPER_WANTS(isgraph) && !defined isgraph
__TEMPER_CLASS(isgraph, _ISgraph)
#endif
#if __TEMPER_WANTS(islower) && !defined islower
__TEMPER_CLASS(islower, _ISlower)
#endif
#if __TEMPER_WANTS(isprint) && !defined isprint
__TEMPER_CLASS(isprint, _ISprint)
#endif
#if __TEMPER_WANTS(ispunct) && !defined ispunct
__TEMPER_CLASS(ispunct, _ISpunct)
#endif
#if __TEMPER_WANTS(isspace) && !defined isspace
__TEMPER_CLASS(isspace, _ISspace)
#endif
#if __TEMPER_WANTS(isupper) && !defined isupper
__TEMPER_CLASS(isupper, _ISupper)
#endif
#if __TEMPER_WANTS(isxdigit) && !defined isxdigit
__TEMPER_CLASS(isxdigit, _ISxdigit)
#endif
#if __TEMPER_WANTS(tolower) && !defined tolower
__TEMPER_CASE(tolower, __lower)
#endif
#if __TEMPER_WANTS(toupper) && !defined toupper
__TEMPER_CASE(toupper, __upper)
#endif
#endif

#endif
