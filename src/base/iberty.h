/* libiberty's headers, which Debian keeps in a folder and Fedora does not. Include this before
 * base/memory.h, which renames the allocators that they declare. */
#pragma once

#if __has_include(<libiberty/libiberty.h>)
#include <libiberty/demangle.h>
#include <libiberty/libiberty.h>
#else
#include <demangle.h>
#include <libiberty.h>
#endif
