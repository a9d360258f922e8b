#include "sample/infer/program.h"

#include "base/io/elf.h"

#include <fcntl.h>
#include <unistd.h>

static bool read_segments(struct program *program)
{
    size_t count, file_size;
    const uint8_t *file = (const uint8_t *)elf_rawfile(program->elf, &file_size);
    if (!file || elf_getphdrnum(program->elf, &count) != 0)
        return fail("%s", elf_errmsg(-1));
    for (size_t i = 0; i < count; i++) {
        GElf_Phdr header;
        if (!gelf_getphdr(program->elf, i, &header))
            continue;
        program->has_loader |= header.p_type == PT_INTERP;
        if (header.p_type != PT_LOAD)
            continue;
        if (header.p_offset > file_size || header.p_filesz > file_size - header.p_offset)
            return fail("the file is cut short");
        vec_push(&program->segments,
                 (struct segment){header.p_vaddr, header.p_offset, header.p_filesz,
                                  file + header.p_offset, header.p_flags & PF_X});
    }
    return true;
}

/* Of several names for one address, a routine takes the last in the alphabet: for a constructor,
 * that is the one that the others are aliases of. */
static int by_start(const void *a, const void *b)
{
    const struct symbol *x = a, *y = b;
    return x->start != y->start ? address_order(x, y) : strcmp(y->name, x->name);
}

static void read_routines(struct program *program)
{
    for (int i = 1, count = dwfl_module_getsymtab(program->module); i < count; i++) {
        GElf_Sym symbol;
        GElf_Addr start;
        const char *name =
            dwfl_module_getsym_info(program->module, i, &symbol, &start, NULL, NULL, NULL);
        if (name && start + symbol.st_size > start && GELF_ST_TYPE(symbol.st_info) == STT_FUNC &&
            symbol.st_shndx != SHN_UNDEF && symbol.st_size &&
            program_bytes(program, start, symbol.st_size))
            vec_push(&program->symbols, (struct symbol){start, symbol.st_size, name});
    }
    vec_sort(&program->symbols, by_start);
    uint64_t end = 0;
    for (size_t i = 0; i < program->symbols.count; i++) {
        struct symbol symbol = program->symbols.at[i];
        if (symbol.start < end)
            continue;
        end = symbol.start + symbol.size;
        vec_push(&program->routines,
                 (struct routine){.start = symbol.start, .end = end, .symbol = symbol.name});
    }
}

struct cursor program_section(const struct program *program, const char *name)
{
    struct cursor section = section_bytes(program->elf, name);
    Dwarf_Addr bias;
    Dwarf *dwarf = section.at ? NULL : dwfl_module_getdwarf(program->module, &bias);
    return dwarf ? section_bytes(dwarf_getelf(dwarf), name) : section;
}

/* Pointers in a program at a fixed address have no relocations. */
static void scan_for_pointers(struct program *program, const struct segment *segment)
{
    for (uint64_t at = -segment->address % 8; at + 8 <= segment->size; at += 8)
        if (program_callee(program, load64(segment->bytes + at)))
            vec_push(&program->pointed_at, load64(segment->bytes + at));
}

static void add_exports(struct program *program)
{
    struct cursor table = section_bytes(program->elf, ".dynsym");
    for (const uint8_t *entry; table.at && (entry = cursor_take(&table, 1, sizeof(Elf64_Sym)));)
        if (program_callee(program, load64(entry + offsetof(Elf64_Sym, st_value))))
            vec_push(&program->pointed_at, load64(entry + offsetof(Elf64_Sym, st_value)));
}

static void find_pointers(struct program *program)
{
    for (size_t i = 0; program->fixed && i < program->segments.count; i++)
        if (!program->segments.at[i].executable)
            scan_for_pointers(program, &program->segments.at[i]);
    if (!program->has_loader)
        add_exports(program);
    struct cursor table = section_bytes(program->elf, ".rela.dyn");
    for (const uint8_t *entry; table.at && (entry = cursor_take(&table, 1, sizeof(Elf64_Rela)));)
        if (load32(entry + 8) == R_X86_64_RELATIVE && program_routine(program, load64(entry + 16)))
            vec_push(&program->pointed_at, load64(entry + 16));
    vec_sort(&program->pointed_at, address_order);
}

static bool load(struct program *program)
{
    static const Dwfl_Callbacks callbacks = {.find_debuginfo = dwfl_standard_find_debuginfo};
    int fd = open(program->path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return fail("%m");
    /* A base of 0, added to the file's own addresses, leaves them as they are. */
    if (!(program->session = dwfl_begin(&callbacks)) ||
        !(program->module = dwfl_report_elf(program->session, "", program->path, fd, 0, true))) {
        close(fd);
        return fail("not an ELF program or library: %s", dwfl_errmsg(-1));
    }
    dwfl_report_end(program->session, NULL, NULL);
    GElf_Addr ignored;
    GElf_Ehdr header;
    if (!(program->elf = dwfl_module_getelf(program->module, &ignored)) ||
        !gelf_getehdr(program->elf, &header))
        return fail("%s", dwfl_errmsg(-1));
    if (header.e_machine != EM_X86_64 || header.e_ident[EI_CLASS] != ELFCLASS64)
        return fail("only x86-64 code is supported");
    program->fixed = header.e_type == ET_EXEC;
    const unsigned char *id;
    int id_size = dwfl_module_build_id(program->module, &id, &ignored);
    if (id_size > 0)
        program->build_id = build_id_from(id, id_size);
    return read_segments(program);
}

bool program_peek(struct program *program, const char *path)
{
    *program = (struct program){.path = path};
    return load(program) || fail_context("cannot read '%s'", path);
}

bool program_open(struct program *program, const char *path)
{
    if (!program_peek(program, path))
        return false;
    read_routines(program);
    find_pointers(program);
    return true;
}

void program_close(struct program *program)
{
    for (size_t i = 0; i < program->routines.count; i++) {
        vec_free(&program->routines.at[i].code);
        vec_free(&program->routines.at[i].tables);
        vec_free(&program->routines.at[i].calls);
    }
    vec_free(&program->routines);
    vec_free(&program->symbols);
    vec_free(&program->segments);
    vec_free(&program->pointed_at);
    dwfl_end(program->session);
}

uint64_t program_address(const struct program *program, uint64_t offset)
{
    for (size_t i = 0; i < program->segments.count; i++) {
        const struct segment *segment = &program->segments.at[i];
        if (segment->executable && offset - segment->offset < segment->size)
            return offset - segment->offset + segment->address;
    }
    return 0;
}

const uint8_t *program_bytes(const struct program *program, uint64_t address, uint64_t size)
{
    for (size_t i = 0; i < program->segments.count; i++) {
        const struct segment *segment = &program->segments.at[i];
        uint64_t offset = address - segment->address;
        if (offset < segment->size && size <= segment->size - offset)
            return segment->bytes + offset;
    }
    return NULL;
}

struct routine *program_routine(const struct program *program, uint64_t address)
{
    /* Most words of data that are tried as pointers end here. */
    if (!program->routines.count || address < program->routines.at[0].start ||
        address >= program->routines.at[program->routines.count - 1].end)
        return NULL;
    size_t i = vec_first_from(&program->routines, address + 1);
    return program->routines.at[i].start <= address ? &program->routines.at[i] : NULL;
}

bool routine_is_cold_part(const struct routine *routine)
{
    return strstr(routine->symbol, ".cold");
}

struct routine *program_callee(const struct program *program, uint64_t address)
{
    struct routine *routine = program_routine(program, address);
    return routine && routine->start == address && !routine_is_cold_part(routine) ? routine : NULL;
}

struct instruction *routine_instruction(const struct routine *routine, uint64_t address)
{
    if (address < routine->start || address >= routine->end)
        return NULL;
    size_t i = vec_first_from(&routine->code, address);
    return i < routine->code.count && routine->code.at[i].address == address ? &routine->code.at[i]
                                                                             : NULL;
}

bool program_is_from_clang(const struct program *program)
{
    /* The C library's start-up code adds gcc's name to nearly every program. */
    struct cursor compilers = program_section(program, ".comment");
    return compilers.at && memmem(compilers.at, cursor_left(&compilers), "clang", 5);
}
