/* Finding the sections of an ELF file. */
#pragma once

#include "base/bytes.h"

#include <gelf.h>

/* The first section of this name, with its header, or NULL. `elf` may be NULL. */
Elf_Scn *section_find(Elf *elf, const char *name, GElf_Shdr *header);
/* Its bytes as the file has them. `at` is NULL if there are none. */
struct cursor section_bytes(Elf *elf, const char *name);
