/* Programs, libraries and objects, through libelf. */
#pragma once

#include "base/bytes.h"

#include <gelf.h>

struct elf_file {
    int fd;
    Elf *elf;
};

/* `access` is O_RDONLY or O_RDWR. A file that is missing or is not ELF opens as one that has no
 * sections and no segments. */
struct elf_file elf_file_open(const char *path, int access);
void elf_file_close(struct elf_file *file);

/* The first section of this name, with its header, or NULL. `elf` may be NULL. */
Elf_Scn *section_find(Elf *elf, const char *name, GElf_Shdr *header);
/* Its bytes as the file has them. `at` is NULL if there are none. */
struct cursor section_bytes(Elf *elf, const char *name);

/* What `size` calls text: all that is loaded and not writable. */
struct elf_text {
    uint64_t bytes;
    uint64_t digest; /* of its content, apart from notes such as the build ID */
};

void elf_text_add(struct elf_text *text, const char *path);
