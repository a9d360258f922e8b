/* Both kinds of file are 32-bit words in the machine's order: magic, version, stamp, checksum; in a
 * notes file also a string (its length in bytes, then the bytes) and a flag. Records follow: a tag,
 * a length in bytes, and the data. Counters that are all zero have a negative length and no data.
 */
#include "toolchain/profiles/gcov.h"

#include "base/io/file.h"
#include "base/io/folder.h"

#include <string.h>

enum {
    MAGIC_NOTES = 0x67636e6f,
    MAGIC_COUNTS = 0x67636461,
    TAG_FUNCTION = 0x01000000, /* identifier, checksum of the position, checksum of the flow */
    TAG_ARCS = 0x01430000,     /* a block, then the target and the flags of each arc from it */
    TAG_ARC_COUNTERS = 0x01a10000,
    /* For each indirect call, in 64-bit words: a total, how many targets, and each one's identifier
     * and count. */
    TAG_CALL_TARGETS = 0x01a90000,
    HEADER_BYTES = 16,
    ARC_IN_TREE = 1,
    ARC_FAKE = 2,
};

static uint32_t word_at(const struct buffer *file, size_t offset)
{
    uint32_t word = 0;
    if (offset + sizeof word <= file->size)
        memcpy(&word, file->bytes + offset, sizeof word);
    return word;
}

struct gcov_record {
    uint32_t tag;
    size_t start, end; /* of its data */
};

/* Steps on from `record`. It may then end beyond the file. */
static bool next_record(const struct buffer *file, struct gcov_record *record)
{
    size_t at = record->end;
    if (at + 8 > file->size)
        return false;
    size_t length = (int32_t)word_at(file, at + 4) < 0 ? 0 : word_at(file, at + 4);
    *record = (struct gcov_record){word_at(file, at), at + 8, at + 8 + length};
    return true;
}

static void parse_arcs(const struct buffer *file, struct gcov_record record,
                       struct gcov_function *function)
{
    for (size_t at = record.start + 4; at + 8 <= record.end; at += 8) {
        uint32_t flags = word_at(file, at + 4);
        struct gcov_arc arc = {word_at(file, record.start), word_at(file, at),
                               .is_counted = !(flags & ARC_IN_TREE), .is_fake = flags & ARC_FAKE};
        vec_push(&function->arcs, arc);
        function->counters += arc.is_counted;
    }
}

static void parse_counters(const struct buffer *file, struct gcov_record record,
                           struct gcov_function *function)
{
    function->offset = record.start;
    function->counters = (record.end - record.start) / 8;
    for (size_t at = record.start; at < record.end; at += 8) {
        uint64_t count = word_at(file, at) | (uint64_t)word_at(file, at + 4) << 32;
        function->count += count;
        function->has_zero |= !count;
    }
}

bool gcov_read_bytes(const struct buffer *file, gcov_functions *functions)
{
    struct gcov_record record = {.end = HEADER_BYTES};
    size_t first = functions->count;
    if (word_at(file, 0) == MAGIC_NOTES)
        record.end += 4 + (size_t)word_at(file, HEADER_BYTES) + 4;
    else if (word_at(file, 0) != MAGIC_COUNTS)
        return fail("it is not a gcc profile");
    while (next_record(file, &record)) {
        if (record.end > file->size)
            return fail("a record ends at byte %zu, the file has %zu", record.end, file->size);
        if (record.tag == TAG_FUNCTION && record.end - record.start >= 12)
            vec_push(functions,
                     (struct gcov_function){.identifier = word_at(file, record.start),
                                            .checksum = word_at(file, record.start + 8)});
        if (functions->count == first)
            continue;
        if (record.tag == TAG_ARCS)
            parse_arcs(file, record, &functions->at[functions->count - 1]);
        else if (record.tag == TAG_ARC_COUNTERS)
            parse_counters(file, record, &functions->at[functions->count - 1]);
    }
    return true;
}

/* The first record is the summary, which starts so. */
uint32_t gcov_runs(const struct buffer *file)
{
    return word_at(file, HEADER_BYTES + 8);
}

bool gcov_read(const char *path, gcov_functions *functions)
{
    struct buffer file = {0};
    bool ok = file_read(path, &file) &&
              (gcov_read_bytes(&file, functions) || fail_context("cannot read '%s'", path));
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

struct table gcov_index(const gcov_functions *functions)
{
    struct table index = {0};
    for (size_t i = 0; i < functions->count; i++)
        table_put(&index, functions->at[i].identifier)->pointer = &functions->at[i];
    return index;
}

typedef VEC(const struct gcov_function *) function_list;

static int by_checksum_then_place(const void *left, const void *right)
{
    const struct gcov_function *const *a = left, *const *b = right;
    if ((*a)->checksum != (*b)->checksum)
        return (*a)->checksum < (*b)->checksum ? -1 : 1;
    return (*a > *b) - (*a < *b);
}

static function_list sorted_without(const gcov_functions *functions, const gcov_functions *others)
{
    struct table known = gcov_index(others);
    function_list list = {0};
    for (size_t i = 0; i < functions->count; i++)
        if (!table_get(&known, functions->at[i].identifier).pointer)
            vec_push(&list, &functions->at[i]);
    table_free(&known);
    vec_sort(&list, by_checksum_then_place);
    return list;
}

static size_t run_length(const function_list *list, size_t start, uint32_t checksum)
{
    size_t end = start;
    while (end < list->count && list->at[end]->checksum == checksum)
        end++;
    return end - start;
}

/* The counts hold no names. Functions of one shape pair up in order, if there are as many. */
static void pair_by_shape(const gcov_functions *trained, const gcov_functions *built,
                          uint32_t *identifiers)
{
    function_list old = sorted_without(trained, built), new = sorted_without(built, trained);
    for (size_t i = 0, j = 0; i < old.count;) {
        uint32_t checksum = old.at[i]->checksum;
        while (j < new.count && new.at[j]->checksum < checksum)
            j++;
        size_t count = run_length(&old, i, checksum);
        if (run_length(&new, j, checksum) == count)
            for (size_t k = 0; k < count; k++)
                identifiers[old.at[i + k] - trained->at] = new.at[j + k]->identifier;
        i += count;
    }
    vec_free(&old);
    vec_free(&new);
}

size_t gcov_pair(const gcov_functions *trained, const gcov_functions *built, uint32_t *identifiers)
{
    struct table index = gcov_index(built);
    for (size_t i = 0; i < trained->count; i++) {
        const struct gcov_function *same = table_get(&index, trained->at[i].identifier).pointer;
        identifiers[i] = same && same->checksum == trained->at[i].checksum ? same->identifier : 0;
    }
    table_free(&index);
    pair_by_shape(trained, built, identifiers);
    size_t paired = 0;
    for (size_t i = 0; i < trained->count; i++)
        paired += identifiers[i] != 0;
    return paired;
}

static void replace_identifier(struct buffer *file, size_t offset, const struct table *changes)
{
    uint32_t identifier = (uint32_t)table_get(changes, word_at(file, offset)).number;
    if (identifier)
        memcpy(file->bytes + offset, &identifier, sizeof identifier);
}

static void replace_targets(struct buffer *file, struct gcov_record record,
                            const struct table *changes)
{
    for (size_t at = record.start; at + 16 <= record.end;) {
        uint32_t targets = word_at(file, at + 8);
        for (at += 16; targets && at + 16 <= record.end; targets--, at += 16)
            replace_identifier(file, at, changes);
    }
}

bool gcov_reidentify(const char *from, const char *to, const gcov_functions *trained,
                     const uint32_t *identifiers)
{
    struct buffer file = {0};
    struct table changes = {0};
    for (size_t i = 0; i < trained->count; i++)
        if (identifiers[i])
            table_put(&changes, trained->at[i].identifier)->number = identifiers[i];
    bool ok = file_read(from, &file);
    struct gcov_record record = {.end = HEADER_BYTES};
    while (next_record(&file, &record) && record.end <= file.size) {
        if (record.tag == TAG_FUNCTION && record.end - record.start >= 12)
            replace_identifier(&file, record.start, &changes);
        else if (record.tag == TAG_CALL_TARGETS)
            replace_targets(&file, record, &changes);
    }
    ok = ok && file_write(to, file.bytes, file.size, OUTPUT_CACHED);
    buffer_free(&file);
    table_free(&changes);
    return ok;
}
