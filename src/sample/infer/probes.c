/* clang's pseudo-probes. The copies of a probe that optimisation made all count.
 *
 *     .pseudo_probe_desc    {64-bit MD5 of the name, 64-bit checksum, length, name}...
 *     .pseudo_probe         function...
 *     function              64-bit MD5, probes, inlinees, probes x probe,
 *                           inlinees x {index of the call's probe, function}
 *     probe                 index, a byte of type and flags, address, perhaps a discriminator
 *
 * An address is 64 bits, or a signed distance from the last. The first of a function is from its
 * symbol; a sentinel probe names that symbol by MD5 where it is not the function's own name.
 */
#include "base/table.h"
#include "profile/names.h"
#include "sample/infer/attribute.h"

enum { PROBE_TYPE = 0xf, PROBE_SENTINEL = 0x20, PROBE_DISCRIMINATOR = 0x40, PROBE_RELATIVE = 0x80 };
enum { ENTRY_PROBE = 1 };

/* No distance from here reaches code. */
#define NOWHERE (UINT64_C(1) << 62)

struct description {
    const char *name;
    size_t length;
    uint64_t checksum;
};

struct parser {
    struct program *program;
    struct sample_profile *profile;
    struct cursor cursor;
    struct arena arena;
    struct table descriptions; /* by MD5 */
    struct tally same_names;   /* {MD5, n} to the nth symbol of that name, plus 1 */
    uint64_t address;
};

bool program_has_probes(const struct program *program)
{
    return program_section(program, ".pseudo_probe").at;
}

bool program_checksums(const struct program *program,
                       void (*visit)(void *context, const char *name, size_t length,
                                     uint64_t checksum),
                       void *context)
{
    struct cursor cursor = program_section(program, ".pseudo_probe_desc");
    while (cursor.at && cursor_left(&cursor)) {
        cursor_u64(&cursor);
        uint64_t checksum = cursor_u64(&cursor), length = cursor_uleb(&cursor);
        const char *name = (const char *)cursor_take(&cursor, length, 1);
        if (cursor.overrun)
            return fail("the section .pseudo_probe_desc of '%s' is damaged", program->path);
        visit(context, name, length, checksum);
    }
    return true;
}

static void add_description(void *context, const char *name, size_t length, uint64_t checksum)
{
    struct parser *parser = context;
    union table_value *known = table_put(&parser->descriptions, name_hash(name, length));
    if (!known->pointer)
        known->pointer = arena_copy(&parser->arena, &(struct description){name, length, checksum},
                                    sizeof(struct description));
}

static int64_t read_signed(struct cursor *cursor)
{
    const uint8_t *start = cursor->at;
    uint64_t number = cursor_uleb(cursor);
    unsigned bits = 7 * (cursor->at - start);
    return !cursor->overrun && bits < 64 && number >> (bits - 1) ? number | UINT64_MAX << bits
                                                                 : number;
}

/* Static functions of different files may share a symbol. Their probes come in the order of their
 * code, so each use of the name takes the next. */
static uint64_t take_symbol(struct parser *parser, uint64_t hash)
{
    uint64_t turn = tally_get(&parser->same_names, hash, UINT64_MAX);
    uint64_t position = tally_get(&parser->same_names, hash, turn);
    tally_add(&parser->same_names, hash, UINT64_MAX, 1);
    return position ? parser->program->symbols.at[position - 1].start : NOWHERE;
}

static void index_symbols(struct parser *parser)
{
    for (size_t i = 0; i < parser->program->symbols.count; i++) {
        const char *symbol = parser->program->symbols.at[i].name;
        uint64_t hash = name_hash(symbol, strlen(symbol)), turn = 0;
        while (tally_get(&parser->same_names, hash, turn))
            turn++;
        tally_add(&parser->same_names, hash, turn, i + 1);
    }
}

/* Returns whether the probe lies in a routine that ran. */
static bool read_probe(struct parser *parser, struct sample_function *function)
{
    uint64_t index = cursor_uleb(&parser->cursor);
    const uint8_t *byte = cursor_take(&parser->cursor, 1, 1);
    uint8_t flags = byte ? *byte : 0;
    if (flags & PROBE_RELATIVE)
        parser->address += read_signed(&parser->cursor);
    else if (flags & PROBE_SENTINEL)
        parser->address = take_symbol(parser, cursor_u64(&parser->cursor));
    else
        parser->address = cursor_u64(&parser->cursor);
    if (flags & PROBE_DISCRIMINATOR)
        cursor_uleb(&parser->cursor);
    const struct routine *routine = program_routine(parser->program, parser->address);
    const struct instruction *instruction =
        routine && routine->ran ? routine_instruction(routine, parser->address) : NULL;
    if (!instruction || flags & PROBE_SENTINEL || index > UINT16_MAX)
        return false;
    uint64_t place = sample_place(index, 0);
    list_append(&parser->arena, &function->lines,
                (struct sample_entry){.place = place, .count = instruction->count});
    function->total = count_add(function->total, instruction->count);
    if (index == ENTRY_PROBE)
        function->head = count_add(function->head, instruction->count);
    if (flags & PROBE_TYPE)
        attribute_calls(parser->profile, &parser->arena, function, place, routine, parser->address);
    return true;
}

static bool starts_with_sentinel(struct cursor cursor, uint64_t probes)
{
    cursor_uleb(&cursor);
    return probes && cursor_left(&cursor) && *cursor.at & PROBE_SENTINEL;
}

/* NULL if none of its code ran. */
static struct sample_function *read_function(struct parser *parser, size_t depth)
{
    struct cursor *cursor = &parser->cursor;
    uint64_t hash = cursor_u64(cursor), probes = cursor_uleb(cursor),
             inlinees = cursor_uleb(cursor);
    cursor->overrun |= depth > SAMPLE_MAX_DEPTH;
    if (!depth && !starts_with_sentinel(*cursor, probes))
        parser->address = take_symbol(parser, hash);
    struct sample_function function = {0};
    bool ran = false;
    for (; probes && !cursor->overrun; probes--)
        ran |= read_probe(parser, &function);
    for (; inlinees && !cursor->overrun; inlinees--) {
        uint64_t place = sample_place(cursor_uleb(cursor), 0);
        struct sample_function *callee = read_function(parser, depth + 1);
        if (!callee)
            continue;
        ran = true;
        callee->head = 0;
        function.total = count_add(function.total, callee->total);
        list_append(&parser->arena, &function.inlinees,
                    (struct sample_entry){place, callee->name, .callee = callee});
    }
    const struct description *description = table_get(&parser->descriptions, hash).pointer;
    if (!ran || !description)
        return NULL;
    function.name = source_name(parser->profile, description->name, description->length);
    function.checksum = description->checksum;
    function_settle(&parser->arena, &function);
    return arena_copy(&parser->arena, &function, sizeof function);
}

bool attribute_to_probes(struct program *program, struct sample_profile *profile)
{
    struct parser parser = {program, profile, .cursor = program_section(program, ".pseudo_probe")};
    bool ok = program_checksums(program, add_description, &parser);
    index_symbols(&parser);
    while (ok && cursor_left(&parser.cursor) && !parser.cursor.overrun) {
        struct sample_function *function = read_function(&parser, 0);
        if (function)
            function_add(&profile->arena, sample_function(profile, function->name), function, 1);
    }
    arena_free(&parser.arena);
    table_free(&parser.descriptions);
    tally_free(&parser.same_names);
    return ok && (!parser.cursor.overrun ||
                  fail("the section .pseudo_probe of '%s' is damaged", program->path));
}
