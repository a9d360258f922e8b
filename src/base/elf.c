#include "base/elf.h"

#include "base/text.h"

Elf_Scn *section_find(Elf *elf, const char *name, GElf_Shdr *header)
{
    size_t names;
    if (elf_getshdrstrndx(elf, &names) != 0)
        return NULL;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        const char *found =
            gelf_getshdr(section, header) ? elf_strptr(elf, names, header->sh_name) : NULL;
        if (found && text_equal(found, name))
            return section;
    }
    return NULL;
}

struct cursor section_bytes(Elf *elf, const char *name)
{
    GElf_Shdr header;
    Elf_Data *data = elf_rawdata(section_find(elf, name, &header), NULL);
    if (!data || !data->d_buf)
        return (struct cursor){0};
    return (struct cursor){data->d_buf, (uint8_t *)data->d_buf + data->d_size, false};
}
