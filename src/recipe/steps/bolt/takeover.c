/* BOLT copies the sections of its runtime into the file, but not their symbols. An address is
 * therefore the section's in the file plus the symbol's offset in the archive. */
#include "recipe/steps/bolt/takeover.h"

#include "base/io/path.h"
#include "base/text.h"
#include "recipe/steps/bolt/tools.h"
#include "runtime/names.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

/* .bolt.instr.tables has a note's header, then the size of the indirect calls' descriptions. */
enum { NOTE_HEADER_BYTES = 20, CALL_DESCRIPTION_BYTES = 8 };

const char *bolt_runtime_archive(const struct compiler *compiler)
{
    const char *bin = path_folder(path_real(compiler_tool(compiler, "llvm-bolt")));
    for (const char *const *folder = LIST("lib", "lib64"); *folder; folder++) {
        const char *path = text_format("%s/../%s/libbolt_rt_instr.a", bin, *folder);
        if (path_exists(path))
            return path;
    }
    return NULL;
}

bool bolt_can_take_over(const struct compiler *compiler)
{
    return compiler->major == 22;
}

static bool find_symbol(Elf *elf, const char *name, uint64_t *value)
{
    struct map symbols = bolt_symbols(elf);
    const union map_value *found = map_get(&symbols, name, strlen(name));
    bool known = found;
    if (known)
        *value = found->number;
    map_free(&symbols);
    return known;
}

static bool find_in_archive(const char *archive, const char *name, uint64_t *value)
{
    int fd = open(archive, O_RDONLY | O_CLOEXEC);
    Elf *members = elf_begin(fd, ELF_C_READ, NULL), *member;
    bool found = false;
    for (Elf_Cmd next = ELF_C_READ; !found && members && (member = elf_begin(fd, next, members));) {
        found = find_symbol(member, name, value);
        next = elf_next(member);
        elf_end(member);
    }
    elf_end(members);
    if (fd >= 0)
        close(fd);
    return found;
}

static bool locate_runtime(Elf *elf, const char *archive, uint64_t from, struct bolt_link *link)
{
    const struct {
        const char *section, *symbol;
        int64_t *distance;
    } parts[] = {
        {".text.bolt.extra.1", "__bolt_instr_data_dump", &link->dump},
        {".text.bolt.extra.1", "__bolt_instr_clear_counters", &link->clear},
        {".data.bolt.extra.1", "_ZN12_GLOBAL__N_121GlobalIndCallCountersE", &link->call_tables},
    };
    for (size_t i = 0; i < COUNT(parts); i++) {
        GElf_Shdr section;
        uint64_t offset;
        if (!section_find(elf, parts[i].section, &section) ||
            !find_in_archive(archive, parts[i].symbol, &offset))
            return fail("cannot find '%s' in BOLT's runtime", parts[i].symbol);
        *parts[i].distance = (int64_t)(section.sh_addr + offset - from);
    }
    struct cursor tables = section_bytes(elf, ".bolt.instr.tables");
    cursor_take(&tables, NOTE_HEADER_BYTES, 1);
    link->call_table_count = cursor_u32(&tables) / CALL_DESCRIPTION_BYTES;
    return true;
}

static bool patch(const struct elf_file *file, uint64_t offset, const void *bytes, size_t size)
{
    return pwrite(file->fd, bytes, size, (off_t)offset) == (ssize_t)size || fail("%m");
}

/* DT_FINI leads to BOLT's writer, which first calls the file's own function through a stub. */
static bool unhook_writer(const struct elf_file *file)
{
    GElf_Shdr header;
    Elf_Scn *section = section_find(file->elf, ".dynamic", &header);
    Elf_Data *entries = section ? elf_getdata(section, NULL) : NULL;
    GElf_Dyn entry;
    for (int i = 0; gelf_getdyn(entries, i, &entry); i++)
        if (entry.d_tag == DT_FINI &&
            find_symbol(file->elf, "__bolt_fini_trampoline", &entry.d_un.d_ptr))
            return patch(file, header.sh_offset + i * sizeof entry, &entry, sizeof entry);
    return false;
}

static bool link_runtimes(const struct elf_file *file, const char *archive, const char *stem)
{
    GElf_Shdr section;
    struct bolt_link link = {0};
    if (!section_find(file->elf, BOLT_LINK_SECTION, &section) || section.sh_size != sizeof link)
        return true;
    if (snprintf(link.stem, sizeof link.stem, "%s", stem) + NAME_ROOM >= (int)sizeof link.stem)
        return fail("the path '%s' is too long", stem);
    if (!locate_runtime(file->elf, archive, section.sh_addr, &link))
        return false;
    /* Without DT_FINI, BOLT has hooked its writer elsewhere, and keeps the job. */
    return !unhook_writer(file) || patch(file, section.sh_offset, &link, sizeof link);
}

bool bolt_take_over(const struct compiler *compiler, const char *path, const char *stem)
{
    struct elf_file file = elf_file_open(path, O_RDWR);
    bool ok = link_runtimes(&file, bolt_runtime_archive(compiler), stem);
    elf_file_close(&file);
    return ok;
}
