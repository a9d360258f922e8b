#include "same/behaviour/reader.h"

#include "base/buffer.h"
#include "same/scan.h"

#include <xxhash.h>

enum {
    PIECE_BYTES = 16 << 10,
    RESIDENT_BYTES = 4 << 20,
    LONGEST_PROGRESS = 512, /* of a line that a carriage return takes back */
    QUOTED_BYTES = 60,      /* on each side */
};

static size_t at_most(size_t size, size_t limit)
{
    return size < limit ? size : limit;
}

bool reader_open(struct reader *reader, const char *path, size_t offset)
{
    *reader = (struct reader){0};
    if (!input_open(&reader->input, path))
        return false;
    const char *bytes = (const char *)reader->input.bytes;
    reader->start = bytes + at_most(offset, reader->input.size);
    reader->end = bytes + reader->input.size;
    reader->at = reader->released = reader->start;
    return true;
}

void reader_close(struct reader *reader)
{
    input_close(&reader->input);
}

void reader_rewind(struct reader *reader)
{
    input_release(&reader->input, reader->input.size);
    reader->at = reader->released = reader->start;
}

static void release_before(struct reader *reader, const char *at)
{
    if (at < reader->released)
        reader->released = at;
    if (at - reader->released < RESIDENT_BYTES)
        return;
    input_release(&reader->input, (size_t)(at - (const char *)reader->input.bytes));
    reader->released = at;
}

void reader_move(struct reader *reader, const char *to)
{
    release_before(reader, to);
    reader->at = to;
}

/* Where the line or its piece ends. */
static const char *piece_end(const struct reader *reader)
{
    size_t size = at_most((size_t)(reader->end - reader->at), PIECE_BYTES);
    const char *newline = memchr(reader->at, '\n', size);
    return newline ? newline : reader->at + size;
}

bool reader_next(struct reader *reader, const struct circumstances *known)
{
    while (reader->at < reader->end) {
        const char *at = reader->at, *end = piece_end(reader);
        const char *back = memchr(at, '\r', at_most((size_t)(end - at), LONGEST_PROGRESS));
        if (back && scan_set(back, end, "\r") < end) {
            reader->overwritten = true;
            reader_move(reader, back + 1);
            continue;
        }
        bool blank = scan_while(at, end, is_blank) == end;
        if (!blank) {
            row_parse(&reader->row, at, end, known);
            end = reader->row.end;
        }
        reader_move(reader, end + is_one_of(end, reader->end, "\n"));
        if (!blank)
            return true;
    }
    return false;
}

static size_t common_prefix(const char *a, const char *b, size_t size)
{
    if (memcmp(a, b, size) == 0)
        return size;
    size_t common = 0;
    while (a[common] == b[common])
        common++;
    return common;
}

size_t readers_common(struct reader *readers, size_t count)
{
    for (size_t common = 0;; common += PIECE_BYTES) {
        size_t size = PIECE_BYTES;
        for (struct reader *reader = readers; reader < readers + count; reader++) {
            size = at_most(size, (size_t)(reader->end - reader->at) - common);
            if (reader > readers)
                size = common_prefix(readers->at + common, reader->at + common, size);
            release_before(reader, reader->at + common);
        }
        if (size < PIECE_BYTES)
            return common + size;
    }
}

bool readers_skip_common(struct reader *readers, size_t count)
{
    for (const struct reader *reader = readers; reader < readers + count; reader++)
        if (reader->at > reader->start && reader->at[-1] != '\n')
            return false;
    size_t common = readers_common(readers, count);
    size_t reach = at_most(common, RESIDENT_BYTES);
    const char *newline = memrchr(readers->at + common - reach, '\n', reach);
    size_t skipped = newline ? (size_t)(newline + 1 - readers->at) : 0;
    for (size_t i = 0; i < count; i++)
        reader_move(&readers[i], readers[i].at + skipped);
    return skipped > 0;
}

uint64_t reader_hash_lines(struct reader *reader)
{
    uint64_t sum = 0;
    for (reader_rewind(reader); reader->at < reader->end;) {
        const char *end = piece_end(reader);
        sum += XXH3_64bits(reader->at, (size_t)(end - reader->at));
        reader_move(reader, end + is_one_of(end, reader->end, "\n"));
    }
    return sum;
}

uint64_t reader_hash_bytes(struct reader *reader)
{
    uint64_t counts[256] = {0};
    reader_rewind(reader);
    for (const char *at = reader->start; at < reader->end; at++) {
        counts[(uint8_t)*at]++;
        release_before(reader, at);
    }
    return XXH3_64bits(counts, sizeof counts);
}

size_t reader_line_number(struct reader *reader, const char *at)
{
    size_t number = 1;
    for (reader_rewind(reader); reader->at < at;) {
        const char *end = piece_end(reader);
        bool ended = end < at && *end == '\n';
        number += ended;
        reader_move(reader, end + ended);
        if (end >= at)
            break;
    }
    return number;
}

const char *reader_quote(const struct reader *reader, const char *at)
{
    const char *from = at, *to = at;
    while (from > reader->start && from[-1] != '\n' && at - from < QUOTED_BYTES)
        from--;
    while (to < reader->end && *to != '\n' && to - from < 2 * QUOTED_BYTES)
        to++;
    struct buffer text = {0};
    buffer_add_text(&text, from > reader->start && from[-1] != '\n' ? "'..." : "'");
    for (; from < to; from++)
        buffer_printf(&text, *from >= ' ' && *from <= '~' ? "%c" : "\\x%02x", (uint8_t)*from);
    buffer_add_text(&text, to < reader->end && *to != '\n' ? "...'" : "'");
    return buffer_finish(&text);
}
