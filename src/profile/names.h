/* Function names as profiles store them. Safe across threads. */
#pragma once

#include "base/buffer.h"

/* The first 8 bytes of the name's MD5, by which LLVM's formats refer to it. */
uint64_t name_hash(const char *name, size_t length);

/* Replaces the content of `text` with the name as its source spells it, and returns that. A static
 * function keeps its "file;" or "file:". A name that is not mangled comes back as it is. */
const char *name_demangle(struct buffer *text, const char *name, size_t length);
