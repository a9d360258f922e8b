#include "toolchain/launch/resolvers.h"

#include "base/map.h"

#include <string.h>

/* A section of one of the link's objects. */
struct place {
    size_t object, section;
    bool chooses; /* the functions whose addresses it takes run only later */
};

/* Several objects may define one name, as they do an inline function's. */
struct definition {
    struct place place;
    bool is_exported;
    const struct definition *next;
};

struct search {
    const struct link_inputs *inputs;
    struct map definitions;
    bool **seen; /* by object and section */
    VEC(struct place) pending;
    struct resolvers found;
};

static const struct object *elf_of(const struct search *search, size_t object)
{
    return &search->inputs->objects.at[object].elf;
}

static void reach(struct search *search, struct place place)
{
    size_t sections = elf_of(search, place.object)->sections;
    if (place.section == SHN_UNDEF || place.section >= sections)
        return;
    bool **seen = &search->seen[place.object];
    *seen = *seen ? *seen : forever_alloc(sections * sizeof **seen);
    if (!(*seen)[place.section])
        vec_push(&search->pending, place);
    (*seen)[place.section] = true;
}

static void reach_resolvers(struct search *search, size_t object, object_symbols symbols)
{
    for (size_t i = 0; i < symbols.count; i++)
        if (ELF64_ST_TYPE(symbols.at[i].entry.st_info) == STT_GNU_IFUNC)
            reach(search, (struct place){object, symbols.at[i].entry.st_shndx, true});
    vec_free(&symbols);
}

static void add_definitions(struct search *search, size_t object)
{
    object_symbols symbols = object_globals(elf_of(search, object));
    for (size_t i = 0; i < symbols.count; i++) {
        const struct object_symbol *symbol = &symbols.at[i];
        if (symbol->entry.st_shndx == SHN_UNDEF)
            continue;
        union map_value *first = map_put(&search->definitions, symbol->name, strlen(symbol->name));
        struct definition *definition = forever_alloc(sizeof *definition);
        *definition = (struct definition){
            {object, symbol->entry.st_shndx, false},
            ELF64_ST_VISIBILITY(symbol->entry.st_other) == STV_DEFAULT,
            first->pointer,
        };
        first->pointer = definition;
    }
    vec_free(&symbols);
}

static bool is_code(const struct search *search, struct place place)
{
    return object_section(elf_of(search, place.object), place.section).sh_flags & SHF_EXECINSTR;
}

static bool is_call(const struct object *object, const Elf64_Rela *use)
{
    size_t type = ELF64_R_TYPE(use->r_info);
    return object->header.e_machine == EM_X86_64
               ? type == R_X86_64_PLT32
               : type == R_AARCH64_CALL26 || type == R_AARCH64_JUMP26;
}

/* An absolute address, or `lea` or `mov` from an address that is relative to the instruction. */
static bool loads_address(const struct object *object, size_t section, const Elf64_Rela *use)
{
    enum { LEA = 0x8d, MOV = 0x8b, ADDRESSING = 0xc7, RELATIVE = 0x05 };
    Elf64_Shdr code = object_section(object, section);
    if (object->header.e_machine != EM_X86_64 || use->r_offset < 2 || use->r_offset > code.sh_size)
        return false;
    size_t type = ELF64_R_TYPE(use->r_info);
    if (type == R_X86_64_32 || type == R_X86_64_32S)
        return true;
    const uint8_t *opcode = object->bytes + code.sh_offset + use->r_offset - 2;
    return (opcode[0] == LEA || opcode[0] == MOV) && (opcode[1] & ADDRESSING) == RELATIVE;
}

static void follow_use(struct search *search, struct place from, const Elf64_Rela *use,
                       const struct object_symbol *symbol)
{
    const struct object *object = elf_of(search, from.object);
    struct definition local = {.place = {from.object, symbol->entry.st_shndx, false}};
    union map_value *global = map_get(&search->definitions, symbol->name, strlen(symbol->name));
    const struct definition *definition = global ? global->pointer : NULL;
    if (ELF64_ST_BIND(symbol->entry.st_info) == STB_LOCAL)
        definition = &local;
    /* Each module has its own copy of the first, and the second is for a run that has failed. */
    if (!definition && !text_matches(symbol->name, LIST("__cpu_*", "__stack_chk_fail")))
        search->found.calls_outside |= is_call(object, use);
    bool is_choice = from.chooses && loads_address(object, from.section, use);
    for (; definition; definition = definition->next) {
        search->found.calls_exported |= definition->is_exported && is_call(object, use);
        if (!is_choice || !is_code(search, definition->place))
            reach(search, definition->place);
    }
}

static void follow(struct search *search, struct place place)
{
    const struct object *object = elf_of(search, place.object);
    object_relocations uses = object_relocations_in(object, place.section);
    if (!uses.count)
        return;
    /* Code that calls nothing can only hand an address back, as a resolver does. */
    bool calls = false;
    for (size_t i = 0; i < uses.count; i++)
        calls |= is_call(object, &uses.at[i]);
    place.chooses |= !calls && is_code(search, place);
    object_symbols locals = object_locals(object), globals = object_globals(object);
    for (size_t i = 0; i < uses.count; i++) {
        size_t index = ELF64_R_SYM(uses.at[i].r_info);
        if (index < locals.count)
            follow_use(search, place, &uses.at[i], &locals.at[index]);
        else if (index - locals.count < globals.count)
            follow_use(search, place, &uses.at[i], &globals.at[index - locals.count]);
    }
    vec_free(&uses);
    vec_free(&locals);
    vec_free(&globals);
}

struct resolvers resolvers_follow(const struct link_inputs *inputs)
{
    size_t count = inputs->objects.count;
    struct search search = {inputs, .seen = xcalloc(count + 1, sizeof *search.seen)};
    bool *has_resolver = xcalloc(count + 1, sizeof *has_resolver);
    for (size_t i = 0; i < count; i++) {
        reach_resolvers(&search, i, object_locals(elf_of(&search, i)));
        reach_resolvers(&search, i, object_globals(elf_of(&search, i)));
        has_resolver[i] = search.seen[i];
    }
    search.found.any = search.pending.count;
    search.found.helpers = forever_alloc((count + 1) * sizeof *search.found.helpers);
    for (size_t i = 0; search.found.any && i < count; i++)
        add_definitions(&search, i);
    while (search.pending.count) {
        struct place place = search.pending.at[--search.pending.count];
        search.found.helpers[place.object] |=
            !has_resolver[place.object] && is_code(&search, place);
        follow(&search, place);
    }
    free(has_resolver);
    free(search.seen);
    vec_free(&search.pending);
    map_free(&search.definitions);
    return search.found;
}
