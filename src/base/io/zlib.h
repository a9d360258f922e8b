/* The zlib format, through libdeflate. Safe across threads. */
#pragma once

#include "base/buffer.h"

/* Appends the `plain_size` bytes that the stream holds. A size that so short a stream cannot reach
 * is refused before anything is allocated. */
bool zlib_unpack(struct buffer *plain, uint64_t plain_size, const void *packed, size_t packed_size);
/* Appends a stream. `level` runs from 1 (fastest) to 12. */
void zlib_pack(struct buffer *packed, const void *plain, size_t plain_size, int level);
