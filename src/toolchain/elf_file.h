/* A program, library or object, open for libelf. */
#pragma once

#include <gelf.h>
#include <stdint.h>

struct elf_file {
    int fd;
    Elf *elf;
};

/* `access` is O_RDONLY or O_RDWR. A file that is missing or is not ELF opens as one that has no
 * sections and no segments. */
struct elf_file elf_file_open(const char *path, int access);
void elf_file_close(struct elf_file *file);

/* What `size` calls text: all that is loaded and not writable. */
struct elf_text {
    uint64_t bytes;
    uint64_t digest; /* of its content, apart from notes such as the build ID */
};

void elf_text_add(struct elf_text *text, const char *path);
