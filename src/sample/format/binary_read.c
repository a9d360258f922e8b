#include "base/bytes.h"
#include "base/io/zlib.h"
#include "sample/format/binary.h"
#include "sample/format/reader.h"

#include <inttypes.h>

struct parser {
    struct sample_reader *reader;
    struct cursor cursor;
    name_vec names, contexts;
    VEC(struct sample_entry) scratch;
    bool vtables;
    uint32_t metadata_flags;
};

/* Most numbers take one byte. */
static inline uint64_t number(struct parser *parser)
{
    struct cursor *cursor = &parser->cursor;
    return cursor->at < cursor->end && *cursor->at < 0x80 ? *cursor->at++ : cursor_uleb(cursor);
}

static bool complete(const struct parser *parser)
{
    return !parser->cursor.overrun || fail("the data is cut short");
}

/* The length of a list whose items take at least `item_size` bytes. */
static inline bool read_length(struct parser *parser, size_t item_size, uint32_t *length)
{
    uint64_t claimed = number(parser);
    *length = claimed;
    if (claimed > UINT32_MAX || claimed * item_size > cursor_left(&parser->cursor))
        return fail("a list of %" PRIu64 " items cannot fit in the %zu bytes left", claimed,
                    cursor_left(&parser->cursor));
    return complete(parser);
}

static inline bool read_name(struct parser *parser, const name_vec *table,
                             struct sample_name **name)
{
    uint64_t index = number(parser);
    if (index < table->count) {
        *name = table->at[index];
        return true;
    }
    if (complete(parser))
        fail("name %" PRIu64 " is beyond a table of %zu", index, table->count);
    return false;
}

static bool read_top_name(struct parser *parser, struct sample_name **name)
{
    return read_name(parser, parser->reader->traits.contexts ? &parser->contexts : &parser->names,
                     name);
}

static inline uint64_t read_place(struct parser *parser)
{
    uint32_t line = number(parser);
    return reader_place(parser->reader, line, number(parser));
}

/* Appends to the scratch list. */
static inline bool read_targets(struct parser *parser, uint64_t place)
{
    uint32_t count;
    if (!read_length(parser, 2, &count))
        return false;
    for (; count; count--) {
        struct sample_entry target = {.place = place};
        if (!read_name(parser, &parser->names, &target.name))
            return false;
        target.count = number(parser);
        vec_push(&parser->scratch, target);
    }
    return true;
}

static struct sample_list keep_scratch(struct parser *parser)
{
    size_t count = parser->scratch.count;
    parser->scratch.count = 0;
    return list_copy(&parser->reader->arena, parser->scratch.at, count);
}

static bool read_lines(struct parser *parser, struct sample_function *function)
{
    uint32_t count;
    if (!read_length(parser, 4, &count))
        return false;
    struct sample_entry *lines = arena_alloc(&parser->reader->arena, count * sizeof *lines);
    for (uint32_t i = 0; i < count; i++) {
        uint64_t place = read_place(parser);
        if (place_line(place) > UINT16_MAX)
            return fail("line offset %u is above 65535", place_line(place));
        lines[i] = (struct sample_entry){.place = place, .count = number(parser)};
        if (!read_targets(parser, place))
            return false;
    }
    function->lines = (struct sample_list){lines, count, count};
    function->calls = keep_scratch(parser);
    return true;
}

static bool read_vtables(struct parser *parser, struct sample_function *function)
{
    uint32_t count;
    if (!read_length(parser, 3, &count))
        return false;
    for (; count; count--)
        if (!read_targets(parser, read_place(parser)))
            return false;
    function->vtables = keep_scratch(parser);
    return true;
}

static bool read_body(struct parser *parser, struct sample_function *function, size_t depth)
{
    struct arena *arena = &parser->reader->arena;
    uint32_t count;
    function->total = number(parser);
    if (!reader_check_depth(depth) || !read_lines(parser, function) ||
        !read_length(parser, 6, &count))
        return false;
    /* Each level of a damaged file may claim all the bytes left, so do not trust a long list. */
    uint32_t room = count < 64 ? count : 64;
    function->inlinees =
        (struct sample_list){arena_alloc(arena, room * sizeof(struct sample_entry)), 0, room};
    for (; count; count--) {
        struct sample_entry inlinee = {.place = read_place(parser)};
        if (!read_name(parser, &parser->names, &inlinee.name))
            return false;
        inlinee.callee = function_new(arena, inlinee.name);
        if (!read_body(parser, inlinee.callee, depth + 1))
            return false;
        list_append(arena, &function->inlinees, inlinee);
    }
    if (parser->vtables && !read_vtables(parser, function))
        return false;
    parser->reader->trouble |= function_settle(arena, function);
    return complete(parser);
}

static bool read_functions(struct parser *parser)
{
    while (cursor_left(&parser->cursor)) {
        struct sample_function *function = function_new(&parser->reader->arena, NULL);
        function->head = number(parser);
        if (!read_top_name(parser, &function->name))
            return false;
        if (!read_body(parser, function, 0))
            return fail_context("function %.200s", function->name->text);
        reader_add(parser->reader, function);
    }
    return true;
}

static bool read_summary(struct parser *parser)
{
    struct sample_summary *summary = &parser->reader->summary;
    summary->figures.total = number(parser);
    summary->figures.max_count = number(parser);
    summary->figures.max_first = number(parser);
    summary->figures.blocks = number(parser);
    summary->figures.functions = number(parser);
    uint32_t count;
    if (!read_length(parser, 3, &count))
        return false;
    /* With other cutoffs than today's, the summary is computed again. */
    bool usual = count == SUMMARY_CUTOFFS;
    summary_default_cutoffs(summary->cutoffs);
    for (uint32_t i = 0; i < count; i++) {
        struct summary_cutoff entry = {.cutoff = number(parser)};
        entry.least_count = number(parser);
        entry.blocks = number(parser);
        if ((usual = usual && entry.cutoff == summary->cutoffs[i].cutoff))
            summary->cutoffs[i] = entry;
    }
    parser->reader->has_summary = usual;
    return complete(parser);
}

static bool read_string(struct parser *parser, struct sample_name **name)
{
    const uint8_t *start = parser->cursor.at;
    const uint8_t *end = memchr(start, 0, cursor_left(&parser->cursor));
    if (!end)
        return fail("a name is cut short");
    parser->cursor.at = end + 1;
    *name = sample_name(parser->reader->profile, (const char *)start, end - start);
    return true;
}

static bool read_names(struct parser *parser, uint32_t flags)
{
    struct sample_profile *profile = parser->reader->profile;
    uint32_t count;
    parser->names.count = 0;
    if (!read_length(parser, flags & NAMES_FIXED_SIZE ? 8 : 1, &count))
        return false;
    for (; count; count--) {
        struct sample_name *name = NULL;
        if (flags & NAMES_FIXED_SIZE)
            name = sample_hashed_name(profile, cursor_u64(&parser->cursor));
        else if (flags & NAMES_MD5)
            name = sample_hashed_name(profile, number(parser));
        else if (!read_string(parser, &name))
            return false;
        vec_push(&parser->names, name);
    }
    return complete(parser);
}

static bool read_context(struct parser *parser)
{
    uint32_t count;
    if (!read_length(parser, 3, &count) || !reader_check_depth(count))
        return false;
    for (uint32_t i = 0; i < count; i++) {
        struct sample_entry frame = {0};
        if (!read_name(parser, &parser->names, &frame.name))
            return false;
        uint32_t line = number(parser);
        frame.place = sample_place(line, number(parser));
        vec_push(&parser->scratch, frame);
    }
    parser->scratch.count = 0;
    struct sample_name *context = reader_context(parser->reader, parser->scratch.at, count);
    if (context)
        vec_push(&parser->contexts, context);
    return context;
}

static bool read_contexts(struct parser *parser)
{
    uint32_t count;
    parser->contexts.count = 0;
    bool ok = read_length(parser, 4, &count);
    for (; ok && count; count--)
        ok = read_context(parser);
    return ok && complete(parser);
}

/* `function` is NULL if the file has no samples for it. */
static bool read_function_metadata(struct parser *parser, struct sample_function *function,
                                   size_t depth)
{
    uint64_t checksum = parser->metadata_flags & METADATA_CHECKSUMS ? number(parser) : 0;
    uint32_t attributes = parser->metadata_flags & METADATA_ATTRIBUTES ? number(parser) : 0;
    if (function) {
        function->checksum = checksum;
        function->attributes = attributes;
    }
    uint32_t count = 0;
    if (!parser->reader->traits.contexts &&
        (!reader_check_depth(depth) || !read_length(parser, 4, &count)))
        return false;
    for (; count; count--) {
        uint64_t place = read_place(parser);
        struct sample_name *name;
        if (!read_name(parser, &parser->names, &name))
            return false;
        struct sample_entry *inlinee =
            function ? list_find(&function->inlinees, place, name) : NULL;
        if (!read_function_metadata(parser, inlinee ? inlinee->callee : NULL, depth + 1))
            return false;
    }
    return complete(parser);
}

static bool read_metadata(struct parser *parser, uint32_t flags)
{
    parser->metadata_flags = flags;
    parser->reader->traits.probes = flags & METADATA_CHECKSUMS;
    for (struct sample_name *name; cursor_left(&parser->cursor);)
        if (!read_top_name(parser, &name) ||
            !read_function_metadata(parser, reader_find(parser->reader, name), 0))
            return false;
    return true;
}

static bool read_symbols(struct parser *parser)
{
    for (struct sample_name *name = NULL; cursor_left(&parser->cursor);) {
        if (!read_string(parser, &name))
            return false;
        vec_push(&parser->reader->symbols, name);
    }
    return true;
}

static bool read_traits(struct parser *parser, uint32_t flags)
{
    struct sample_traits *traits = &parser->reader->traits;
    if (parser->reader->functions.count)
        return fail("the summary comes after functions");
    traits->partial = flags & SUMMARY_PARTIAL;
    traits->contexts = flags & SUMMARY_CONTEXTS;
    traits->flow_sensitive = flags & SUMMARY_FLOW_SENSITIVE;
    traits->preinlined = flags & SUMMARY_PREINLINED;
    parser->vtables = flags & SUMMARY_VTABLES;
    return true;
}

static bool read_content(struct parser *parser, const struct section *section)
{
    switch (section->type) {
    case SECTION_SUMMARY:
        return read_traits(parser, section->flags) && read_summary(parser);
    case SECTION_NAMES:
        return read_names(parser, section->flags);
    case SECTION_CONTEXTS:
        return read_contexts(parser);
    case SECTION_FUNCTIONS:
        return read_functions(parser);
    case SECTION_METADATA:
        return read_metadata(parser, section->flags);
    case SECTION_SYMBOLS:
        return read_symbols(parser);
    default:
        parser->cursor.at = parser->cursor.end;
        return true;
    }
}

static bool unpack(struct parser *parser, struct buffer *plain)
{
    uint64_t plain_size = number(parser), packed_size = number(parser);
    const uint8_t *packed = cursor_take(&parser->cursor, packed_size, 1);
    if (!complete(parser) || !zlib_unpack(plain, plain_size, packed, packed_size))
        return false;
    const uint8_t *start = (const uint8_t *)buffer_text(plain);
    parser->cursor = (struct cursor){start, start + plain->size, false};
    return true;
}

static bool read_section(struct parser *parser, const uint8_t *file, const struct section *section)
{
    struct buffer plain = {0};
    const uint8_t *start = file + section->offset;
    parser->cursor = (struct cursor){start, start + section->size, false};
    bool ok = (!(section->common_flags & SECTION_COMPRESSED) || unpack(parser, &plain)) &&
              read_content(parser, section);
    if (ok && cursor_left(&parser->cursor))
        ok = fail("%zu bytes are left over", cursor_left(&parser->cursor));
    buffer_free(&plain);
    return ok || fail_context("section at byte %" PRIu64, section->offset);
}

static bool read_version(struct cursor *cursor)
{
    cursor_uleb(cursor);
    uint64_t version = cursor_uleb(cursor);
    if (cursor->overrun)
        return fail("the header is cut short");
    return version == BINARY_VERSION ||
           fail("the encoding has version %" PRIu64 ", temper reads %d", version, BINARY_VERSION);
}

bool extbinary_sections(const uint8_t *bytes, size_t size, section_table *table)
{
    struct cursor cursor = {bytes, bytes + size, false};
    if (!read_version(&cursor))
        return false;
    uint64_t count = cursor_u64(&cursor), total = 0;
    const uint8_t *row = cursor_take(&cursor, count, 32);
    if (cursor.overrun || !count)
        return fail("a table of %" PRIu64 " sections does not fit a file of %zu bytes", count,
                    size);
    for (; count; count--, row += 32) {
        struct section section = {load64(row), load32(row + 8), load32(row + 12), load64(row + 16),
                                  load64(row + 24)};
        if (section.offset > size || section.size > size - section.offset)
            return fail("a section ends at byte %" PRIu64 ", file has %zu",
                        count_add(section.offset, section.size), size);
        if ((total += section.size) > size)
            return fail("the sections overlap");
        vec_push(table, section);
    }
    return true;
}

static bool read_extbinary(struct parser *parser, const uint8_t *bytes, size_t size)
{
    section_table table = {0};
    bool ok = extbinary_sections(bytes, size, &table);
    for (size_t i = 0; ok && i < table.count; i++)
        ok = !table.at[i].size || read_section(parser, bytes, &table.at[i]);
    vec_free(&table);
    return ok;
}

/* The compact encoding of LLVM 16 and older: a word gives the place of a table of offsets, which
 * follows the functions. */
static bool skip_compact_offsets(struct parser *parser, const uint8_t *file)
{
    struct cursor *cursor = &parser->cursor;
    uint64_t table = cursor_u64(cursor);
    if (table < (size_t)(cursor->at - file) || table > (size_t)(cursor->end - file))
        return fail("the table of offsets is at byte %" PRIu64 ", outside the file", table);
    cursor->end = file + table;
    return complete(parser);
}

static uint64_t magic(const uint8_t *bytes, size_t size)
{
    return cursor_uleb(&(struct cursor){bytes, bytes + size, false});
}

bool binary_recognised(const uint8_t *bytes, size_t size)
{
    return magic(bytes, size) >> 8 == BINARY_MAGIC >> 8;
}

bool extbinary_recognised(const uint8_t *bytes, size_t size)
{
    return magic(bytes, size) == (BINARY_MAGIC | KIND_EXTBINARY);
}

/* Of the encodings without sections. */
static bool read_head(struct parser *parser, uint32_t name_flags)
{
    return read_version(&parser->cursor) && read_summary(parser) && read_names(parser, name_flags);
}

bool binary_parse(struct sample_reader *reader, const uint8_t *bytes, size_t size)
{
    struct parser parser = {.reader = reader, .cursor = {bytes, bytes + size, false}};
    unsigned kind = magic(bytes, size) & 0xff;
    bool ok;
    if (kind == KIND_EXTBINARY)
        ok = read_extbinary(&parser, bytes, size);
    else if (kind == KIND_BINARY)
        ok = read_head(&parser, 0) && read_functions(&parser);
    else if (kind == KIND_COMPACT)
        ok = read_head(&parser, NAMES_MD5) && skip_compact_offsets(&parser, bytes) &&
             read_functions(&parser);
    else
        ok = fail("binary encoding %u is not known", kind);
    vec_free(&parser.names);
    vec_free(&parser.contexts);
    vec_free(&parser.scratch);
    return ok;
}
