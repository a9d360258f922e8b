/* One stored result, and the checked form that it has on disk. */
#pragma once

#include "repo/key.h"

enum entry_kind {
    ENTRY_MODULE,    /* the source's name, a NUL, and the object file */
    ENTRY_OPTIMISED, /* a function's IR after one run of the optimiser */
    ENTRY_CODE,      /* a function's machine code */
    ENTRY_KINDS,
};

enum { ENTRY_HEADER_BYTES = 32, ENTRY_MAX_BYTES = 1 << 30 };

struct entry {
    struct key key;
    enum entry_kind kind;
    uint32_t microseconds; /* that the work took */
    uint32_t origin;       /* a hash of the name of the source file that it came from */
    int64_t time;          /* when it was made, in microseconds since 1970 */
    const void *bytes;
    size_t size;
};

/* Appends the form on disk. */
void entry_pack(const struct entry *entry, struct buffer *packed);

/* Fills in all but the key, which the caller sets. The bytes are in `packed` or in `scratch`.
 * Returns false if they are damaged or belong to another key. */
bool entry_unpack(struct entry *entry, const struct buffer *packed, struct buffer *scratch);
