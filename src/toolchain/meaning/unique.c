#include "toolchain/meaning/unique.h"

#include "base/io/input.h"
#include "base/text.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

static bool is_weak_variable(const struct object_symbol *symbol)
{
    unsigned type = ELF64_ST_TYPE(symbol->entry.st_info);
    /* Virtual tables and type information stay weak with gcc too. */
    return ELF64_ST_BIND(symbol->entry.st_info) == STB_WEAK &&
           symbol->entry.st_shndx != SHN_UNDEF && (type == STT_OBJECT || type == STT_TLS) &&
           !text_matches(symbol->name, LIST("_ZT[VISTC]*", "DW.ref.*", "__prof*", "__llvm_*"));
}

/* Without `names`, the file is an object. */
static bool is_to_be_unique(const struct object *file, const struct object_symbol *symbol,
                            const struct unique_names *names)
{
    if (names && symbol->entry.st_shndx != SHN_UNDEF &&
        map_get(&names->known, symbol->name, strlen(symbol->name)))
        return true;
    if (!is_weak_variable(symbol))
        return false;
    if (!names)
        return symbol->entry.st_shndx == SHN_XINDEX
                   ? text_starts(symbol->name, "_Z")
                   : object_section(file, symbol->entry.st_shndx).sh_flags & SHF_GROUP;
    return names->guess && text_starts(symbol->name, "_Z");
}

static bool put_byte(int fd, uint8_t byte, size_t offset)
{
    return pwrite(fd, &byte, 1, (off_t)offset) == 1;
}

static bool mark(const char *path, const struct unique_names *names)
{
    struct input input = {0};
    struct object file;
    if (!input_open(&input, path))
        return false;
    object_open(&file, input.bytes, input.size);
    object_symbols symbols = object_globals(&file);
    int fd = open(path, O_WRONLY | O_CLOEXEC);
    bool ok = true;
    for (size_t i = 0; ok && i < symbols.count; i++) {
        const struct object_symbol *symbol = &symbols.at[i];
        uint8_t info = ELF64_ST_INFO(STB_GNU_UNIQUE, ELF64_ST_TYPE(symbol->entry.st_info));
        if (is_to_be_unique(&file, symbol, names))
            ok = put_byte(fd, info, symbol->offset + offsetof(Elf64_Sym, st_info)) &&
                 put_byte(fd, ELFOSABI_GNU, EI_OSABI);
    }
    if (!ok)
        fail("cannot write '%s': %m", path);
    close(fd);
    vec_free(&symbols);
    input_close(&input);
    return ok;
}

bool unique_mark_object(const char *path)
{
    return mark(path, NULL);
}

void unique_gather(struct unique_names *names, const object_symbols *symbols)
{
    for (size_t i = 0; i < symbols->count; i++)
        if (ELF64_ST_BIND(symbols->at[i].entry.st_info) == STB_GNU_UNIQUE)
            map_put(&names->known, symbols->at[i].name, strlen(symbols->at[i].name));
}

bool unique_mark_linked(const char *path, const struct unique_names *names)
{
    return !(names->known.count || names->guess) || mark(path, names);
}
