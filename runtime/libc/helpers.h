/* The wrappers call these where the library would use its own, so a replacement for one would see
 * calls that it did not see before. */
#pragma once

#define LIBC_HELPERS                                                                               \
    "memchr", "memcmp", "memcpy", "memset", "strlen", "strnlen", "nl_langinfo", "uselocale",       \
        "__vfprintf_chk", "__vsprintf_chk", "__vsnprintf_chk"
