/* printf's everyday conversions. */
#pragma once

#include "wrap.h"

#include <stdarg.h>

enum { FORMAT_ROOM = 1024 };

/* Writes less than FORMAT_ROOM bytes to `text`, without a NUL, and returns how many. Returns -1 for
 * a format that is the library's to do, and where a string starts in the `guarded_size` bytes at
 * `guarded`. Either way it uses up `arguments`. */
HIDDEN int __temper_format(char *text, const char *format, va_list *arguments, const char *guarded,
                           size_t guarded_size);
