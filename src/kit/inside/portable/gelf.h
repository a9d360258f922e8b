/* Stands in for libelf, which a build machine may lack: the calls that the launcher's hooks make,
 * for reading 64-bit files of this machine. An archive reads as no ELF file. */
#pragma once

#include <elf.h>
#include <stddef.h>

typedef Elf64_Ehdr GElf_Ehdr;
typedef Elf64_Phdr GElf_Phdr;
typedef Elf64_Shdr GElf_Shdr;
typedef Elf64_Sym GElf_Sym;
typedef Elf64_Dyn GElf_Dyn;
typedef Elf64_Rela GElf_Rela;
typedef Elf64_Verdef GElf_Verdef;
typedef Elf64_Verdaux GElf_Verdaux;
typedef Elf64_Versym GElf_Versym;
typedef Elf64_Sxword GElf_Sxword;

#define GELF_ST_BIND ELF64_ST_BIND
#define GELF_ST_TYPE ELF64_ST_TYPE
#define GELF_ST_VISIBILITY ELF64_ST_VISIBILITY
#define GELF_R_SYM ELF64_R_SYM
#define GELF_R_TYPE ELF64_R_TYPE

typedef enum { ELF_C_READ_MMAP } Elf_Cmd;
typedef enum { ELF_K_NONE, ELF_K_AR, ELF_K_ELF } Elf_Kind;
typedef struct Elf Elf;
typedef struct Elf_Scn Elf_Scn;

typedef struct {
    void *d_buf;
    size_t d_size;
} Elf_Data;

unsigned elf_version(unsigned version);
Elf *elf_begin(int fd, Elf_Cmd command, Elf *archive);
Elf_Cmd elf_next(Elf *member);
int elf_end(Elf *elf);
Elf_Kind elf_kind(Elf *elf);
char *elf_rawfile(Elf *elf, size_t *size);
int elf_getshdrstrndx(Elf *elf, size_t *index);
Elf_Scn *elf_getscn(Elf *elf, size_t index);
Elf_Scn *elf_nextscn(Elf *elf, Elf_Scn *section);
size_t elf_ndxscn(Elf_Scn *section);
Elf_Data *elf_getdata(Elf_Scn *section, Elf_Data *previous);
#define elf_rawdata elf_getdata
char *elf_strptr(Elf *elf, size_t section, size_t offset);
GElf_Ehdr *gelf_getehdr(Elf *elf, GElf_Ehdr *header);
GElf_Phdr *gelf_getphdr(Elf *elf, int index, GElf_Phdr *header);
GElf_Shdr *gelf_getshdr(Elf_Scn *section, GElf_Shdr *header);

/* Copies `size` bytes at `offset` into `item` and returns it, or NULL if they are not there. */
void *elf_data_item(const Elf_Data *data, size_t offset, void *item, size_t size);
#define gelf_getverdef(data, offset, item) elf_data_item(data, offset, item, sizeof *(item))
#define gelf_getverdaux gelf_getverdef
#define gelf_getsym(data, index, item) gelf_getverdef(data, (index) * sizeof *(item), item)
#define gelf_getdyn gelf_getsym
#define gelf_getrela gelf_getsym
#define gelf_getversym gelf_getsym
