#include "gelf.h"

#include "base/io/input.h"
#include "toolchain/files/object.h"

#include <string.h>

struct Elf_Scn {
    size_t index;
    GElf_Shdr header;
    Elf_Data data;
};

struct Elf {
    struct input input;
    struct object object;
    Elf_Scn *sections;
};

unsigned elf_version(unsigned version)
{
    return version;
}

static void read_sections(Elf *elf)
{
    size_t size = elf->input.size;
    elf->sections = xcalloc(elf->object.sections + 1, sizeof *elf->sections);
    for (size_t i = 0; i < elf->object.sections; i++) {
        GElf_Shdr header = object_section(&elf->object, i);
        bool inside = header.sh_offset <= size && header.sh_size <= size - header.sh_offset;
        elf->sections[i] = (Elf_Scn){.index = i, .header = header};
        if (inside && header.sh_type != SHT_NOBITS)
            elf->sections[i].data =
                (Elf_Data){(void *)(elf->input.bytes + header.sh_offset), header.sh_size};
    }
}

Elf *elf_begin(int fd, Elf_Cmd command, Elf *archive)
{
    (void)command;
    Elf *elf = xcalloc(1, sizeof *elf);
    bool opened = !archive && fd >= 0 && input_open_fd(&elf->input, fd, "");
    if (opened && object_open(&elf->object, elf->input.bytes, elf->input.size)) {
        read_sections(elf);
        return elf;
    }
    elf_end(elf);
    return NULL;
}

Elf_Cmd elf_next(Elf *member)
{
    (void)member;
    return ELF_C_READ_MMAP;
}

int elf_end(Elf *elf)
{
    if (elf) {
        input_close(&elf->input);
        free(elf->sections);
    }
    free(elf);
    return 0;
}

Elf_Kind elf_kind(Elf *elf)
{
    return elf ? ELF_K_ELF : ELF_K_NONE;
}

char *elf_rawfile(Elf *elf, size_t *size)
{
    *size = elf->input.size;
    return (char *)elf->input.bytes;
}

int elf_getshdrstrndx(Elf *elf, size_t *index)
{
    if (!elf)
        return -1;
    *index = elf->object.header.e_shstrndx;
    return 0;
}

Elf_Scn *elf_getscn(Elf *elf, size_t index)
{
    return elf && index < elf->object.sections ? &elf->sections[index] : NULL;
}

Elf_Scn *elf_nextscn(Elf *elf, Elf_Scn *section)
{
    return elf_getscn(elf, elf_ndxscn(section) + 1);
}

size_t elf_ndxscn(Elf_Scn *section)
{
    return section ? section->index : 0;
}

Elf_Data *elf_getdata(Elf_Scn *section, Elf_Data *previous)
{
    return section && !previous ? &section->data : NULL;
}

char *elf_strptr(Elf *elf, size_t section, size_t offset)
{
    const Elf_Data *data = elf_getdata(elf_getscn(elf, section), NULL);
    if (!data || offset >= data->d_size)
        return NULL;
    char *text = (char *)data->d_buf + offset;
    return memchr(text, '\0', data->d_size - offset) ? text : NULL;
}

void *elf_data_item(const Elf_Data *data, size_t offset, void *item, size_t size)
{
    if (!data || offset > data->d_size || size > data->d_size - offset)
        return NULL;
    return memcpy(item, (char *)data->d_buf + offset, size);
}

GElf_Ehdr *gelf_getehdr(Elf *elf, GElf_Ehdr *header)
{
    return elf ? memcpy(header, &elf->object.header, sizeof *header) : NULL;
}

GElf_Phdr *gelf_getphdr(Elf *elf, int index, GElf_Phdr *header)
{
    Elf_Data file = {(void *)elf->input.bytes, elf->input.size};
    size_t offset = elf->object.header.e_phoff + (size_t)index * sizeof *header;
    return elf_data_item(&file, offset, header, sizeof *header);
}

GElf_Shdr *gelf_getshdr(Elf_Scn *section, GElf_Shdr *header)
{
    return section ? memcpy(header, &section->header, sizeof *header) : NULL;
}
