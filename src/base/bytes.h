/* Little-endian words and ULEB128 numbers in binary files, at any alignment. */
#pragma once

#include "base/buffer.h"

#include <endian.h>
#include <string.h>

#define WORD_ACCESS(bits)                                                                          \
    static inline uint##bits##_t load##bits(const void *bytes)                                     \
    {                                                                                              \
        uint##bits##_t word;                                                                       \
        memcpy(&word, bytes, sizeof word);                                                         \
        return le##bits##toh(word);                                                                \
    }                                                                                              \
    /* Returns the byte after the word. */                                                         \
    static inline uint8_t *store##bits(void *bytes, uint##bits##_t word)                           \
    {                                                                                              \
        word = htole##bits(word);                                                                  \
        return (uint8_t *)memcpy(bytes, &word, sizeof word) + sizeof word;                         \
    }

WORD_ACCESS(16) /* load16(), store16() */
WORD_ACCESS(32) /* load32(), store32() */
WORD_ACCESS(64) /* load64(), store64() */

static inline uint64_t pad8(uint64_t size)
{
    return (size + 7) & ~(uint64_t)7;
}

/* Reads forward. A read past the end gives 0 or NULL and sets `overrun` for good, so a parser may
 * check once after several reads. */
struct cursor {
    const uint8_t *at, *end;
    bool overrun;
};

static inline size_t cursor_left(const struct cursor *cursor)
{
    return (size_t)(cursor->end - cursor->at);
}

/* The next `count` items of `size` bytes each. */
static inline const uint8_t *cursor_take(struct cursor *cursor, uint64_t count, size_t size)
{
    uint64_t total;
    if (__builtin_mul_overflow(count, size, &total) || total > cursor_left(cursor)) {
        cursor->at = cursor->end;
        cursor->overrun = true;
        return NULL;
    }
    cursor->at += total;
    return cursor->at - total;
}

static inline uint32_t cursor_u32(struct cursor *cursor)
{
    const uint8_t *bytes = cursor_take(cursor, 1, 4);
    return bytes ? load32(bytes) : 0;
}

static inline uint64_t cursor_u64(struct cursor *cursor)
{
    const uint8_t *bytes = cursor_take(cursor, 1, 8);
    return bytes ? load64(bytes) : 0;
}

/* A number above 64 bits is an overrun too. */
static inline uint64_t cursor_uleb(struct cursor *cursor)
{
    uint64_t number = 0;
    for (unsigned shift = 0; shift < 64 && cursor->at < cursor->end; shift += 7) {
        uint8_t byte = *cursor->at++;
        if (shift == 63 && byte > 1)
            break;
        number |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return number;
    }
    cursor->at = cursor->end;
    cursor->overrun = true;
    return 0;
}

enum { ULEB_MAX = 10 };

/* Returns the byte after the number. */
static inline uint8_t *store_uleb(uint8_t *bytes, uint64_t number)
{
    for (; number >= 0x80; number >>= 7)
        *bytes++ = (uint8_t)(number | 0x80);
    *bytes = (uint8_t)number;
    return bytes + 1;
}

static inline void buffer_add_u32(struct buffer *buffer, uint32_t word)
{
    store32(buffer_extend(buffer, 4), word);
}

static inline void buffer_add_u64(struct buffer *buffer, uint64_t word)
{
    store64(buffer_extend(buffer, 8), word);
}

static inline void buffer_add_uleb(struct buffer *buffer, uint64_t number)
{
    if (buffer->capacity - buffer->size <= ULEB_MAX) {
        buffer_extend(buffer, ULEB_MAX);
        buffer->size -= ULEB_MAX;
    }
    uint8_t *start = (uint8_t *)buffer->bytes;
    buffer->size = (size_t)(store_uleb(start + buffer->size, number) - start);
}
