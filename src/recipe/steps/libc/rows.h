/* The functions that have a fast path, as runtime/libc/include/temper/rows.h lists and explains
 * them, and what a linked file does with each. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum libc_how { LIBC_INLINE, LIBC_WRAPPED, LIBC_FRONTED, LIBC_PRINTS, LIBC_STATEFUL };
enum libc_gain { LIBC_SLIGHT, LIBC_GREAT };

struct libc_row {
    const char *name;
    enum libc_how how;
    enum libc_gain gain;
};

enum {
#define __TEMPER_ROW(name, how, gain) LIBC_ROW_##name,
#include "runtime/libc/include/temper/rows.h"
#undef __TEMPER_ROW
    LIBC_ROWS
};

extern const struct libc_row libc_rows[LIBC_ROWS];

/* The row's number, or -1. */
int libc_row_find(const char *name);

struct libc_use {
    bool imported;
    bool replaced;        /* the obstacle is that the function is not, or not only, the library's */
    const char *obstacle; /* why the function must be left alone, or NULL */
};

struct libc_uses {
    struct libc_use of[LIBC_ROWS];
    bool other_imports; /* from the C library, that cannot be the wrappers' */
    bool needs_libstdcxx;
};

/* Adds what a program or a shared library does. Any other file, and
 * a static program, adds nothing. */
void libc_uses_add(struct libc_uses *uses, const char *path);
