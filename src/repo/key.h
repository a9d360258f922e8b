/* Keys of the program repository: 128-bit hashes of tagged fields. */
#pragma once

#include "base/buffer.h"

struct key {
    uint64_t high, low;
};

enum { KEY_DIGITS = 32 };

static inline bool key_equal(struct key a, struct key b)
{
    return a.high == b.high && a.low == b.low;
}

/* Appends a field with its tag and length, so that different inputs cannot run together. */
void key_add(struct buffer *fields, const char *tag, const void *bytes, size_t size);
void key_add_text(struct buffer *fields, const char *tag, const char *text);
/* Appends the hash of a file's content. */
bool key_add_file(struct buffer *fields, const char *tag, const char *path);

/* The key of `bytes` among all that share `parent`. */
struct key key_derive(struct key parent, const void *bytes, size_t size);

/* In hexadecimal. Lives until exit. */
const char *key_text(struct key key);
