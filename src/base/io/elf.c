#include "base/io/elf.h"

#include "base/text.h"

#include <fcntl.h>
#include <unistd.h>
#include <xxhash.h>

struct elf_file elf_file_open(const char *path, int access)
{
    int fd = open(path, access | O_CLOEXEC | O_NONBLOCK);
    elf_version(EV_CURRENT);
    return (struct elf_file){fd, elf_begin(fd, ELF_C_READ_MMAP, NULL)};
}

void elf_file_close(struct elf_file *file)
{
    elf_end(file->elf);
    close(file->fd);
}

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

void elf_text_add(struct elf_text *text, const char *path)
{
    struct elf_file file = elf_file_open(path, O_RDONLY);
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file.elf, section));) {
        if (!gelf_getshdr(section, &header) ||
            (header.sh_flags & (SHF_ALLOC | SHF_WRITE)) != SHF_ALLOC)
            continue;
        text->bytes += header.sh_size;
        const Elf_Data *data = header.sh_type == SHT_NOTE ? NULL : elf_rawdata(section, NULL);
        if (data && data->d_buf)
            text->digest = XXH3_64bits_withSeed(data->d_buf, data->d_size, text->digest);
    }
    elf_file_close(&file);
}
