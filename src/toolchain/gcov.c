/* Both kinds of file are 32-bit words in the machine's order: magic, version, stamp, checksum; in a
 * notes file also a string (its length in bytes, then the bytes) and a flag. Records follow: a tag,
 * a length in bytes, and the data. Counters that are all zero have a negative length and no data.
 */
#include "toolchain/gcov.h"

#include "base/file.h"
#include "base/folder.h"

#include <string.h>

enum {
    MAGIC_NOTES = 0x67636e6f,
    MAGIC_COUNTS = 0x67636461,
    TAG_FUNCTION = 0x01000000, /* identifier, checksum of the position, checksum of the flow */
    TAG_ARC_COUNTERS = 0x01a10000,
    HEADER_BYTES = 16,
};

static uint32_t word_at(const struct buffer *file, size_t offset)
{
    uint32_t word = 0;
    if (offset + sizeof word <= file->size)
        memcpy(&word, file->bytes + offset, sizeof word);
    return word;
}

static bool parse(const struct buffer *file, gcov_functions *functions)
{
    size_t offset = HEADER_BYTES, first = functions->count;
    if (word_at(file, 0) == MAGIC_NOTES)
        offset += 4 + (size_t)word_at(file, offset) + 4;
    else if (word_at(file, 0) != MAGIC_COUNTS)
        return fail("it is not a gcc profile");
    while (offset + 8 <= file->size) {
        uint32_t tag = word_at(file, offset);
        size_t length = (int32_t)word_at(file, offset + 4) < 0 ? 0 : word_at(file, offset + 4);
        offset += 8;
        if (length > file->size - offset)
            return fail("a record ends at byte %zu, the file has %zu", offset + length, file->size);
        if (tag == TAG_FUNCTION && length >= 12)
            vec_push(functions,
                     (struct gcov_function){word_at(file, offset), word_at(file, offset + 8), 0});
        for (size_t i = 0; tag == TAG_ARC_COUNTERS && functions->count > first && i < length;
             i += 8)
            functions->at[functions->count - 1].count +=
                word_at(file, offset + i) | (uint64_t)word_at(file, offset + i + 4) << 32;
        offset += length;
    }
    return true;
}

bool gcov_read(const char *path, gcov_functions *functions)
{
    struct buffer file = {0};
    bool ok = file_read(path, &file) &&
              (parse(&file, functions) || fail_context("cannot read '%s'", path));
    buffer_free(&file);
    return ok;
}

bool gcov_read_folder(const char *folder, gcov_functions *functions)
{
    struct strings files = {0};
    bool ok = folder_files(folder, &files);
    for (size_t i = 0; ok && i < files.count; i++)
        ok = !text_ends(files.at[i], ".gcda") || gcov_read(files.at[i], functions);
    return ok;
}
