#include "engine/in_place/instrumented.h"

#include "base/io/elf.h"

#include <fcntl.h>
#include <string.h>

bool file_is_instrumented(const char *path)
{
    static const char GCC_SYMBOL[] = "\0__gcov0.";
    struct elf_file file = elf_file_open(path, O_RDONLY);
    GElf_Shdr header;
    struct cursor names = section_bytes(file.elf, ".strtab");
    bool found = section_find(file.elf, "__llvm_prf_cnts", &header) ||
                 section_find(file.elf, ".bolt.instr.counters", &header) ||
                 (names.at && memmem(names.at, (size_t)(names.end - names.at), GCC_SYMBOL,
                                     sizeof GCC_SYMBOL - 1));
    elf_file_close(&file);
    return found;
}

static bool asks_for_counters(const struct strings *argv)
{
    for (size_t i = 0; i < argv->count; i++)
        if (text_matches(argv->at[i],
                         LIST("-f*profile-*generate*", "-fprofile-arcs", "*-coverage", "-lgcov")))
            return true;
    return false;
}

bool links_are_plain(const struct journal *journal)
{
    for (size_t i = 0; i < journal->links.count; i++) {
        const struct journal_link *link = &journal->links.at[i];
        if (file_is_instrumented(link->output) && !asks_for_counters(&link->argv)) {
            fail("'%s' has code that was instrumented for training", link->output);
            return fail_hint(
                "some objects are left from an --instrument build; clean, and build again");
        }
    }
    return true;
}
