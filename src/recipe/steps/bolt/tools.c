#include "recipe/steps/bolt/tools.h"

#include "base/system/process.h"
#include "base/text.h"

#include <string.h>

bool bolt_run(const char *const *command)
{
    struct buffer said = {0};
    bool ok = process_run(&(struct process){.argv = command, .output = &said, .errors = &said});
    if (!ok) {
        struct strings lines = strings_split(buffer_text(&said), "\n");
        if (lines.count)
            fail("%s: %s", text_format("%s", failure_text()), lines.at[lines.count - 1]);
    }
    buffer_free(&said);
    return ok;
}

struct map bolt_symbols(Elf *elf)
{
    struct map values = {0};
    GElf_Shdr header;
    Elf_Scn *section = section_find(elf, ".symtab", &header);
    Elf_Data *symbols = section ? elf_getdata(section, NULL) : NULL;
    GElf_Sym symbol;
    for (int i = 0; gelf_getsym(symbols, i, &symbol); i++) {
        const char *name = elf_strptr(elf, header.sh_link, symbol.st_name);
        if (name && symbol.st_shndx != SHN_UNDEF)
            map_put(&values, name, strlen(name))->number = symbol.st_value;
    }
    return values;
}
