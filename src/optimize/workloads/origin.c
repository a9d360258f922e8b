#include "optimize/workloads/origin.h"

#include "base/io/elf.h"

#include <fcntl.h>
#include <stdlib.h>

/* The notes are "GCC: (Debian 12.2.0-14) 12.2.0" and "Debian clang version 22.1.8 (...)". clang's
 * programs have gcc's note too, from the start-up files. */
static const char *compiler_in(struct cursor notes)
{
    const char *found = NULL;
    while (notes.at && cursor_left(&notes)) {
        const char *note =
            text_copy((const char *)notes.at, strnlen((const char *)notes.at, cursor_left(&notes)));
        const char *clang = strstr(note, "clang version "), *gcc = strstr(note, ") ");
        if (clang)
            return text_format("clang-%ld", strtol(clang + strlen("clang version "), NULL, 10));
        if (gcc && text_starts(note, "GCC: "))
            found = text_format("gcc-%ld", strtol(gcc + strlen(") "), NULL, 10));
        cursor_take(&notes, strlen(note) + 1, 1);
    }
    return found;
}

const char *origin_compiler(const struct strings *files)
{
    const char *found = NULL;
    for (size_t i = 0; !found && i < files->count; i++) {
        struct elf_file file = elf_file_open(files->at[i], O_RDONLY);
        found = compiler_in(section_bytes(file.elf, ".comment"));
        elf_file_close(&file);
    }
    return found;
}
