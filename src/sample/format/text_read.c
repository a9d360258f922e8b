/* The text encoding. One space of indentation is one level of inlining.
 *
 *     NAME:TOTAL:HEAD                          or [CALLER:PLACE @ NAME]:TOTAL:HEAD
 *      PLACE: COUNT [TARGET:COUNT]...          PLACE is LINE or LINE.DISCRIMINATOR
 *      PLACE: vtables TYPE:COUNT...
 *      PLACE: INLINEE:TOTAL
 *       ...
 *      !CFGChecksum: N                         also !Attributes: N and !Flat
 *
 * Names may hold colons and spaces, so a name ends at the first colon that a whole number follows.
 */
#include "base/diag.h"
#include "base/io/lines.h"
#include "sample/format/reader.h"

#include <string.h>

/* A function whose lines are still being read. The vectors are reused from one to the next. */
struct level {
    struct sample_function *function;
    entry_vec lines, calls, vtables, inlinees;
};

struct parser {
    struct sample_reader *reader;
    VEC(struct level) levels;
    size_t depth;          /* levels in use */
    size_t metadata_depth; /* at which metadata has ended a function, or 0 */
    entry_vec frames;
};

/* What is left of a line. */
struct span {
    const char *at, *end;
};

static bool is_digit(char character)
{
    return character >= '0' && character <= '9';
}

static inline bool take_number(struct span *text, uint64_t *number)
{
    const char *start = text->at, *at = start;
    uint64_t value = 0;
    for (; at < text->end && is_digit(*at); at++)
        if (__builtin_mul_overflow(value, 10, &value) ||
            __builtin_add_overflow(value, *at - '0', &value))
            return false;
    *number = value;
    text->at = at;
    return at > start;
}

static inline bool take_text(struct span *text, const char *wanted)
{
    size_t length = strlen(wanted);
    if ((size_t)(text->end - text->at) < length || memcmp(text->at, wanted, length) != 0)
        return false;
    text->at += length;
    return true;
}

static void skip_spaces(struct span *text)
{
    while (text->at < text->end && *text->at == ' ')
        text->at++;
}

static bool is_number(struct span text, uint64_t *number)
{
    return take_number(&text, number) && text.at == text.end;
}

/* Cuts ":NUMBER" off the end. */
static bool take_last_number(struct span *text, uint64_t *number)
{
    const char *digits = text->end;
    while (digits > text->at && is_digit(digits[-1]))
        digits--;
    if (digits == text->at || digits[-1] != ':' ||
        !is_number((struct span){digits, text->end}, number))
        return false;
    text->end = digits - 1;
    return true;
}

static struct sample_name *name_of(struct parser *parser, struct span text)
{
    return sample_name(parser->reader->profile, text.at, text.end - text.at);
}

static struct sample_list keep(struct parser *parser, entry_vec *entries)
{
    struct sample_list list = list_copy(&parser->reader->arena, entries->at, entries->count);
    entries->count = 0;
    return list;
}

static void close_levels(struct parser *parser, size_t depth)
{
    while (parser->depth > depth) {
        struct level *level = &parser->levels.at[--parser->depth];
        struct sample_function *function = level->function;
        function->lines = keep(parser, &level->lines);
        function->calls = keep(parser, &level->calls);
        function->vtables = keep(parser, &level->vtables);
        function->inlinees = keep(parser, &level->inlinees);
        parser->reader->trouble |= function_settle(&parser->reader->arena, function);
        if (!parser->depth)
            reader_add(parser->reader, function);
    }
}

static struct sample_function *open_level(struct parser *parser, struct sample_name *name,
                                          uint64_t total)
{
    if (parser->depth == parser->levels.count)
        vec_push(&parser->levels, (struct level){0});
    struct sample_function *function = function_new(&parser->reader->arena, name);
    function->total = total;
    parser->metadata_depth = 0;
    return parser->levels.at[parser->depth++].function = function;
}

/* NAME[:LINE[.DISCRIMINATOR]]. LLVM reads the line as signed, and what is no number as 0. */
static struct sample_entry parse_frame(struct parser *parser, struct span text)
{
    const char *colon = memchr(text.at, ':', text.end - text.at);
    struct sample_entry frame = {
        .name = name_of(parser, (struct span){text.at, colon ? colon : text.end})};
    uint64_t line = 0, discriminator = 0;
    if (colon) {
        text.at = colon + 1;
        bool negative = take_text(&text, "-");
        if (take_number(&text, &line) && take_text(&text, "."))
            take_number(&text, &discriminator);
        frame.place = sample_place(negative ? -line : line, discriminator);
    }
    return frame;
}

static struct sample_name *parse_context(struct parser *parser, struct span text)
{
    parser->frames.count = 0;
    while (text.at < text.end && parser->frames.count <= SAMPLE_MAX_DEPTH) {
        const char *separator = memmem(text.at, text.end - text.at, " @ ", 3);
        vec_push(&parser->frames,
                 parse_frame(parser, (struct span){text.at, separator ? separator : text.end}));
        text.at = separator ? separator + 3 : text.end;
    }
    return reader_context(parser->reader, parser->frames.at, parser->frames.count);
}

static bool parse_head(struct parser *parser, struct span text)
{
    uint64_t total, head;
    if (!take_last_number(&text, &head) || !take_last_number(&text, &total) || text.at == text.end)
        return fail("expected 'NAME:TOTAL:HEAD'");
    bool is_context = text.end - text.at >= 2 && *text.at == '[' && text.end[-1] == ']';
    if (parser->depth && is_context != parser->reader->traits.contexts)
        return fail("functions with and without calling contexts are mixed");
    parser->reader->traits.contexts = is_context;
    close_levels(parser, 0);
    struct sample_name *name = is_context
                                   ? parse_context(parser, (struct span){text.at + 1, text.end - 1})
                                   : name_of(parser, text);
    if (name)
        open_level(parser, name, total)->head = head;
    return name;
}

static bool parse_metadata(struct parser *parser, struct span text, size_t depth)
{
    struct sample_function *function = parser->levels.at[parser->depth - 1].function;
    struct sample_traits *traits = &parser->reader->traits;
    parser->metadata_depth = depth;
    if (take_text(&text, "!Flat") && text.at == text.end)
        return true;
    bool checksum = take_text(&text, "!CFGChecksum:");
    bool known = checksum || take_text(&text, "!Attributes:");
    uint64_t number;
    skip_spaces(&text);
    if (!known || !is_number(text, &number) || (!checksum && number > UINT32_MAX))
        return fail("expected '!CFGChecksum: N', '!Attributes: N' or '!Flat'");
    if (checksum) {
        function->checksum = number;
        traits->probes |= number && depth == 1;
    } else {
        function->attributes = number;
        traits->preinlined |= (number & SAMPLE_SHOULD_INLINE) != 0;
    }
    return true;
}

/* NAME:COUNT... */
static bool parse_targets(struct parser *parser, struct span text, uint64_t place,
                          entry_vec *targets)
{
    for (skip_spaces(&text); text.at < text.end; skip_spaces(&text)) {
        struct span name = {text.at, NULL};
        struct sample_entry target = {.place = place};
        do {
            name.end = memchr(text.at, ':', text.end - text.at);
            if (!name.end || name.end == name.at)
                return fail("expected 'NAME:COUNT'");
            text.at = name.end + 1;
        } while (!take_number(&text, &target.count) || (text.at < text.end && *text.at != ' '));
        target.name = name_of(parser, name);
        vec_push(targets, target);
    }
    return true;
}

static bool parse_place(struct parser *parser, struct span *text, uint64_t *place)
{
    uint64_t line, discriminator = 0;
    if (!take_number(text, &line))
        return false;
    bool dotted = take_text(text, ".");
    if ((dotted && !take_number(text, &discriminator)) || !take_text(text, ": "))
        return false;
    *place = reader_place(parser->reader, line, discriminator);
    return line <= (dotted ? UINT32_MAX : UINT16_MAX) && discriminator <= UINT32_MAX;
}

static bool parse_body(struct parser *parser, struct span text)
{
    struct level *level = &parser->levels.at[parser->depth - 1];
    struct sample_entry entry = {0};
    if (!parse_place(parser, &text, &entry.place))
        return fail("expected 'LINE[.DISCRIMINATOR]: ' with a line up to 65535");
    struct span rest = text;
    if (take_number(&rest, &entry.count) && (rest.at == rest.end || *rest.at == ' ')) {
        vec_push(&level->lines, entry);
        return rest.at == rest.end || parse_targets(parser, rest, entry.place, &level->calls);
    }
    if (take_text(&text, "vtables "))
        return parse_targets(parser, text, entry.place, &level->vtables);
    uint64_t total;
    if (!take_last_number(&text, &total) || text.at == text.end)
        return fail("expected 'COUNT [TARGET:COUNT]...' or 'INLINEE:TOTAL' after the line");
    if (!reader_check_depth(parser->depth))
        return false;
    entry.name = name_of(parser, text);
    entry.callee = open_level(parser, entry.name, total);
    vec_push(&parser->levels.at[parser->depth - 2].inlinees, entry);
    return true;
}

static bool parse_line(struct parser *parser, struct span text)
{
    while (text.end > text.at && (text.end[-1] == ' ' || text.end[-1] == '\t'))
        text.end--;
    const char *start = text.at;
    skip_spaces(&text);
    size_t depth = text.at - start;
    if (text.at == text.end || *text.at == '#')
        return true;
    if (!depth)
        return parse_head(parser, text);
    if (!parser->depth)
        return fail("expected 'NAME:TOTAL:HEAD'");
    close_levels(parser, depth);
    if (*text.at == '!')
        return parse_metadata(parser, text, depth);
    if (depth == parser->metadata_depth)
        return fail("expected nothing more of a function after its metadata");
    return parse_body(parser, text);
}

static bool blame_line(const struct parser *parser, size_t number, const char *line, size_t length)
{
    enum { SHOWN = 60 };
    size_t shown = 0;
    while (shown < length && shown < SHOWN && (unsigned char)line[shown] >= ' ')
        shown++;
    fail_context("line %zu, '%.*s%s'", number, (int)shown, line, shown < length ? "..." : "");
    return parser->levels.count ? false : fail_context("not a sample profile");
}

bool text_parse(struct sample_reader *reader, const uint8_t *bytes, size_t size)
{
    struct lines lines;
    if (!lines_open(&lines, bytes, size))
        return false;
    if (memchr(bytes, 0, size))
        return fail("not a sample profile: neither a known binary encoding nor text");
    struct parser parser = {.reader = reader};
    bool ok = true;
    const char *line;
    for (size_t length; ok && lines_next(&lines, &line, &length);)
        ok = parse_line(&parser, (struct span){line, line + length}) ||
             blame_line(&parser, lines.number, line, length);
    if (ok && !parser.depth)
        ok = fail("the file holds no sample profile");
    close_levels(&parser, 0);
    for (size_t i = 0; i < parser.levels.count; i++) {
        vec_free(&parser.levels.at[i].lines);
        vec_free(&parser.levels.at[i].calls);
        vec_free(&parser.levels.at[i].vtables);
        vec_free(&parser.levels.at[i].inlinees);
    }
    vec_free(&parser.levels);
    vec_free(&parser.frames);
    return ok;
}
