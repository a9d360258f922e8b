/* libstdc++'s strings copy, compare and search through this header, by the compiler's built-in
 * names. */
#ifndef __TEMPER_HAS_CHAR_TRAITS_H
#define __TEMPER_HAS_CHAR_TRAITS_H
#include "../temper/blocks.h"

#include_next <bits/char_traits.h>

#undef __builtin_memcpy
#undef __builtin_memcmp
#undef __builtin_memchr
#endif
