/* Function names as profiles store them. Safe across threads. */
#pragma once

#include "base/buffer.h"

struct name {
    const char *text; /* NUL-ended, except that a binary id is plain bytes */
    size_t length;
};

/* The first 8 bytes of the name's MD5, by which LLVM's formats refer to it. */
uint64_t name_hash(const char *name, size_t length);
/* The same for many names, several times as fast. */
void name_hash_many(const struct name *names, size_t count, uint64_t *hashes);

/* Replaces the content of `text` with the name as its source spells it, and returns that. A static
 * function keeps its "file;" or "file:". A name that is not mangled comes back as it is. */
const char *name_demangle(struct buffer *text, const char *name, size_t length);

/* A names section is a run of chunks: ULEB plain size, ULEB zlib size or 0, and bytes in which 0x01
 * separates the names. Zeros may follow a chunk. This appends each name, and a NUL, to `text`. */
bool names_unpack(struct buffer *text, const uint8_t *section, size_t size);
/* Splits such a text. The array is on the heap, and points into `text`. */
struct name *names_split(const struct buffer *text, size_t *count);
/* Appends one compressed chunk, or nothing if there are no names. */
void names_pack(struct buffer *section, const struct name *names, size_t count);

/* Bytewise, for qsort(). */
int name_bytewise(const void *a, const void *b);

/* A static function's name in profiles is "FILE;NAME". This gives NAME. */
const char *name_without_file(const char *name);
