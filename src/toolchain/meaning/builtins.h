/* A compiler knows what some functions of the C and C++ libraries do. It works out their results,
 * and leaves out calls that seem to have no effect, even if the project has its own. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Whether the symbol is one of those functions. It need not end with a NUL. */
bool is_builtin(const char *symbol, size_t length);
