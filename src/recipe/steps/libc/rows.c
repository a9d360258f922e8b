#include "recipe/steps/libc/rows.h"

#include "base/io/elf.h"
#include "base/io/path.h"
#include "base/text.h"
#include "runtime/libc/helpers.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <gnu/lib-names.h>

const struct libc_row libc_rows[LIBC_ROWS] = {
#define __TEMPER_ROW(name, how, gain) {#name, LIBC_##how, LIBC_##gain},
#include "runtime/libc/include/temper/rows.h"
#undef __TEMPER_ROW
};

static const char *const helpers[] = {LIBC_HELPERS, NULL};

struct linked {
    const char *name;
    Elf *elf;
    bool library;
    size_t wrappers; /* the section that holds temper's, or 0 */
    struct libc_uses *uses;
};

int libc_row_find(const char *name)
{
    for (int row = 0; row < LIBC_ROWS; row++)
        if (text_equal(libc_rows[row].name, name))
            return row;
    return -1;
}

static void obstruct(const struct linked *file, int row, const char *verb, const char *symbol)
{
    if (!file->uses->of[row].replaced)
        file->uses->of[row].obstacle = text_format("'%s' %s %s", file->name, verb, symbol);
}

static void replace(const struct linked *file, int row, const char *verb, const char *symbol)
{
    obstruct(file, row, verb, symbol);
    file->uses->of[row].replaced = true;
}

static bool is_other_import(const char *name)
{
    if (name[0] == '_' || text_matches(name, LIST("stdout", "dl_iterate_phdr")) ||
        text_matches(name, helpers))
        return false;
    return dlsym(dlopen(LIBC_SO, RTLD_LAZY), name) != NULL;
}

static void take_import(const struct linked *file, const char *name)
{
    int row = libc_row_find(name);
    if (row < 0 && !file->uses->other_imports)
        file->uses->other_imports = is_other_import(name);
    if (row >= 0) {
        file->uses->of[row].imported = true;
        if (libc_rows[row].how == LIBC_STATEFUL && file->library)
            obstruct(file, row, "shares the hidden state of", name);
    }
    for (row = 0; text_starts(name, "register_printf_") && row < LIBC_ROWS; row++)
        if (libc_rows[row].how == LIBC_PRINTS)
            replace(file, row, "calls", name);
}

static void take_definition(const struct linked *file, const char *verb, const char *name)
{
    bool helper = text_matches(name, helpers);
    for (int row = 0; row < LIBC_ROWS; row++)
        if (text_equal(libc_rows[row].name, name) || (helper && libc_rows[row].how != LIBC_INLINE))
            replace(file, row, verb, name);
}

/* With --wrap, it would be the wrapper's. */
static void take_address(const struct linked *file, const char *name)
{
    int row = libc_row_find(name);
    if (row >= 0 && libc_rows[row].how != LIBC_INLINE)
        obstruct(file, row, "takes the address of", name);
}

static void take_symbols(const struct linked *file, Elf_Scn *section, const GElf_Shdr *header)
{
    Elf_Data *symbols = elf_getdata(section, NULL);
    GElf_Sym symbol;
    for (int i = 1; gelf_getsym(symbols, i, &symbol); i++) {
        const char *name = elf_strptr(file->elf, header->sh_link, symbol.st_name);
        if (!name)
            continue;
        if (symbol.st_shndx == SHN_UNDEF && header->sh_type == SHT_DYNSYM)
            take_import(file, name);
        /* A stub that stands for the function is its address in the whole process. */
        if (symbol.st_shndx == SHN_UNDEF && symbol.st_value)
            take_address(file, name);
        if (symbol.st_shndx == SHN_UNDEF || GELF_ST_TYPE(symbol.st_info) == STT_OBJECT)
            continue;
        const char *wrapped = text_after(name, "__wrap_");
        if (!wrapped)
            take_definition(file, "defines", name);
        else if (symbol.st_shndx != file->wrappers)
            take_definition(file, "wraps", wrapped);
    }
}

/* Calls go through jump slots. Any other relocation is for an address. */
static void take_relocations(const struct linked *file, Elf_Scn *section, const GElf_Shdr *header)
{
    Elf_Scn *table = elf_getscn(file->elf, header->sh_link);
    Elf_Data *relocations = elf_getdata(section, NULL), *symbols = elf_getdata(table, NULL);
    GElf_Shdr names;
    GElf_Rela relocation;
    GElf_Sym symbol;
    if (!gelf_getshdr(table, &names) || names.sh_type != SHT_DYNSYM)
        return;
    for (int i = 0; gelf_getrela(relocations, i, &relocation); i++) {
        int index = (int)GELF_R_SYM(relocation.r_info);
        if (!index || GELF_R_TYPE(relocation.r_info) == R_X86_64_JUMP_SLOT ||
            !gelf_getsym(symbols, index, &symbol))
            continue;
        const char *name = elf_strptr(file->elf, names.sh_link, symbol.st_name);
        if (name)
            take_address(file, name);
    }
}

static bool needs_library(Elf *elf, const char *prefix)
{
    GElf_Shdr header;
    GElf_Dyn entry;
    Elf_Data *entries = elf_getdata(section_find(elf, ".dynamic", &header), NULL);
    for (int i = 0; gelf_getdyn(entries, i, &entry); i++)
        if (entry.d_tag == DT_NEEDED) {
            const char *name = elf_strptr(elf, header.sh_link, entry.d_un.d_val);
            if (name && text_starts(name, prefix))
                return true;
        }
    return false;
}

void libc_uses_add(struct libc_uses *uses, const char *path)
{
    struct elf_file opened = elf_file_open(path, O_RDONLY);
    GElf_Shdr header;
    struct linked file = {
        .name = path_name(path),
        .elf = opened.elf,
        .library = !section_find(opened.elf, ".interp", &header),
        .wrappers = elf_ndxscn(section_find(opened.elf, ".temper_libc", &header)),
        .uses = uses,
    };
    bool dynamic = needs_library(file.elf, "");
    uses->needs_libstdcxx |= needs_library(file.elf, "libstdc++.so");
    for (Elf_Scn *section = NULL; dynamic && (section = elf_nextscn(file.elf, section));) {
        if (!gelf_getshdr(section, &header))
            continue;
        if (header.sh_type == SHT_DYNSYM || header.sh_type == SHT_SYMTAB)
            take_symbols(&file, section, &header);
        else if (header.sh_type == SHT_RELA)
            take_relocations(&file, section, &header);
    }
    elf_file_close(&opened);
}
