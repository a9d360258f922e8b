/* Attribution through DWARF. A function's entry and the inlined calls below it paint their scopes
 * onto its instructions; the line table then gives each instruction's place in its scope. */
#include "base/text.h"
#include "profile/sort.h"
#include "sample/infer/attribute.h"
#include "sample/infer/line_table.h"

#include <dwarf.h>

enum { CALL_DISCRIMINATOR = 0x2136 }; /* DW_AT_GNU_discriminator, which dwarf.h lacks */

/* The releases from which gcc looks counts up by discriminator, and packs a factor and a copy's
 * number into it. */
enum { GCC_WITH_DISCRIMINATORS = 13, GCC_WITH_COPY_NUMBERS = 16 };

/* A function, or one inlined call of a function. */
struct scope {
    struct scope_key {
        uint64_t parent, place;
        struct sample_name *name;
    } key;
    struct sample_function *function;
    int first_line;
};

/* One instruction's evidence for a place. */
struct mark {
    uint32_t scope, block;
    uint64_t place;
    uint32_t likeness; /* the same for copies of one instruction */
    bool scaled;       /* its count already stands for all the copies */
    uint64_t count;
};

struct walker {
    struct program *program;
    struct sample_profile *profile;
    struct attribution how;
    Dwarf_Addr bias;
    struct line_table lines; /* of the unit in hand */
    unsigned gcc;            /* the major version that compiled it, or 0 */

    /* Of one function. Scope 0 is none. */
    struct arena arena;
    VEC(struct scope *) scopes;
    struct map scope_numbers;
    VEC(struct mark) marks;
    VEC(struct keyed) order; /* of the marks */
};

/* clang packs a base, a duplication factor and a copy number. Each is a set bit for 0, or a clear
 * bit, five bits, and a flag for seven more. */
static uint32_t take_component(uint32_t *packed)
{
    uint32_t bits = *packed;
    bool wide = bits & 0x40;
    *packed >>= bits & 1 ? 1 : wide ? 14 : 7;
    return bits & 1 ? 0 : (bits >> 1 & 0x1f) | (wide ? bits >> 2 & 0xfe0 : 0);
}

struct discriminator {
    uint32_t base;   /* what the compiler looks a count up by */
    uint32_t factor; /* how many runs of the source one of the instruction stands for; 0 is 1 */
};

static struct discriminator decode(const struct walker *walker, uint32_t packed)
{
    if (walker->gcc >= GCC_WITH_COPY_NUMBERS)
        return (struct discriminator){packed & 0xff, packed >> 8 & 0x7f};
    if (walker->gcc >= GCC_WITH_DISCRIMINATORS)
        return (struct discriminator){packed & 0xffff, 0};
    if (walker->how.for_gcc)
        return (struct discriminator){0, 0};
    uint32_t base = take_component(&packed);
    return (struct discriminator){base, take_component(&packed)};
}

static uint64_t place_in(const struct scope *scope, int line, struct discriminator discriminator)
{
    return sample_place((line - (uint32_t)scope->first_line) & 0xffff, discriminator.base);
}

static uint32_t number_of(Dwarf_Die *entry, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number;
    return dwarf_formudata(dwarf_attr(entry, name, &attribute), &number) == 0 ? number : 0;
}

static const char *linkage_name(Dwarf_Die *entry)
{
    static const unsigned names[] = {DW_AT_linkage_name, DW_AT_MIPS_linkage_name, DW_AT_name};
    Dwarf_Attribute attribute;
    const char *name = NULL;
    for (size_t i = 0; !name && i < COUNT(names); i++)
        name = dwarf_formstring(dwarf_attr_integrate(entry, names[i], &attribute));
    return name;
}

/* 0 if the entry lacks what a profile needs. */
static uint32_t open_scope(struct walker *walker, Dwarf_Die *entry, const char *name,
                           uint32_t parent, uint64_t place)
{
    struct scope scope = {.key = {parent, place, NULL}};
    if (!name || dwarf_decl_line(entry, &scope.first_line) != 0)
        return 0;
    scope.key.name = source_name(walker->profile, name, strlen(name));
    union map_value *known = map_get(&walker->scope_numbers, &scope.key, sizeof scope.key);
    if (known)
        return known->number;
    scope.function = function_new(&walker->arena, scope.key.name);
    struct scope *kept = arena_copy(&walker->arena, &scope, sizeof scope);
    vec_push(&walker->scopes, kept);
    return map_put(&walker->scope_numbers, &kept->key, sizeof kept->key)->number =
               walker->scopes.count - 1;
}

/* The instructions of an entry's address ranges, in the routines that ran. */
struct span {
    struct walker *walker;
    Dwarf_Die *entry;
    ptrdiff_t offset;
    Dwarf_Addr base, start, end;
    struct routine *routine;
    size_t index;
};

static bool next_routine(struct span *span)
{
    const struct program *program = span->walker->program;
    for (;;) {
        if (span->start >= span->end) {
            span->offset =
                dwarf_ranges(span->entry, span->offset, &span->base, &span->start, &span->end);
            if (span->offset <= 0)
                return false;
            /* The linker moves what it discards to address 0. */
            span->end = span->start > 1 ? span->end + span->walker->bias : 0;
            span->start += span->walker->bias;
            continue;
        }
        size_t i = vec_first_from(&program->routines, span->start + 1);
        if (i == program->routines.count || program->routines.at[i].start >= span->end) {
            span->start = span->end;
            continue;
        }
        span->routine = &program->routines.at[i];
        span->index = vec_first_from(&span->routine->code, span->start);
        span->start = span->routine->end;
        if (span->routine->ran)
            return true;
    }
}

static struct instruction *next_instruction(struct span *span)
{
    while (!span->routine || span->index == span->routine->code.count ||
           span->routine->code.at[span->index].address >= span->end)
        if (!next_routine(span))
            return NULL;
    return &span->routine->code.at[span->index++];
}

static void paint(struct walker *walker, Dwarf_Die *entry, uint32_t scope)
{
    struct span span = {.walker = walker, .entry = entry};
    for (struct instruction *instruction; (instruction = next_instruction(&span));)
        instruction->scope = scope;
}

static void paint_inlinees(struct walker *walker, Dwarf_Die *parent, uint32_t scope, size_t depth)
{
    Dwarf_Die entry;
    if (depth >= SAMPLE_MAX_DEPTH || dwarf_child(parent, &entry) != 0)
        return;
    do {
        int tag = dwarf_tag(&entry);
        if (tag == DW_TAG_lexical_block)
            paint_inlinees(walker, &entry, scope, depth + 1);
        if (tag != DW_TAG_inlined_subroutine)
            continue;
        uint64_t place = place_in(walker->scopes.at[scope], number_of(&entry, DW_AT_call_line),
                                  decode(walker, number_of(&entry, CALL_DISCRIMINATOR)));
        uint32_t inner = open_scope(walker, &entry, linkage_name(&entry), scope, place);
        paint(walker, &entry, inner);
        if (inner)
            paint_inlinees(walker, &entry, inner, depth + 1);
    } while (dwarf_siblingof(&entry, &entry) == 0);
}

static void mark_instruction(struct walker *walker, const struct routine *routine,
                             const struct instruction *instruction)
{
    const struct line_table *row = &walker->lines;
    line_table_seek(&walker->lines, instruction->address - walker->bias);
    const struct scope *scope = walker->scopes.at[instruction->scope];
    struct sample_function *function = scope->function;
    function->total = count_add(function->total, instruction->count * instruction->size);
    if (!row->line)
        return;
    struct discriminator discriminator = decode(walker, row->discriminator);
    uint64_t place = place_in(scope, row->line, discriminator);
    uint32_t factor = discriminator.factor;
    const struct mark *last =
        walker->marks.count ? &walker->marks.at[walker->marks.count - 1] : NULL;
    /* Most code never ran, and one mark is enough to say so. */
    if (instruction->count || !last || last->scope != instruction->scope || last->place != place)
        vec_push(&walker->marks,
                 (struct mark){instruction->scope, instruction->block, place,
                               (uint32_t)row->column << 16 | instruction->mnemonic, factor > 1,
                               instruction->count * (factor ? factor : 1)});
    if (instruction->operation >= OP_CALL)
        attribute_calls(walker->profile, &walker->arena, function, place, routine,
                        instruction->address);
}

/* A place ran as often as the most frequent of its instructions. */
static uint64_t place_count(const struct walker *walker, struct keyed *marks, size_t count)
{
    for (size_t i = 0; walker->how.sum_copies && i < count; i++) {
        const struct mark *mark = marks[i].item.pointer;
        marks[i].key = table_pair(mark->likeness, mark->block);
    }
    if (walker->how.sum_copies)
        sort_keyed(marks, count);
    uint64_t copies = 0, most = 0;
    for (size_t i = 0; i < count; i++) {
        const struct mark *mark = marks[i].item.pointer,
                          *before = i ? marks[i - 1].item.pointer : NULL;
        if (!before || !walker->how.sum_copies || before->likeness != mark->likeness ||
            mark->scaled || before->scaled)
            copies = mark->count;
        else if (before->block != mark->block)
            copies = count_add(copies, mark->count);
        most = copies > most ? copies : most;
    }
    return most;
}

static void add_lines(struct walker *walker)
{
    size_t count = walker->marks.count;
    vec_reserve(&walker->order, count);
    struct keyed *order = walker->order.at;
    /* place_in() leaves 16 bits of a line and 16 of a discriminator. */
    for (size_t i = 0; i < count; i++) {
        const struct mark *mark = &walker->marks.at[i];
        uint32_t place = place_line(mark->place) << 16 | place_discriminator(mark->place);
        order[i] = (struct keyed){table_pair(mark->scope, place), {.pointer = mark}};
    }
    sort_keyed(order, count);
    for (size_t first = 0, end = 1; first < count; first = end++) {
        while (end < count && order[end].key == order[first].key)
            end++;
        const struct mark *mark = order[first].item.pointer;
        list_append(
            &walker->arena, &walker->scopes.at[mark->scope]->function->lines,
            (struct sample_entry){.place = mark->place,
                                  .count = place_count(walker, order + first, end - first)});
    }
}

/* Inner scopes come after their parents. */
static void close_scopes(struct walker *walker)
{
    for (size_t i = walker->scopes.count; i-- > 1;) {
        const struct scope *scope = walker->scopes.at[i];
        struct sample_function *function = scope->function;
        if (!function->lines.count && !function->inlinees.count)
            continue;
        function_settle(&walker->arena, function);
        if (!scope->key.parent) {
            function_add(&walker->profile->arena, sample_function(walker->profile, function->name),
                         function, 1);
            continue;
        }
        struct sample_function *parent = walker->scopes.at[scope->key.parent]->function;
        parent->total = count_add(parent->total, function->total);
        list_append(&walker->arena, &parent->inlinees,
                    (struct sample_entry){scope->key.place, function->name, .callee = function});
    }
}

static void attribute_function(struct walker *walker, Dwarf_Die *entry)
{
    struct span span = {.walker = walker, .entry = entry};
    const struct instruction *first = next_instruction(&span);
    /* The linker may have folded identical functions into one. */
    if (!first || first->scope)
        return;
    walker->scopes.count = walker->marks.count = 0;
    vec_push(&walker->scopes, NULL);
    uint32_t scope = open_scope(
        walker, entry, walker->how.for_gcc ? span.routine->symbol : linkage_name(entry), 0, 0);
    if (scope) {
        paint(walker, entry, scope);
        paint_inlinees(walker, entry, scope, 1);
        struct sample_function *function = walker->scopes.at[scope]->function;
        span = (struct span){.walker = walker, .entry = entry};
        for (const struct instruction *instruction; (instruction = next_instruction(&span));) {
            if (instruction == span.routine->code.at && !routine_is_cold_part(span.routine))
                function->head = count_add(function->head, span.routine->entries);
            if (instruction->scope && instruction->scope < walker->scopes.count)
                mark_instruction(walker, span.routine, instruction);
        }
        add_lines(walker);
        close_scopes(walker);
    }
    map_free(&walker->scope_numbers);
    arena_free(&walker->arena);
}

static void find_functions(struct walker *walker, Dwarf_Die *parent, size_t depth)
{
    Dwarf_Die entry;
    if (depth >= SAMPLE_MAX_DEPTH || dwarf_child(parent, &entry) != 0)
        return;
    do {
        int tag = dwarf_tag(&entry);
        if (tag == DW_TAG_subprogram)
            attribute_function(walker, &entry);
        /* gcc puts the functions of lambdas and local classes inside their parents. */
        if (tag == DW_TAG_subprogram || tag == DW_TAG_namespace || tag == DW_TAG_lexical_block ||
            tag == DW_TAG_structure_type || tag == DW_TAG_class_type || tag == DW_TAG_union_type)
            find_functions(walker, &entry, depth + 1);
    } while (dwarf_siblingof(&entry, &entry) == 0);
}

/* gcc signs a unit "GNU C17 13.2.0 ...". */
static unsigned gcc_of(Dwarf_Die *unit)
{
    Dwarf_Attribute attribute;
    const char *producer = dwarf_formstring(dwarf_attr(unit, DW_AT_producer, &attribute));
    const char *language = producer ? text_after(producer, "GNU ") : NULL;
    const char *version = language ? strchr(language, ' ') : NULL;
    return version ? (unsigned)strtoul(version, NULL, 10) : 0;
}

bool attribute_to_lines(struct program *program, struct attribution how,
                        struct sample_profile *profile)
{
    struct walker walker = {.program = program, .profile = profile, .how = how};
    Dwarf *dwarf = dwfl_module_getdwarf(program->module, &walker.bias);
    if (!dwarf)
        return fail("'%s' has no line tables", program->path);
    Dwarf_Die top, split;
    uint8_t type;
    for (Dwarf_CU *unit = NULL;
         dwarf_get_units(dwarf, unit, &unit, NULL, &type, &top, &split) == 0;) {
        if (!next_routine(&(struct span){.walker = &walker, .entry = &top}))
            continue;
        line_table_open(&walker.lines, &top);
        Dwarf_Die *entries = type == DW_UT_skeleton && split.addr ? &split : &top;
        walker.gcc = gcc_of(entries);
        if (walker.gcc > profile->traits.gcc)
            profile->traits.gcc = walker.gcc;
        find_functions(&walker, entries, 0);
    }
    vec_free(&walker.scopes);
    vec_free(&walker.marks);
    vec_free(&walker.order);
    return true;
}
