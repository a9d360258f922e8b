#include "toolchain/files/object.h"

#include <stddef.h>
#include <string.h>

static bool holds(const struct object *object, uint64_t offset, uint64_t size)
{
    return offset <= object->size && size <= object->size - offset;
}

static Elf64_Shdr raw_section(const struct object *object, size_t index)
{
    Elf64_Shdr section;
    memcpy(&section, object->bytes + object->header.e_shoff + index * sizeof section,
           sizeof section);
    return section;
}

bool object_open(struct object *object, const void *bytes, size_t size)
{
    *object = (struct object){.bytes = bytes, .size = size};
    Elf64_Ehdr *header = &object->header;
    if (size < sizeof *header || memcmp(bytes, ELFMAG "\2\1", SELFMAG + 2) != 0)
        return false;
    memcpy(header, bytes, sizeof *header);
    if (!header->e_shoff || !holds(object, header->e_shoff, sizeof(Elf64_Shdr)))
        return false;
    /* The first section's header holds the numbers that are too large for the file's. */
    Elf64_Shdr first = raw_section(object, 0);
    uint64_t count = header->e_shnum ? header->e_shnum : first.sh_size;
    if (count > (size - header->e_shoff) / sizeof first)
        return false;
    object->sections = count;
    object->section_names = object_section(
        object, header->e_shstrndx == SHN_XINDEX ? first.sh_link : header->e_shstrndx);
    return true;
}

Elf64_Shdr object_section(const struct object *object, size_t index)
{
    if (index == 0 || index >= object->sections)
        return (Elf64_Shdr){0};
    Elf64_Shdr section = raw_section(object, index);
    if (section.sh_type == SHT_NOBITS || !holds(object, section.sh_offset, section.sh_size))
        section.sh_offset = section.sh_size = 0;
    return section;
}

static const char *text_at(const struct object *object, const Elf64_Shdr *table, size_t offset)
{
    const char *texts = (const char *)object->bytes + table->sh_offset;
    return offset < table->sh_size && !texts[table->sh_size - 1] ? texts + offset : "";
}

const char *object_section_name(const struct object *object, size_t index)
{
    return text_at(object, &object->section_names, object_section(object, index).sh_name);
}

size_t object_find_section(const struct object *object, const char *const *patterns)
{
    for (size_t i = 1; i < object->sections; i++)
        if (text_matches(object_section_name(object, i), patterns))
            return i;
    return 0;
}

static object_symbols symbols_of(const struct object *object, bool local)
{
    object_symbols symbols = {0};
    for (size_t i = 1; i < object->sections; i++) {
        Elf64_Shdr table = object_section(object, i);
        if (table.sh_type != SHT_SYMTAB && table.sh_type != SHT_DYNSYM)
            continue;
        Elf64_Shdr names = object_section(object, table.sh_link);
        size_t count = table.sh_size / sizeof(Elf64_Sym);
        size_t locals = table.sh_info < count ? table.sh_info : count;
        for (size_t k = local ? 0 : locals; k < (local ? locals : count); k++) {
            struct object_symbol symbol = {.index = k,
                                           .offset = table.sh_offset + k * sizeof(Elf64_Sym)};
            memcpy(&symbol.entry, object->bytes + symbol.offset, sizeof symbol.entry);
            symbol.name = text_at(object, &names, symbol.entry.st_name);
            vec_push(&symbols, symbol);
        }
    }
    return symbols;
}

object_symbols object_globals(const struct object *object)
{
    return symbols_of(object, false);
}

object_symbols object_locals(const struct object *object)
{
    return symbols_of(object, true);
}

object_relocations object_relocations_in(const struct object *object, size_t section)
{
    object_relocations relocations = {0};
    for (size_t i = 1; i < object->sections; i++) {
        Elf64_Shdr table = object_section(object, i);
        if (table.sh_type != SHT_RELA || (section && table.sh_info != section))
            continue;
        Elf64_Rela entry;
        for (size_t k = 0; k < table.sh_size / sizeof entry; k++) {
            memcpy(&entry, object->bytes + table.sh_offset + k * sizeof entry, sizeof entry);
            vec_push(&relocations, entry);
        }
    }
    return relocations;
}

bool object_refers_to(const struct object *object, const struct object_symbol *symbol)
{
    object_relocations relocations = object_relocations_in(object, 0);
    bool found = false;
    for (size_t i = 0; !found && i < relocations.count; i++)
        found = ELF64_R_SYM(relocations.at[i].r_info) == symbol->index;
    vec_free(&relocations);
    return found;
}

struct strings object_dynamic_texts(const struct object *object, int64_t tag)
{
    Elf64_Shdr table = object_section(object, object_find_section(object, LIST(".dynamic")));
    Elf64_Shdr names = object_section(object, table.sh_link);
    struct strings texts = {0};
    Elf64_Dyn entry;
    for (size_t i = 0; i < table.sh_size / sizeof entry; i++) {
        memcpy(&entry, object->bytes + table.sh_offset + i * sizeof entry, sizeof entry);
        if (entry.d_tag == tag)
            strings_add(&texts, text_at(object, &names, entry.d_un.d_val));
    }
    return texts;
}

/* The section's header stays as an inactive one, so no index changes. */
void object_copy_without(const struct object *object, size_t index, struct buffer *copy)
{
    enum { ALIGNMENT = 64 }; /* What follows the section keeps its own. */
    Elf64_Shdr gone = object_section(object, index);
    size_t start = copy->size, end = gone.sh_offset + gone.sh_size;
    size_t padding = gone.sh_size % ALIGNMENT, saved = gone.sh_size - padding;
    buffer_add(copy, object->bytes, gone.sh_offset);
    memset(buffer_extend(copy, padding), 0, padding);
    buffer_add(copy, object->bytes + end, object->size - end);

    Elf64_Ehdr header = object->header;
    header.e_shoff -= header.e_shoff >= end ? saved : 0;
    memcpy(copy->bytes + start, &header, sizeof header);
    for (size_t i = 1; i < object->sections; i++) {
        Elf64_Shdr section = i == index ? (Elf64_Shdr){0} : raw_section(object, i);
        section.sh_offset -= section.sh_offset >= end ? saved : 0;
        memcpy(copy->bytes + start + header.e_shoff + i * sizeof section, &section, sizeof section);
    }
}

bool is_relocatable(const void *bytes, size_t size)
{
    return size >= sizeof(Elf32_Ehdr) && memcmp(bytes, ELFMAG, SELFMAG) == 0 &&
           ((const uint8_t *)bytes)[offsetof(Elf32_Ehdr, e_type)] == ET_REL;
}

bool is_bitcode(const void *bytes, size_t size)
{
    return size >= 4 && memcmp(bytes, "BC\xc0\xde", 4) == 0;
}
