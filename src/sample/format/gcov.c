/* GCC's encoding, for -fauto-profile. Words have 32 bits, counters 64.
 *
 *     file        magic, version, 0, NAMES tag, length, N x string,
 *                 FUNCTIONS tag, length, N x {counter head, function}
 *     function    name, lines, inlinees,
 *                 lines x {place, N, counter, N x {7, counter name, counter}},
 *                 inlinees x {place, function}
 *     place       line << 16 | discriminator
 *     string      for GCC 12 and later, a length in bytes and that many, with the NUL;
 *                 in older files and for LLVM, a length in words and padded bytes
 *
 * Version 3, for GCC 16, adds a summary before the NAMES tag, a table of source files before the
 * names, the number of a file after each name, a time stamp after each head, and an empty table
 * of modules at the end. temper names no files, so that a profile fits a build in any folder.
 *
 *     summary     tag, counter total, max, max head, counts, functions, N,
 *                 N x {cutoff, counter least count, counter counts}
 *
 * Totals are not stored: a function's is the sum of its lines and inlinees.
 */
#include "base/bytes.h"
#include "sample/format/reader.h"
#include "sample/format/writer.h"

#include <inttypes.h>

#define TAG_SUMMARY 0xa8000000u
#define TAG_NAMES 0xaa000000u
#define TAG_FUNCTIONS 0xac000000u
#define TAG_MODULES 0xae000000u
enum { MAGIC = 0x67636461, VERSION_GCC = 2, VERSION_LLVM = 0x3430372a, CALL_TARGET = 7 };
enum { VERSION_SUMMARISED = 3, GCC_WITH_SUMMARY = 16, CUTOFF_BYTES = 20, NO_FILE = -1 };

struct parser {
    struct sample_reader *reader;
    struct cursor cursor;
    name_vec names;
    bool summarised; /* it is of version 3 */
};

static bool complete(const struct parser *parser)
{
    return !parser->cursor.overrun || fail("the data is cut short");
}

static bool read_tag(struct parser *parser, uint32_t wanted)
{
    uint32_t tag = cursor_u32(&parser->cursor);
    cursor_u32(&parser->cursor);
    return complete(parser) && (tag == wanted || fail("expected tag %#x, found %#x", wanted, tag));
}

/* A summary is computed afresh wherever one is needed. */
static bool skip_summary(struct parser *parser)
{
    uint32_t tag = cursor_u32(&parser->cursor);
    cursor_take(&parser->cursor, 5, sizeof(uint64_t));
    cursor_take(&parser->cursor, cursor_u64(&parser->cursor), CUTOFF_BYTES);
    return complete(parser) &&
           (tag == TAG_SUMMARY || fail("expected a summary, found tag %#x", tag));
}

static void skip_files(struct cursor *cursor)
{
    for (uint32_t count = cursor_u32(cursor); count && !cursor->overrun; count--)
        cursor_take(cursor, cursor_u32(cursor), 1);
}

static bool read_names(struct parser *parser, size_t length_unit)
{
    parser->names.count = 0;
    if (parser->summarised)
        skip_files(&parser->cursor);
    for (uint32_t count = cursor_u32(&parser->cursor); count; count--) {
        size_t length = cursor_u32(&parser->cursor);
        const char *text = (const char *)cursor_take(&parser->cursor, length, length_unit);
        cursor_take(&parser->cursor, parser->summarised, sizeof(uint32_t));
        if (!complete(parser))
            return false;
        vec_push(&parser->names,
                 sample_name(parser->reader->profile, text, strnlen(text, length * length_unit)));
    }
    return read_tag(parser, TAG_FUNCTIONS);
}

static struct sample_name *find_name(struct parser *parser, uint64_t index)
{
    if (index < parser->names.count)
        return parser->names.at[index];
    if (complete(parser))
        fail("name %" PRIu64 " is beyond a table of %zu", index, parser->names.count);
    return NULL;
}

static uint64_t read_place(struct parser *parser)
{
    uint32_t word = cursor_u32(&parser->cursor);
    return sample_place(word >> 16, word & 0xffff);
}

static bool read_line(struct parser *parser, struct sample_function *function)
{
    struct sample_entry line = {.place = read_place(parser)};
    uint32_t targets = cursor_u32(&parser->cursor);
    line.count = cursor_u64(&parser->cursor);
    function->total = count_add(function->total, line.count);
    list_append(&parser->reader->arena, &function->lines, line);
    for (; targets; targets--) {
        uint32_t kind = cursor_u32(&parser->cursor);
        if (!complete(parser))
            return false;
        if (kind != CALL_TARGET)
            return fail("expected a call target, found value kind %u", kind);
        struct sample_entry call = {.place = line.place,
                                    .name = find_name(parser, cursor_u64(&parser->cursor))};
        if (!call.name)
            return false;
        call.count = cursor_u64(&parser->cursor);
        list_append(&parser->reader->arena, &function->calls, call);
    }
    return complete(parser);
}

static struct sample_function *read_function(struct parser *parser, size_t depth)
{
    struct arena *arena = &parser->reader->arena;
    struct sample_function *function =
        function_new(arena, find_name(parser, cursor_u32(&parser->cursor)));
    uint32_t lines = cursor_u32(&parser->cursor), inlinees = cursor_u32(&parser->cursor);
    if (!function->name || !complete(parser) || !reader_check_depth(depth))
        return NULL;
    for (; lines; lines--)
        if (!read_line(parser, function))
            return NULL;
    for (; inlinees; inlinees--) {
        struct sample_entry inlinee = {.place = read_place(parser)};
        if (!(inlinee.callee = read_function(parser, depth + 1)))
            return NULL;
        inlinee.name = inlinee.callee->name;
        function->total = count_add(function->total, inlinee.callee->total);
        list_append(arena, &function->inlinees, inlinee);
    }
    parser->reader->trouble |= function_settle(arena, function);
    return function;
}

static bool read_functions(struct parser *parser)
{
    for (uint32_t count = cursor_u32(&parser->cursor); count; count--) {
        uint64_t head = cursor_u64(&parser->cursor);
        cursor_take(&parser->cursor, parser->summarised, sizeof(uint64_t));
        struct sample_function *function = read_function(parser, 0);
        if (!function)
            return false;
        /* A function with aliases is listed once for each, with the same lines. In version 3, a
         * repeated name is that of another file's function. */
        struct sample_function *earlier = reader_find(parser->reader, function->name);
        function->head = head;
        if (earlier && earlier->total && !parser->summarised)
            earlier->head = count_add(earlier->head, head);
        else
            reader_add(parser->reader, function);
    }
    return complete(parser);
}

bool gcov_recognised(const uint8_t *bytes, size_t size)
{
    return size >= 12 && load32(bytes) == MAGIC && memchr(bytes, 0, 12);
}

bool gcov_parse(struct sample_reader *reader, const uint8_t *bytes, size_t size)
{
    uint32_t version = load32(bytes + 4);
    if (version != VERSION_LLVM && (version < 1 || version > VERSION_SUMMARISED))
        return fail("the gcov encoding has version %#x, temper reads 1 to 3 and %#x", version,
                    VERSION_LLVM);
    struct parser parser = {
        reader, {bytes + 12, bytes + size, false}, {0}, version == VERSION_SUMMARISED};
    reader->traits.gcc = parser.summarised ? GCC_WITH_SUMMARY : 0;
    if ((parser.summarised && !skip_summary(&parser)) || !read_tag(&parser, TAG_NAMES))
        return false;
    /* autofdo 0.19 marks its files as version 2, but counts their strings in words. */
    struct cursor names = parser.cursor;
    bool ok = (version == VERSION_GCC || parser.summarised) && read_names(&parser, 1);
    if (!ok && !parser.summarised) {
        parser.cursor = names;
        ok = read_names(&parser, 4);
    }
    ok = ok && read_functions(&parser);
    vec_free(&parser.names);
    return ok;
}

struct writer {
    struct printer *out;
    entry_vec scratch;
};

static bool put_place(struct printer *out, const struct sample_function *function, uint64_t place)
{
    print_u32(out, place_line(place) << 16 | place_discriminator(place));
    return (place_line(place) | place_discriminator(place)) <= UINT16_MAX ||
           fail("%s has a line offset or discriminator above 65535", function->name->text);
}

static bool put_function(struct writer *writer, const struct sample_function *function)
{
    struct printer *out = writer->out;
    print_u32(out, function->name->index + 1);
    print_u32(out, function->lines.count);
    print_u32(out, function->inlinees.count);
    uint32_t next_call = 0;
    for (uint32_t i = 0; i < function->lines.count; i++) {
        const struct sample_entry *line = &function->lines.at[i];
        struct sample_list calls =
            targets_by_count(&function->calls, &next_call, line->place, &writer->scratch);
        if (!put_place(out, function, line->place))
            return false;
        print_u32(out, calls.count);
        print_u64(out, line->count);
        for (uint32_t j = 0; j < calls.count; j++) {
            print_u32(out, CALL_TARGET);
            print_u64(out, calls.at[j].name->index + 1);
            print_u64(out, calls.at[j].count);
        }
    }
    for (uint32_t i = 0; i < function->inlinees.count; i++)
        if (!put_place(out, function, function->inlinees.at[i].place) ||
            !put_function(writer, function->inlinees.at[i].callee))
            return false;
    return true;
}

static void put_string(struct printer *out, const char *text, size_t length, bool in_words)
{
    size_t size = in_words ? (length + 4) & ~(size_t)3 : length + 1;
    print_u32(out, in_words ? size / 4 : size);
    print_bytes(out, text, length);
    print_bytes(out, "\0\0\0", size - length);
}

static void put_summary(struct printer *out, const struct sample_profile *profile)
{
    struct sample_summary summary = sample_summarise(profile);
    const struct summary *figures = &summary.figures;
    const uint64_t counters[] = {figures->total,  figures->max_count, figures->max_first,
                                 figures->blocks, figures->functions, SUMMARY_CUTOFFS};
    print_u32(out, TAG_SUMMARY);
    for (size_t i = 0; i < COUNT(counters); i++)
        print_u64(out, counters[i]);
    for (size_t i = 0; i < SUMMARY_CUTOFFS; i++) {
        print_u32(out, summary.cutoffs[i].cutoff);
        print_u64(out, summary.cutoffs[i].least_count);
        print_u64(out, summary.cutoffs[i].blocks);
    }
}

/* No reader uses a section's length. GCC takes name 0 for "none", so that one stays empty. */
static void put_names(struct printer *out, struct sample_profile *profile, uint32_t version)
{
    name_vec names = number_names(profile, false);
    print_u32(out, TAG_NAMES);
    print_u32(out, 0);
    if (version == VERSION_SUMMARISED)
        print_u32(out, 0);
    print_u32(out, names.count + 1);
    for (size_t i = 0; i <= names.count; i++) {
        const struct sample_name *name = i ? names.at[i - 1] : &(struct sample_name){.text = ""};
        put_string(out, name->text, name->length, version == VERSION_LLVM);
        if (version == VERSION_SUMMARISED)
            print_u32(out, (uint32_t)NO_FILE);
    }
    vec_free(&names);
}

bool gcov_write(struct printer *out, struct sample_profile *profile,
                const struct sample_format *format)
{
    unsigned gcc = format->gcc ? format->gcc : profile->traits.gcc;
    uint32_t version = gcc >= GCC_WITH_SUMMARY ? VERSION_SUMMARISED : VERSION_GCC;
    if (format->llvm)
        version = VERSION_LLVM;
    print_u32(out, MAGIC);
    print_u32(out, version);
    print_u32(out, 0);
    if (version == VERSION_SUMMARISED)
        put_summary(out, profile);
    put_names(out, profile, version);

    print_u32(out, TAG_FUNCTIONS);
    print_u32(out, 0);
    print_u32(out, profile->functions.count);
    struct writer writer = {out, {0}};
    bool ok = true;
    for (size_t i = 0; ok && i < profile->functions.count; i++) {
        print_u64(out, profile->functions.at[i]->head);
        if (version == VERSION_SUMMARISED)
            print_u64(out, 0);
        ok = put_function(&writer, profile->functions.at[i]);
    }
    vec_free(&writer.scratch);
    if (version == VERSION_SUMMARISED) {
        print_u32(out, TAG_MODULES);
        print_u64(out, 0); /* the length and the number */
    }
    return ok;
}
