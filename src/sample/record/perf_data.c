/* perf.data, read in pieces of fixed size.
 *
 *     file form    "PERFILE2", 104, size of an event, {offset, size} of the events, of the records
 *                  and of something unused, 256 bits of features
 *                  event: perf_event_attr, {offset, size} of its ids
 *                  after the records: {offset, size} of each feature that is set
 *     pipe form    "PERFILE2", 16, records, among which are the events and the build ids
 *     record       32-bit type, 16-bit misc, 16-bit size with this header, body
 *
 * perf fills in the size of the records and the features when it ends, so a killed perf leaves
 * them zero.
 */
#include "base/io/file.h"
#include "base/text.h"
#include "sample/record/tracker.h"

#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>
#include <zstd.h>

enum { PIPE_HEADER = 16, FILE_HEADER = 104, CHUNK = 256 << 10, LARGEST_TABLE = 64 << 20 };
enum { FEATURE_BUILD_IDS = 2, FEATURE_DIRECTORY = 24, MISC_BUILD_ID_SIZE = 1 << 15 };

/* perf's own, beside the kernel's. */
enum {
    RECORD_EVENT = 64,
    RECORD_TRACING_DATA = 66,
    RECORD_BUILD_ID = 67,
    RECORD_END_OF_ROUND = 68,
    RECORD_TRACE = 71,
    RECORD_COMPRESSED = 81,
    RECORD_COMPRESSED_SIZED = 83,
};

/* Records arrive in pieces that do not end where they do. */
struct stream {
    struct buffer pending;
    uint64_t skip; /* bytes that follow a record without being part of it */
};

struct parser {
    int fd;
    struct tracker tracker;
    struct stream outer, unpacked;
    ZSTD_DStream *zstd;
    struct map build_ids; /* from a path */
};

static bool split_records(struct parser *parser, struct stream *stream);

/* `place` is an offset and a size. */
static bool read_table(struct parser *parser, const uint8_t *place, struct buffer *table)
{
    uint64_t offset = load64(place), size = load64(place + 8);
    uint64_t file_size = lseek(parser->fd, 0, SEEK_END);
    table->size = 0;
    if (offset > file_size || size > file_size - offset || size > LARGEST_TABLE)
        return fail("a table of %" PRIu64 " bytes at byte %" PRIu64
                    " does not fit: file has %" PRIu64,
                    size, offset, file_size);
    return read_up_to(parser->fd, buffer_extend(table, size), size, offset) == (ssize_t)size ||
           fail("a table at byte %" PRIu64 " cannot be read", offset);
}

/* The body is a process id, 24 bytes for the id, and the path. */
static void add_build_id(struct parser *parser, const uint8_t *record)
{
    enum { ID = RECORD_HEADER + 4, PATH = ID + 24 };
    size_t size = load16(record + 6);
    if (size <= PATH)
        return;
    struct arena *arena = &parser->tracker.recording->arena;
    struct build_id id = build_id_from(
        record + ID, load16(record + 4) & MISC_BUILD_ID_SIZE ? record[ID + 20] : BUILD_ID_MAX);
    size_t length = strnlen((const char *)record + PATH, size - PATH);
    map_put(&parser->build_ids, arena_copy(arena, record + PATH, length), length)->pointer =
        arena_copy(arena, &id, sizeof id);
}

static bool add_event_record(struct parser *parser, struct cursor body)
{
    uint32_t size = cursor_left(&body) >= 8 ? load32(body.at + 4) : 0;
    const uint8_t *attr = cursor_take(&body, size, 1);
    if (size < PERF_ATTR_SIZE_VER0 || !attr)
        return fail("an event's record is cut short");
    return events_add(&parser->tracker.events, attr, size, body.at, cursor_left(&body) / 8);
}

static bool unpack(struct parser *parser, const uint8_t *bytes, size_t size)
{
    if (!parser->zstd && !(parser->zstd = ZSTD_createDStream()))
        return fail("out of memory");
    struct buffer *pending = &parser->unpacked.pending;
    ZSTD_inBuffer in = {bytes, size, 0};
    for (bool full = true; full || in.pos < in.size;) {
        ZSTD_outBuffer out = {buffer_extend(pending, CHUNK), CHUNK, 0};
        size_t result = ZSTD_decompressStream(parser->zstd, &out, &in);
        pending->size -= CHUNK - out.pos;
        if (ZSTD_isError(result))
            return fail("the compressed data is damaged: %s", ZSTD_getErrorName(result));
        if (!split_records(parser, &parser->unpacked))
            return false;
        full = out.pos == CHUNK;
    }
    return true;
}

static bool take_record(struct parser *parser, struct stream *stream, const uint8_t *record)
{
    struct cursor body = {record + RECORD_HEADER, record + load16(record + 6), false};
    uint32_t type = load32(record);
    switch (type) {
    case RECORD_EVENT:
        return add_event_record(parser, body);
    case RECORD_TRACING_DATA:
        stream->skip = cursor_u32(&body);
        return true;
    case RECORD_TRACE:
        stream->skip = cursor_u64(&body);
        return true;
    case RECORD_BUILD_ID:
        add_build_id(parser, record);
        return true;
    case RECORD_END_OF_ROUND:
        return tracker_end_round(&parser->tracker);
    case RECORD_COMPRESSED:
    case RECORD_COMPRESSED_SIZED: {
        uint64_t size = type == RECORD_COMPRESSED ? cursor_left(&body) : cursor_u64(&body);
        if (stream != &parser->outer || size > cursor_left(&body))
            return fail("a compressed record is damaged");
        return unpack(parser, body.at, size);
    }
    default:
        return tracker_add(&parser->tracker, record);
    }
}

static bool split_records(struct parser *parser, struct stream *stream)
{
    const uint8_t *at = (uint8_t *)stream->pending.bytes, *end = at + stream->pending.size;
    for (;;) {
        size_t skipped = stream->skip < (size_t)(end - at) ? stream->skip : (size_t)(end - at);
        at += skipped;
        stream->skip -= skipped;
        if (end - at < RECORD_HEADER || load16(at + 6) > end - at)
            break;
        if (load16(at + 6) < RECORD_HEADER)
            return fail("a record claims %u bytes, less than its header", load16(at + 6));
        if (!take_record(parser, stream, at))
            return false;
        at += load16(at + 6);
    }
    stream->pending.size = end - at;
    memmove(stream->pending.bytes, at, end - at);
    return true;
}

/* Reads `size` bytes of records from where the file stands, or all that it has if that is 0. */
static bool read_records(struct parser *parser, uint64_t size)
{
    struct buffer *pending = &parser->outer.pending;
    uint64_t done = 0;
    for (ssize_t got = 1; got && (!size || done < size); done += got) {
        size_t wanted = size && size - done < CHUNK ? size - done : CHUNK;
        if ((got = read_up_to(parser->fd, buffer_extend(pending, wanted), wanted, -1)) < 0)
            return fail("%m");
        pending->size -= wanted - got;
        if (!split_records(parser, &parser->outer))
            return fail_context("within %" PRIu64 " bytes of records", done + got);
    }
    parser->tracker.recording->cut_short = done < size || pending->size || parser->outer.skip;
    return true;
}

static bool read_events(struct parser *parser, const uint8_t *header)
{
    uint64_t size = load64(header + 16), id_bytes = 0;
    if (size < PERF_ATTR_SIZE_VER0 + 16)
        return fail("an event cannot be %" PRIu64 " bytes long", size);
    struct buffer table = {0}, ids = {0};
    bool ok = read_table(parser, header + 24, &table);
    for (size_t i = 0; ok && i < table.size / size; i++) {
        const uint8_t *event = (uint8_t *)table.bytes + i * size;
        ok = read_table(parser, event + size - 16, &ids) &&
             ((id_bytes += ids.size) <= LARGEST_TABLE || fail("the events have too many ids")) &&
             events_add(&parser->tracker.events, event, size - 16, (uint8_t *)ids.bytes,
                        ids.size / 8);
    }
    buffer_free(&table);
    buffer_free(&ids);
    return ok;
}

static bool read_build_ids(struct parser *parser, uint64_t features, uint64_t features_offset)
{
    if (!(features >> FEATURE_BUILD_IDS & 1))
        return true;
    uint8_t place[16];
    size_t earlier = __builtin_popcountll(features & ((1 << FEATURE_BUILD_IDS) - 1));
    struct buffer table = {0};
    bool ok = read_up_to(parser->fd, place, 16, features_offset + 16 * earlier) == 16 &&
              read_table(parser, place, &table);
    for (size_t at = 0, size; ok && table.size - at >= RECORD_HEADER; at += size) {
        const uint8_t *record = (uint8_t *)table.bytes + at;
        size = load16(record + 6);
        if ((ok = size >= RECORD_HEADER && size <= table.size - at))
            add_build_id(parser, record);
    }
    buffer_free(&table);
    return ok;
}

static bool read_file_form(struct parser *parser)
{
    uint8_t header[FILE_HEADER];
    if (lseek(parser->fd, 0, SEEK_CUR) < 0) {
        fail("a recording in file form cannot be read from a pipe");
        return fail_hint("name the file, or record with 'perf record -o -'");
    }
    if (read_up_to(parser->fd, header, FILE_HEADER, 0) != FILE_HEADER)
        return fail("the header is cut short");
    uint64_t offset = load64(header + 40), size = load64(header + 48);
    uint64_t features = load64(header + 72);
    if (features >> FEATURE_DIRECTORY & 1)
        return fail("recordings of 'perf record --threads' are not supported");
    if (!read_events(parser, header))
        return false;
    if (offset > INT64_MAX || lseek(parser->fd, offset, SEEK_SET) < 0)
        return fail("the records cannot start at byte %" PRIu64, offset);
    struct recording *recording = parser->tracker.recording;
    if (!read_records(parser, size))
        return false;
    if (!size || (!recording->cut_short && !read_build_ids(parser, features, offset + size)))
        recording->cut_short = true;
    return true;
}

static bool read_any_form(struct parser *parser)
{
    uint8_t header[PIPE_HEADER];
    ssize_t got = read_up_to(parser->fd, header, PIPE_HEADER, -1);
    if (got < 0)
        return fail("%m");
    if (got == PIPE_HEADER && memcmp(header, "2ELIFREP", 8) == 0)
        return fail("recordings from big-endian machines are not supported");
    if (got < PIPE_HEADER || memcmp(header, "PERFILE2", 8) != 0)
        return fail(got ? "not a perf recording" : "the file is empty");
    return load64(header + 8) == PIPE_HEADER ? read_records(parser, 0) : read_file_form(parser);
}

static void assign_build_ids(struct parser *parser, struct recording *recording)
{
    for (size_t i = 0; i < recording->modules.count; i++) {
        struct module *module = recording->modules.at[i];
        union map_value *id = map_get(&parser->build_ids, module->path, strlen(module->path));
        if (id && !build_id_known(&module->build_id))
            module->build_id = *(struct build_id *)id->pointer;
    }
}

bool recording_read_fd(struct recording *recording, int fd)
{
    struct parser parser = {.fd = fd, .tracker.recording = recording};
    bool ok = read_any_form(&parser) && tracker_finish(&parser.tracker);
    assign_build_ids(&parser, recording);
    tracker_free(&parser.tracker);
    buffer_free(&parser.outer.pending);
    buffer_free(&parser.unpacked.pending);
    ZSTD_freeDStream(parser.zstd);
    map_free(&parser.build_ids);
    return ok;
}

bool recording_read(struct recording *recording, const char *path)
{
    bool standard = text_equal(path, "-");
    int fd = standard ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);
    bool ok = fd < 0 ? fail("%m") : recording_read_fd(recording, fd);
    if (fd >= 0 && !standard)
        close(fd);
    return ok || fail_context("cannot read '%s'", path);
}
