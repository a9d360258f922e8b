/* LLVM's two binary encodings. Numbers are ULEB128 unless they are called words.
 *
 *     binary       magic, version, summary, names, functions to the end of the file
 *     extbinary    magic, version, a word N, N x four words {type, flags, offset, size}, sections
 *
 *     summary      total, max, max head, counts, functions, N x {cutoff, min count, counts}
 *     names        N x NUL-ended text, or N x MD5
 *     contexts     N x {M x {name, line, discriminator}}
 *     function     head, name or context, body
 *     body         total, N x {line, discriminator, count, M x {name, count}},
 *                  N x {line, discriminator, name, body},
 *                  with vtables: N x {line, discriminator, M x {name, count}}
 *     metadata     name or context, checksum?, attributes?,
 *                  without contexts: N x {line, discriminator, metadata}
 */
#pragma once

#include "base/memory.h"

#include <stdbool.h>
#include <stdint.h>

#define BINARY_MAGIC UINT64_C(0x5350524f46343200)
enum { KIND_COMPACT = 2, KIND_EXTBINARY = 4, KIND_BINARY = 0xff }; /* the magic's low byte */
enum { BINARY_VERSION = 103 };

enum section_type {
    SECTION_SUMMARY = 1,
    SECTION_NAMES = 2,
    SECTION_SYMBOLS = 3,
    SECTION_OFFSETS = 4,
    SECTION_METADATA = 5,
    SECTION_CONTEXTS = 6,
    SECTION_FUNCTIONS = 32,
};

/* The low half of the flags word. */
enum { SECTION_COMPRESSED = 1, SECTION_FLAT = 2 };

/* The high half, by type. */
enum {
    SUMMARY_PARTIAL = 1,
    SUMMARY_CONTEXTS = 2,
    SUMMARY_FLOW_SENSITIVE = 4,
    SUMMARY_PREINLINED = 16,
    SUMMARY_VTABLES = 32,
};
enum { NAMES_MD5 = 1, NAMES_FIXED_SIZE = 2, NAMES_UNIQUE_SUFFIX = 4 };
enum { OFFSETS_ORDERED = 1 };
enum { METADATA_CHECKSUMS = 1, METADATA_ATTRIBUTES = 2 };

struct section {
    uint64_t type;
    uint32_t common_flags, flags;
    uint64_t offset, size;
};

typedef VEC(struct section) section_table;

bool extbinary_recognised(const uint8_t *bytes, size_t size);
/* Appends the sections of an extbinary file. Each lies inside the file. */
bool extbinary_sections(const uint8_t *bytes, size_t size, section_table *table);
