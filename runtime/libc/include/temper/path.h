/* What every fast path is written with.
 *
 * The headers of this folder are compiled as part of other projects, in any dialect from C89 to
 * C++, and among those projects' macros. So they use reserved names alone. */
#ifndef __TEMPER_PATH_H
#define __TEMPER_PATH_H

/* Whether this compile takes inline fast paths at all. Sanitizers must see each call, and
 * -fno-builtin asks that library functions be called as written. gcc can tell that only before
 * <string.h>. */
#if defined __x86_64__ && defined __LP64__ && __STDC_HOSTED__ && defined __OPTIMIZE__ &&           \
    !defined __NO_INLINE__ && !defined __SANITIZE_ADDRESS__ && !defined __SANITIZE_THREAD__ &&     \
    (defined __clang__ || __GNUC__ >= 11) && __has_builtin(strcmp)
#define __TEMPER_INLINING 1
#endif
#ifdef __has_feature
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer) ||                         \
    __has_feature(memory_sanitizer)
#undef __TEMPER_INLINING
#endif
#endif

enum {
#define __TEMPER_ROW(name, how, gain) __temper_row_##name,
#include "rows.h"
#undef __TEMPER_ROW
    __temper_rows
};

/* What start.c has found out, before the constructors of this program or library ran. */
struct __temper_findings {
    long __classes, __lower,
        __upper;                  /* where a thread's tables of <ctype.h> are, from its pointer */
    char __usable[__temper_rows]; /* whether a call of the function would reach the C library */
};

#ifdef __TEMPER_WRAPPERS
extern struct __temper_findings __temper_found __asm__("__temper_libc_found")
    __attribute__((__visibility__("hidden")));
#elif defined __TEMPER_INLINING
/* In a link without start.c these zeros stay, and every call goes to the library. As a constant it
 * may be read once for a whole loop, and being weak it is not folded. */
extern const struct __temper_findings __temper_found __asm__("__temper_libc_found")
    __attribute__((__weak__, __visibility__("hidden")));
const struct __temper_findings __temper_found = {0, 0, 0, {0}};
#endif

/* That table of this thread's locale, as a place. Some row must be usable. */
#define __TEMPER_TABLE(type, table)                                                                \
    ((const type **)((char *)__builtin_thread_pointer() + __temper_found.table))

#define __TEMPER_USABLE(name) __builtin_expect(__temper_found.__usable[__temper_row_##name] != 0, 1)

/* A fast path runs under `if (__TEMPER_MAY(name, address))`, and returns `__TEMPER_HIT(name,
 * result)`. The training build counts both. It also says no if `address`, or for 0 the function of
 * that name, is not the library's. */
#ifdef __TEMPER_LIBC_COUNT
/* Weak, so that these objects link without the counters too. */
extern int __temper_may(int, void (*)(void)) __asm__("__temper_libc_may")
    __attribute__((__weak__, __visibility__("hidden"), __nothrow__));
extern void __temper_hit(int) __asm__("__temper_libc_hit")
    __attribute__((__weak__, __visibility__("hidden"), __nothrow__));
#define __TEMPER_MAY(name, address)                                                                \
    (__temper_may && __temper_may(__temper_row_##name, (void (*)(void))(address)) &&               \
     __TEMPER_USABLE(name))
#define __TEMPER_HIT(name, result) (__temper_hit(__temper_row_##name), (result))
#else
#define __TEMPER_MAY(name, address) __TEMPER_USABLE(name)
#define __TEMPER_HIT(name, result) (result)
#endif

/* A body that is always inlined, and never becomes a symbol. Given to a function of the library,
 * it leaves that function's address as it is. */
#define __TEMPER_INLINE                                                                            \
    extern __inline __attribute__((__gnu_inline__, __always_inline__, __artificial__))
#define __TEMPER_INLINE_MEMBER inline __attribute__((__gnu_inline__, __always_inline__))

/* The library's function, from within such a body, where there is no __builtin_NAME. clang drops a
 * body that it sees call its own name. */
#define __TEMPER_REAL(name)                                                                        \
    __extension__({                                                                                \
        __typeof__(&name) __function = name;                                                       \
        __asm__("" : "+r"(__function));                                                            \
        __function;                                                                                \
    })

/* For #if: whether the recipe has -D__TEMPER_LIBC_NAME. Add `&& !defined NAME`, since a macro of
 * that name is the project's replacement. */
#define __TEMPER_WANTS(name) (__TEMPER_INLINING && __GLIBC__ && __TEMPER_LIBC_##name)

/* Nonzero until the process starts a thread. */
extern char __temper_one_thread __asm__("__libc_single_threaded");

#endif
