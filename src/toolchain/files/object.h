/* Reading 64-bit ELF files that are in memory. The launcher starts once for each
 * compile, so it does without libelf. Whatever lies outside a damaged file reads as empty. */
#pragma once

#include "base/buffer.h"
#include "base/memory.h"
#include "base/text.h"

#include <elf.h>

struct object {
    const uint8_t *bytes; /* borrowed, and need not be aligned */
    size_t size;
    Elf64_Ehdr header;
    size_t sections;
    Elf64_Shdr section_names;
};

/* On false it is no such file, and has no sections. */
bool object_open(struct object *object, const void *bytes, size_t size);
Elf64_Shdr object_section(const struct object *object, size_t index);
const char *object_section_name(const struct object *object, size_t index);
/* The index of the first section whose name matches one of the shell patterns, or 0. */
size_t object_find_section(const struct object *object, const char *const *patterns);

struct object_symbol {
    const char *name;
    Elf64_Sym entry;
    size_t index, offset; /* in its table, and in the file */
};

typedef VEC(struct object_symbol) object_symbols;

/* The symbols that are not local, of both tables. The caller frees the list. */
object_symbols object_globals(const struct object *object);
/* Those that are. */
object_symbols object_locals(const struct object *object);

typedef VEC(Elf64_Rela) object_relocations;

/* Those of one section, or with 0 of all. The caller frees the list. */
object_relocations object_relocations_in(const struct object *object, size_t section);
/* Whether any relocation is against this symbol. */
bool object_refers_to(const struct object *object, const struct object_symbol *symbol);

/* The texts of a linked file's dynamic entries with this tag, such as DT_NEEDED. */
struct strings object_dynamic_texts(const struct object *object, int64_t tag);

/* Appends a copy of the object without a section that nothing refers to. */
void object_copy_without(const struct object *object, size_t index, struct buffer *copy);

/* An object for linking, of any class. */
bool is_relocatable(const void *bytes, size_t size);
bool is_bitcode(const void *bytes, size_t size);
