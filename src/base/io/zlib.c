#include "base/io/zlib.h"

#include "base/memory.h"

#include <inttypes.h>
#include <libdeflate.h>

/* Deflate spends at least two bits on a match, which gives at most 258 bytes. */
enum { LARGEST_RATIO = 1032 };

__attribute__((constructor)) static void never_return_null(void)
{
    libdeflate_set_memory_allocator(xmalloc, free);
}

bool zlib_unpack(struct buffer *plain, uint64_t plain_size, const void *packed, size_t packed_size)
{
    if (plain_size / LARGEST_RATIO > packed_size)
        return fail("%zu compressed bytes cannot hold %" PRIu64, packed_size, plain_size);
    struct libdeflate_decompressor *state = libdeflate_alloc_decompressor();
    enum libdeflate_result result = libdeflate_zlib_decompress(
        state, packed, packed_size, buffer_extend(plain, plain_size), plain_size, NULL);
    libdeflate_free_decompressor(state);
    if (result == LIBDEFLATE_SUCCESS)
        return true;
    plain->size -= plain_size;
    return fail("the compressed data is damaged");
}

void zlib_pack(struct buffer *packed, const void *plain, size_t plain_size, int level)
{
    struct libdeflate_compressor *state = libdeflate_alloc_compressor(level);
    size_t room = libdeflate_zlib_compress_bound(state, plain_size);
    void *start = buffer_extend(packed, room);
    size_t used = libdeflate_zlib_compress(state, plain_size ? plain : "", plain_size, start, room);
    packed->size -= room - used;
    libdeflate_free_compressor(state);
}
