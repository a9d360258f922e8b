/* On disk, in little-endian words:
 *
 *     u64 checksum    of the key and of all that follows
 *     u64 time
 *     u32 kind, microseconds, origin, size
 *     the bytes, as a zstd frame if they are shorter than `size`
 */
#include "repo/entry.h"

#include "base/bytes.h"

#include <zstd.h>

enum {
    /* Compressing the smaller ones too would cost a compile of C 0.4% more. */
    WORTH_COMPRESSING = 16 << 10,
    /* Negative levels leave out entropy coding, whose set-up dominates on a few kilobytes. */
    COMPRESSION_LEVEL = -1,
};

static uint64_t checksum(struct key key, const char *packed, size_t size)
{
    return key_derive(key, packed + 8, size - 8).low;
}

/* Fills `room`, which has entry->size bytes, and returns how many it used. */
static size_t compress(const struct entry *entry, void *room)
{
    static ZSTD_CCtx *context;
    if (entry->size >= WORTH_COMPRESSING && (context || (context = ZSTD_createCCtx()))) {
        size_t size = ZSTD_compressCCtx(context, room, entry->size - 1, entry->bytes, entry->size,
                                        COMPRESSION_LEVEL);
        if (!ZSTD_isError(size))
            return size;
    }
    memcpy(room, entry->bytes, entry->size);
    return entry->size;
}

void entry_pack(const struct entry *entry, struct buffer *packed)
{
    size_t start = packed->size;
    buffer_add_u64(packed, 0);
    buffer_add_u64(packed, (uint64_t)entry->time);
    buffer_add_u32(packed, entry->kind);
    buffer_add_u32(packed, entry->microseconds);
    buffer_add_u32(packed, entry->origin);
    buffer_add_u32(packed, (uint32_t)entry->size);
    size_t size = ENTRY_HEADER_BYTES + compress(entry, buffer_extend(packed, entry->size));
    packed->size = start + size;
    store64(packed->bytes + start, checksum(entry->key, packed->bytes + start, size));
}

bool entry_unpack(struct entry *entry, const struct buffer *packed, struct buffer *scratch)
{
    static ZSTD_DCtx *context;
    const char *at = packed->bytes;
    if (packed->size < ENTRY_HEADER_BYTES || load64(at) != checksum(entry->key, at, packed->size) ||
        load32(at + 16) >= ENTRY_KINDS || load32(at + 28) > ENTRY_MAX_BYTES)
        return false;
    entry->time = (int64_t)load64(at + 8);
    entry->kind = load32(at + 16);
    entry->microseconds = load32(at + 20);
    entry->origin = load32(at + 24);
    entry->size = load32(at + 28);
    entry->bytes = at + ENTRY_HEADER_BYTES;
    if (packed->size - ENTRY_HEADER_BYTES == entry->size)
        return true;
    if (!context && !(context = ZSTD_createDCtx()))
        return false;
    scratch->size = 0;
    void *room = buffer_extend(scratch, entry->size);
    entry->bytes = room;
    return ZSTD_decompressDCtx(context, room, entry->size, at + ENTRY_HEADER_BYTES,
                               packed->size - ENTRY_HEADER_BYTES) == entry->size;
}
