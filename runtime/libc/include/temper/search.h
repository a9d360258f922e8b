/* The members of std::string that search and compare. The library's own make one or two calls into
 * the C library, and those that look for any of some characters make one for each character. */
#ifndef __TEMPER_SEARCH_H
#define __TEMPER_SEARCH_H

#include "compare.h"

#define __TEMPER_STRING_MEMBER template <> __TEMPER_INLINE_MEMBER

namespace std
{
#ifdef __TEMPER_FINDS
__TEMPER_INLINE bool __temper_is_one_of(const char *__set, size_t __n, char __c)
{
    return __n == 1 ? *__set == __c : __n && __temper_find(__set, __c, __n);
}

/* The first place from `__pos` on whose character is in the set, or is not. */
__TEMPER_INLINE size_t __temper_first(const string &__text, size_t __pos, const char *__set,
                                      size_t __n, bool __inside)
{
    for (; __pos < __text.size(); __pos++)
        if (__temper_is_one_of(__set, __n, __text.data()[__pos]) == __inside)
            return __pos;
    return string::npos;
}

/* The last such place up to `__pos`. */
__TEMPER_INLINE size_t __temper_last(const string &__text, size_t __pos, const char *__set,
                                     size_t __n, bool __inside)
{
    for (size_t __end = __pos < __text.size() ? __pos + 1 : __text.size(); __end--;)
        if (__temper_is_one_of(__set, __n, __text.data()[__end]) == __inside)
            return __end;
    return string::npos;
}

/* The first place of the character, from `__pos` to before `__end`. */
__TEMPER_INLINE size_t __temper_next(const string &__text, size_t __pos, size_t __end, char __c)
{
    const void *__found =
        __pos < __end ? __temper_find(__text.data() + __pos, __c, __end - __pos) : 0;
    return __found ? size_t(static_cast<const char *>(__found) - __text.data()) : string::npos;
}

#define __TEMPER_SET_MEMBER(member, scan, inside)                                                  \
    __TEMPER_STRING_MEMBER size_t string::member(const char *__set, size_t __pos, size_t __n)      \
        const _GLIBCXX_NOEXCEPT                                                                    \
    {                                                                                              \
        return scan(*this, __pos, __set, __n, inside);                                             \
    }
__TEMPER_SET_MEMBER(find_first_of, __temper_first, true)
__TEMPER_SET_MEMBER(find_first_not_of, __temper_first, false)
__TEMPER_SET_MEMBER(find_last_of, __temper_last, true)
__TEMPER_SET_MEMBER(find_last_not_of, __temper_last, false)

#define __TEMPER_CHARACTER_MEMBER(member, scan, inside)                                            \
    __TEMPER_STRING_MEMBER size_t string::member(char __c, size_t __pos) const _GLIBCXX_NOEXCEPT   \
    {                                                                                              \
        return scan(*this, __pos, &__c, 1, inside);                                                \
    }
__TEMPER_CHARACTER_MEMBER(find_first_not_of, __temper_first, false)
__TEMPER_CHARACTER_MEMBER(find_last_not_of, __temper_last, false)
__TEMPER_CHARACTER_MEMBER(rfind, __temper_last, true)

__TEMPER_STRING_MEMBER size_t string::find(char __c, size_t __pos) const _GLIBCXX_NOEXCEPT
{
    return __temper_next(*this, __pos, size(), __c);
}

__TEMPER_STRING_MEMBER size_t string::find(const char *__s, size_t __pos,
                                           size_t __n) const _GLIBCXX_NOEXCEPT
{
    if (__n > size() || __pos > size() - __n)
        return npos;
    while (__n && (__pos = __temper_next(*this, __pos, size() - __n + 1, *__s)) != npos &&
           traits_type::compare(data() + __pos, __s, __n))
        __pos++;
    return __pos;
}

/* The forms that call those above. Left as they are, they would be called in the library. */
#define __TEMPER_SHORT_FORMS(member)                                                               \
    __TEMPER_STRING_MEMBER size_t string::member(const char *__s, size_t __pos)                    \
        const _GLIBCXX_NOEXCEPT                                                                    \
    {                                                                                              \
        return member(__s, __pos, __builtin_strlen(__s));                                          \
    }                                                                                              \
    __TEMPER_STRING_MEMBER size_t string::member(const string &__s, size_t __pos)                  \
        const _GLIBCXX_NOEXCEPT                                                                    \
    {                                                                                              \
        return member(__s.data(), __pos, __s.size());                                              \
    }
__TEMPER_SHORT_FORMS(find)
__TEMPER_SHORT_FORMS(find_first_of)
__TEMPER_SHORT_FORMS(find_first_not_of)
__TEMPER_SHORT_FORMS(find_last_of)
__TEMPER_SHORT_FORMS(find_last_not_of)
#endif

#ifdef __TEMPER_COMPARES
__TEMPER_INLINE int __temper_order(const char *__a, size_t __a_size, const char *__b,
                                   size_t __b_size)
{
    size_t __shared = __a_size < __b_size ? __a_size : __b_size;
    /* A compiler that knows the length may give another number of the same sign. */
    __asm__("" : "+r"(__shared));
    if (int __order = char_traits<char>::compare(__a, __b, __shared))
        return __order;
    ptrdiff_t __longer = ptrdiff_t(__a_size - __b_size);
    return __longer > __INT_MAX__    ? __INT_MAX__
           : __longer < ~__INT_MAX__ ? ~__INT_MAX__
                                     : int(__longer);
}

__TEMPER_STRING_MEMBER int string::compare(const char *__s) const _GLIBCXX_NOEXCEPT
{
    return __temper_order(data(), size(), __s, __builtin_strlen(__s));
}

__TEMPER_STRING_MEMBER int string::compare(size_t __pos, size_t __n, const char *__s,
                                           size_t __s_size) const
{
    const char *__part = data() + _M_check(__pos, "basic_string::compare");
    return __temper_order(__part, _M_limit(__pos, __n), __s, __s_size);
}

__TEMPER_STRING_MEMBER int string::compare(size_t __pos, size_t __n, const char *__s) const
{
    _M_check(__pos, "basic_string::compare"); /* before the text is read */
    return compare(__pos, __n, __s, __builtin_strlen(__s));
}

__TEMPER_STRING_MEMBER int string::compare(size_t __pos, size_t __n, const string &__other) const
{
    return compare(__pos, __n, __other.data(), __other.size());
}
#endif
} // namespace std

#endif
