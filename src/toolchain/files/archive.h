/* Static libraries in GNU's format, ordinary or thin, and copies of them with other members. */
#pragma once

#include "base/buffer.h"
#include "base/io/input.h"
#include "base/memory.h"

struct archive_member {
    const uint8_t *bytes;
    size_t size;
    size_t header; /* its offset in the archive */
    bool is_table; /* of symbols or of long names, rather than a file */
};

typedef VEC(struct archive_member) archive_members;

/* Appends the members in order. A thin archive's files stay open until exit. On false, the file is
 * no archive or cannot be understood, and the list is of no use. */
bool archive_read(const struct input *archive, archive_members *members);

/* Writes an ordinary archive of what archive_read() gave. The caller may have pointed members at
 * other bytes that define the same symbols. */
void archive_copy(const struct input *archive, const archive_members *members, struct buffer *copy);
