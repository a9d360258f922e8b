/* Reading text profiles: directives such as ":ir", and then one item a line.
 *
 *     name, hash, n, n counters
 *     optional: $m, m bitmap bytes
 *     optional: number of kinds, each {kind, sites, each {k, k lines of value:count}}
 */
#include "base/io/lines.h"
#include "profile/format/load.h"
#include "profile/format/text.h"

#include <string.h>
#include <strings.h>

struct parser {
    struct lines lines;
    const char *line; /* the current one, trimmed; NULL at the end */
    size_t length;
    struct profile *profile;

    /* The record being read. Nothing is allocated for a count before its items have been seen. */
    VEC(uint64_t) counters;
    VEC(uint8_t) bitmap;
    VEC(struct site) sites[VALUE_KINDS];
    VEC(struct site) all_sites;
    VEC(struct value) values[VALUE_KINDS];
};

static void advance(struct parser *parser)
{
    while (lines_next(&parser->lines, &parser->line, &parser->length)) {
        if (parser->length && parser->line[0] == '#')
            continue;
        line_trim(&parser->line, &parser->length);
        if (parser->length && parser->line[0] != '#')
            return;
    }
    parser->line = NULL;
    parser->length = 0;
}

static bool expected(const struct parser *parser, const char *what)
{
    if (!parser->line)
        return fail("expected %s after line %zu, where the file ends", what, parser->lines.number);
    int shown = 0;
    while (shown < 60 && (size_t)shown < parser->length && (uint8_t)parser->line[shown] >= ' ')
        shown++;
    return fail("line %zu: expected %s, found '%.*s'", parser->lines.number, what, shown,
                parser->line);
}

static inline bool parse_digits(const char *text, size_t length, unsigned base, uint64_t *number)
{
    uint64_t value = 0;
    for (size_t i = 0; i < length; i++) {
        unsigned digit = (unsigned)text[i] - '0';
        if (digit > 9)
            digit = (text[i] | 32) >= 'a' ? (unsigned)(text[i] | 32) - 'a' + 10 : base;
        if (digit >= base || __builtin_mul_overflow(value, base, &value) ||
            __builtin_add_overflow(value, digit, &value))
            return false;
    }
    *number = value;
    return length > 0;
}

/* Decimal, or as "0x", "0b", "0o" or a leading zero says. */
static bool parse_any_base(const char *text, size_t length, uint64_t *number)
{
    if (length < 2 || text[0] != '0')
        return parse_digits(text, length, 10, number);
    char mark = (char)(text[1] | 32);
    size_t prefix = mark == 'x' || mark == 'b' || mark == 'o' ? 2 : 1;
    return parse_digits(text + prefix, length - prefix,
                        mark == 'x'   ? 16
                        : mark == 'b' ? 2
                                      : 8,
                        number);
}

static bool take_decimal(struct parser *parser, const char *what, uint64_t least, uint64_t most,
                         uint64_t *number)
{
    if (!parse_digits(parser->line, parser->length, 10, number) || *number < least ||
        *number > most)
        return expected(parser, what);
    advance(parser);
    return true;
}

static bool take_number(struct parser *parser, const char *what, uint64_t most, uint64_t *number)
{
    if (!parse_any_base(parser->line, parser->length, number) || *number > most)
        return expected(parser, what);
    advance(parser);
    return true;
}

/* Most lines of a file are counters: this takes those that follow the current line, while they are
 * nothing but digits that cannot overflow. */
static void take_plain_counters(struct parser *parser, size_t count)
{
    enum { SAFE_DIGITS = 19 };
    struct lines *lines = &parser->lines;
    while (parser->counters.count < count && lines->end - lines->next > SAFE_DIGITS + 1) {
        const char *at = lines->next;
        uint64_t value = 0;
        for (unsigned digit; at - lines->next < SAFE_DIGITS && (digit = (unsigned)*at - '0') <= 9;
             at++)
            value = 10 * value + digit;
        if (at == lines->next)
            return;
        at += at[0] == '\r' && at[1] == '\n';
        if (*at != lines->ending)
            return;
        vec_push(&parser->counters, value);
        lines->next = at + 1;
        lines->number++;
    }
}

static bool read_counters(struct parser *parser)
{
    uint64_t count, value;
    if (!take_decimal(parser, "the number of counters", 1, UINT32_MAX, &count))
        return false;
    for (parser->counters.count = 0; parser->counters.count < count; advance(parser)) {
        if (!parse_digits(parser->line, parser->length, 10, &value))
            return expected(parser, "a counter");
        vec_push(&parser->counters, value);
        take_plain_counters(parser, count);
    }
    return true;
}

static bool read_bitmap(struct parser *parser)
{
    parser->bitmap.count = 0;
    if (!parser->line || parser->line[0] != '$')
        return true;
    const char *text = parser->line + 1;
    size_t length = parser->length - 1;
    line_trim(&text, &length);
    uint64_t size, byte = 0;
    if (!parse_any_base(text, length, &size) || size > INT32_MAX)
        return true; /* the next function, whose name starts with "$" as Swift's do */
    for (advance(parser); size--; vec_push(&parser->bitmap, (uint8_t)byte))
        if (!take_number(parser, "a bitmap byte", UINT8_MAX, &byte))
            return false;
    return true;
}

static bool line_is(const char *line, size_t length, const char *text)
{
    return length == strlen(text) && strncasecmp(line, text, length) == 0;
}

static bool read_value(struct parser *parser, enum value_kind kind)
{
    struct profile *profile = parser->profile;
    const char *line = parser->line, *colon = line ? memrchr(line, ':', parser->length) : NULL;
    size_t length = colon ? (size_t)(colon - line) : 0;
    struct value value = {0};
    if (!length || !parse_digits(colon + 1, parser->length - length - 1, 10, &value.count) ||
        (kind == VALUE_MEMORY_SIZE && !parse_digits(line, length, 10, &value.value)))
        return expected(parser, "'value:count'");
    if (kind != VALUE_MEMORY_SIZE && !line_is(line, length, TEXT_UNKNOWN_SYMBOL))
        value.value =
            name_set_add(kind == VALUE_VTABLE ? &profile->vtable_names : &profile->target_names,
                         &profile->arena, line, length);
    vec_push(&parser->values[kind], value);
    advance(parser);
    return true;
}

static bool read_kind(struct parser *parser)
{
    uint64_t kind, sites, count;
    if (!take_decimal(parser, "a value kind from 0 to 2", 0, VALUE_KINDS - 1, &kind))
        return false;
    if (parser->sites[kind].count)
        return fail("line %zu: the function already has values of kind %d", parser->lines.number,
                    (int)kind);
    if (!take_decimal(parser, "the number of value sites", 0, UINT32_MAX, &sites))
        return false;
    while (sites--) {
        if (!take_decimal(parser, "the number of values", 0, INT32_MAX, &count))
            return false;
        vec_push(&parser->sites[kind], (struct site){.count = (uint32_t)count});
        while (count--)
            if (!read_value(parser, (enum value_kind)kind))
                return false;
    }
    return true;
}

static bool read_sites(struct parser *parser, struct record *record)
{
    uint64_t kinds;
    if (!parse_digits(parser->line, parser->length, 10, &kinds) || kinds > UINT32_MAX)
        return true;
    if (!take_decimal(parser, "from 1 to 3 value kinds", 1, VALUE_KINDS, &kinds))
        return false;
    while (kinds--)
        if (!read_kind(parser))
            return false;
    parser->all_sites.count = 0;
    for (size_t kind = 0; kind < VALUE_KINDS; kind++) {
        for (size_t i = 0, used = 0; i < parser->sites[kind].count; i++) {
            uint32_t count = parser->sites[kind].at[i].count;
            vec_push(&parser->all_sites,
                     (struct site){count ? parser->values[kind].at + used : NULL, count, 0});
            used += count;
        }
        record->site_counts[kind] = (uint32_t)parser->sites[kind].count;
        parser->sites[kind].count = parser->values[kind].count = 0;
    }
    record->sites = parser->all_sites.at;
    return true;
}

static bool read_record(struct parser *parser)
{
    if (parser->length > UINT32_MAX || memchr(parser->line, '\0', parser->length))
        return fail("line %zu: a name holds a NUL byte, or is too long", parser->lines.number);
    struct record record = {.name = parser->line, .name_length = (uint32_t)parser->length};
    advance(parser);
    if (!take_number(parser, "a function's hash", UINT64_MAX, &record.hash) ||
        !read_counters(parser) || !read_bitmap(parser) || !read_sites(parser, &record))
        return false;
    record.counters = parser->counters.at;
    record.counter_count = (uint32_t)parser->counters.count;
    record.bitmap = parser->bitmap.at;
    record.bitmap_size = (uint32_t)parser->bitmap.count;
    profile_append(parser->profile, &record);
    return true;
}

static bool read_trace(struct parser *parser)
{
    struct trace trace = {0};
    if (!take_number(parser, "a trace's weight", UINT64_MAX, &trace.weight))
        return false;
    if (!parser->line)
        return expected(parser, "a trace's functions");
    VEC(struct name) names = {0};
    for (size_t at = 0, length; at < parser->length; at += length + 1) {
        const char *start = parser->line + at, *comma = memchr(start, ',', parser->length - at);
        length = comma ? (size_t)(comma - start) : parser->length - at;
        struct name name = {start, length};
        line_trim(&name.text, &name.length);
        if (name.length)
            vec_push(&names, name);
    }
    trace.count = names.count;
    trace.name_hashes = xmalloc(names.count * sizeof(uint64_t));
    name_hash_many(names.at, names.count, trace.name_hashes);
    vec_free(&names);
    vec_push(&parser->profile->traces, trace);
    advance(parser);
    return true;
}

static bool read_traces(struct parser *parser)
{
    uint64_t count;
    if (!take_number(parser, "the number of traces", UINT32_MAX, &count) ||
        !take_number(parser, "the number of traces seen", UINT64_MAX,
                     &parser->profile->traces_seen))
        return false;
    while (count--)
        if (!read_trace(parser))
            return false;
    return true;
}

static bool read_directive(struct parser *parser)
{
    static const struct {
        const char *text;
        uint64_t set, clear;
    } directives[] = {
        {":ir", PROFILE_IR, 0},
        {":fe", 0, 0},
        {":csir", PROFILE_IR | PROFILE_CONTEXT_SENSITIVE, 0},
        {":entry_first", PROFILE_ENTRY_FIRST, 0},
        {":not_entry_first", 0, PROFILE_ENTRY_FIRST},
        {":instrument_loop_entries", PROFILE_LOOP_ENTRIES, 0},
        {":single_byte_coverage", PROFILE_BYTE_COVERAGE, 0},
        {":temporal_prof_traces", PROFILE_TEMPORAL, 0},
    };
    for (size_t i = 0; i < COUNT(directives); i++) {
        if (line_is(parser->line, parser->length, directives[i].text)) {
            parser->profile->flags =
                (parser->profile->flags | directives[i].set) & ~directives[i].clear;
            advance(parser);
            return directives[i].set != PROFILE_TEMPORAL || read_traces(parser);
        }
    }
    return expected(parser, "a directive such as ':ir'");
}

bool text_load(struct profile *profile, const struct input *input)
{
    struct parser parser = {.profile = profile};
    if (!lines_open(&parser.lines, input->bytes, input->size))
        return false;
    advance(&parser);
    bool ok = true;
    while (ok && parser.line && parser.line[0] == ':')
        ok = read_directive(&parser);
    for (size_t released = 0; ok && parser.line; ok = read_record(&parser))
        release_behind(input, parser.line, &released);
    uint64_t *hashes = hash_record_names(profile);
    for (size_t i = 0; i < profile->records.count; i++)
        profile->records.at[i].name_hash = hashes[i];
    free(hashes);
    vec_free(&parser.counters);
    vec_free(&parser.bitmap);
    vec_free(&parser.all_sites);
    for (size_t kind = 0; kind < VALUE_KINDS; kind++) {
        vec_free(&parser.sites[kind]);
        vec_free(&parser.values[kind]);
    }
    return ok;
}
