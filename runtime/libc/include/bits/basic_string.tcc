/* Before C++20, std::string's larger members are called in libstdc++.so. Here they are declared
 * inline, so the compiler may expand them where the profile says so, and still calls the library
 * elsewhere. That rests on how one release spells them. */
#if _GLIBCXX_RELEASE == 12 && _GLIBCXX_USE_CXX11_ABI && __cplusplus <= 201703L
#define __TEMPER_STRINGS 1
#include "../temper/search.h"
#endif

#if !defined __TEMPER_HAS_BASIC_STRING_TCC && __TEMPER_WANTS(memcpy) && __TEMPER_STRINGS
#define __TEMPER_HAS_BASIC_STRING_TCC

namespace std
{
/* The general one asks the library for the order of the two. */
template <>
inline __attribute__((__always_inline__)) bool operator==(const string &__a, const char *__b)
{
    size_t __size = __builtin_strlen(__b);
    return __a.size() == __size && !__builtin_memcmp(__a.data(), __b, __size);
}
} // namespace std

#pragma push_macro("_GLIBCXX20_CONSTEXPR")
#undef _GLIBCXX20_CONSTEXPR
#define _GLIBCXX20_CONSTEXPR inline
#include_next <bits/basic_string.tcc>
#pragma pop_macro("_GLIBCXX20_CONSTEXPR")
#else
#include_next <bits/basic_string.tcc>
#endif
