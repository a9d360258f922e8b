#include "same/interface/linked.h"

#include "base/io/elf.h"
#include "base/table.h"

#include <fcntl.h>

enum { VERSION_HIDDEN = 0x8000 };

/* Linkers, start files and compilers add these as they see fit. */
static const char *const incidental[] = {
    "_init",
    "_fini",
    "_start",
    "_end",
    "_edata",
    "_etext",
    "end",
    "edata",
    "etext",
    "__etext",
    "__end__",
    "__bss_*",
    "_bss_end__",
    "__data_start",
    "data_start",
    "__start_*",
    "__stop_*",
    "_IO_stdin_used",
    "__libc_csu_*",
    "__executable_start",
    "_DYNAMIC",
    "__dso_handle",
    "__TMC_END__",
    "__clang_call_terminate",
    "__gnu_lto_*",
    "_dl_relocate_static_pie",
    "_GLOBAL_OFFSET_TABLE_",
    NULL,
};

struct reading {
    struct linked *linked;
    Elf *elf;
    GElf_Ehdr header;
    size_t section_names;
    struct table version_names; /* of the versions that the file defines, by index */
    struct table copies;        /* the addresses that copy relocations fill */
    Elf_Data *versions;         /* an index for each dynamic symbol */
};

bool export_is_vague(const struct export *export)
{
    return export->binding != STB_GLOBAL && text_starts(export->name, "_Z");
}

bool is_toolchain_library(const char *name)
{
    return text_matches(name, LIST("libc.so.*", "libm.so.*", "libmvec.so.*", "libpthread.so.*",
                                   "libdl.so.*", "librt.so.*", "ld-linux*", "libgcc_s.so.*",
                                   "libstdc++.so.*", "libatomic.so.*"));
}

const struct export *linked_find(const struct linked *linked, const char *label)
{
    const union map_value *position = map_get(&linked->by_label, label, strlen(label));
    return position ? &linked->exports.at[position->number - 1] : NULL;
}

bool is_complete_constructor(const char *name)
{
    return text_matches(name, LIST("_ZN*C1[EIB]*"));
}

const struct export *linked_base_constructor(const struct linked *linked, const char *complete)
{
    if (!is_complete_constructor(complete))
        return NULL;
    char *base = text_copy(complete, strcspn(complete, "@"));
    for (char *kind = base; (kind = strstr(kind, "C1")); kind += 2) {
        kind[1] = '2';
        for (size_t i = 0; i < linked->exports.count; i++)
            if (text_equal(linked->exports.at[i].name, base))
                return &linked->exports.at[i];
        kind[1] = '1';
    }
    return NULL;
}

bool linked_needs(const struct linked *linked, const char *library)
{
    for (size_t i = 0; i < linked->needed.count; i++)
        if (text_equal(linked->needed.at[i], library))
            return true;
    return false;
}

static const char *string_at(const struct reading *reading, size_t table, size_t offset)
{
    const char *text = elf_strptr(reading->elf, table, offset);
    return text ? text : "";
}

static const char *keep(const struct reading *reading, const char *text)
{
    return arena_copy(&reading->linked->arena, text, strlen(text));
}

static void read_dynamic(struct reading *reading, const GElf_Shdr *header, Elf_Data *data)
{
    struct linked *linked = reading->linked;
    GElf_Dyn entry;
    for (int i = 0; gelf_getdyn(data, i, &entry) && entry.d_tag != DT_NULL; i++) {
        GElf_Sxword tag = entry.d_tag;
        uint64_t value = entry.d_un.d_val;
        uint64_t flags = tag == DT_FLAGS ? value : 0, more_flags = tag == DT_FLAGS_1 ? value : 0;
        if (tag == DT_NEEDED)
            vec_push(&linked->needed, keep(reading, string_at(reading, header->sh_link, value)));
        else if (tag == DT_SONAME)
            linked->soname = keep(reading, string_at(reading, header->sh_link, value));
        else if (tag == DT_RPATH || tag == DT_RUNPATH)
            linked->run_path = keep(reading, string_at(reading, header->sh_link, value));
        linked->marks[MARK_RPATH] |= tag == DT_RPATH;
        linked->marks[MARK_RUNPATH] |= tag == DT_RUNPATH;
        linked->marks[MARK_NOW] |=
            tag == DT_BIND_NOW || flags & DF_BIND_NOW || more_flags & DF_1_NOW;
        linked->marks[MARK_TEXT_RELOCATIONS] |= tag == DT_TEXTREL || flags & DF_TEXTREL;
        linked->marks[MARK_PIE] |= (more_flags & DF_1_PIE) != 0;
    }
}

static void read_version_names(struct reading *reading, const GElf_Shdr *header, Elf_Data *data)
{
    GElf_Verdef version;
    GElf_Verdaux name;
    for (size_t offset = 0; offset < data->d_size && gelf_getverdef(data, (int)offset, &version);
         offset += version.vd_next) {
        bool named = gelf_getverdaux(data, (int)(offset + version.vd_aux), &name);
        if (named && !(version.vd_flags & VER_FLG_BASE)) {
            const char *text = keep(reading, string_at(reading, header->sh_link, name.vda_name));
            table_put(&reading->version_names, version.vd_ndx)->pointer = text;
            vec_push(&reading->linked->versions, text);
        }
        if (!version.vd_next)
            break;
    }
}

static void read_copies(struct reading *reading, Elf_Data *data)
{
    uint64_t copy = reading->header.e_machine == EM_AARCH64 ? R_AARCH64_COPY : R_X86_64_COPY;
    GElf_Rela relocation;
    for (int i = 0; gelf_getrela(data, i, &relocation); i++)
        if (GELF_R_TYPE(relocation.r_info) == copy)
            table_put(&reading->copies, relocation.r_offset)->number = 1;
}

static void read_properties(struct reading *reading)
{
    bool arm = reading->header.e_machine == EM_AARCH64;
    struct cursor note = section_bytes(reading->elf, ".note.gnu.property");
    cursor_take(&note, 1, sizeof(Elf64_Nhdr) + sizeof "GNU");
    while (cursor_left(&note)) {
        uint32_t type = cursor_u32(&note), size = cursor_u32(&note);
        const uint8_t *value = cursor_take(&note, 1, pad8(size));
        if (!value || size != 4 ||
            type != (arm ? GNU_PROPERTY_AARCH64_FEATURE_1_AND : GNU_PROPERTY_X86_FEATURE_1_AND))
            continue;
        reading->linked->marks[arm ? MARK_BTI : MARK_IBT] = load32(value) & 1;
        reading->linked->marks[arm ? MARK_PAC : MARK_SHSTK] = load32(value) & 2;
    }
}

static void read_segments(struct reading *reading)
{
    bool *marks = reading->linked->marks;
    GElf_Phdr segment;
    for (int i = 0; i < reading->header.e_phnum && gelf_getphdr(reading->elf, i, &segment); i++) {
        marks[MARK_DYNAMIC] |= segment.p_type == PT_INTERP;
        marks[MARK_RELRO] |= segment.p_type == PT_GNU_RELRO;
        marks[MARK_EXECUTABLE_STACK] |= segment.p_type == PT_GNU_STACK && segment.p_flags & PF_X;
    }
}

static bool is_variable(const struct reading *reading, const GElf_Sym *symbol)
{
    GElf_Shdr section;
    if (!gelf_getshdr(elf_getscn(reading->elf, symbol->st_shndx), &section))
        return false;
    const char *name = string_at(reading, reading->section_names, section.sh_name);
    return section.sh_flags & SHF_WRITE && !strstr(name, ".rel.ro");
}

/* Returns NULL for the symbol that GNU ld adds for each version. */
static const char *label_for(const struct reading *reading, int index, const char *name)
{
    GElf_Versym number = 0;
    gelf_getversym(reading->versions, index, &number);
    const char *version = table_get(&reading->version_names, number & ~VERSION_HIDDEN).pointer;
    if (!version)
        return name;
    if (text_equal(version, name)) {
        reading->linked->has_version_symbols = true;
        return NULL;
    }
    char *label =
        arena_alloc(&reading->linked->arena, strlen(name) + strlen(version) + sizeof "@@");
    stpcpy(stpcpy(stpcpy(label, name), number & VERSION_HIDDEN ? "@" : "@@"), version);
    return label;
}

static bool is_incidental(const GElf_Sym *symbol, const char *name)
{
    if (symbol->st_shndx != SHN_ABS && strchr(name, '.')) /* No C name has one. */
        return true;
    return !text_starts(name, "_Z") && text_matches(name, incidental);
}

static void read_exports(struct reading *reading, const GElf_Shdr *header, Elf_Data *data)
{
    struct linked *linked = reading->linked;
    GElf_Sym symbol;
    for (int i = 0; gelf_getsym(data, i, &symbol); i++) {
        const char *name = string_at(reading, header->sh_link, symbol.st_name);
        if (symbol.st_shndx == SHN_UNDEF || GELF_ST_BIND(symbol.st_info) == STB_LOCAL)
            continue;
        bool is_tls = GELF_ST_TYPE(symbol.st_info) == STT_TLS;
        if (!is_tls && table_get(&reading->copies, symbol.st_value).number)
            continue;
        if (is_incidental(&symbol, name))
            continue;
        uint8_t visibility = GELF_ST_VISIBILITY(symbol.st_other);
        struct export export = {
            .name = keep(reading, name),
            .size = symbol.st_size,
            .binding = GELF_ST_BIND(symbol.st_info),
            .type = GELF_ST_TYPE(symbol.st_info),
            .visibility = visibility == STV_INTERNAL ? STV_HIDDEN
                                                     : visibility, /* Linkers treat them alike. */
            .variable = is_variable(reading, &symbol),
        };
        export.label = label_for(reading, i, export.name);
        if (!export.label || linked_find(linked, export.label))
            continue;
        vec_push(&linked->exports, export);
        map_put(&linked->by_label, export.label, strlen(export.label))->number =
            linked->exports.count;
    }
}

/* A stripped file does not tell, so the answer is yes. */
static bool has_bounds(const struct reading *reading, const char *section)
{
    GElf_Shdr header;
    GElf_Sym symbol;
    Elf_Data *data = elf_getdata(section_find(reading->elf, ".symtab", &header), NULL);
    for (int i = 0; data && gelf_getsym(data, i, &symbol); i++) {
        const char *bound =
            text_after(string_at(reading, header.sh_link, symbol.st_name), "__start_");
        if (bound && text_equal(bound, section))
            return true;
    }
    return !data;
}

static void read_private_data(struct reading *reading)
{
    GElf_Shdr header;
    GElf_Sym symbol;
    Elf_Data *data = elf_getdata(section_find(reading->elf, ".symtab", &header), NULL);
    for (int i = 0; data && gelf_getsym(data, i, &symbol); i++) {
        const char *name = string_at(reading, header.sh_link, symbol.st_name);
        bool local = GELF_ST_BIND(symbol.st_info) == STB_LOCAL;
        if (local && text_starts(name, "_Z") && is_variable(reading, &symbol))
            map_put(&reading->linked->private_data, keep(reading, name), strlen(name));
    }
}

static void read_linked_section(struct reading *reading, const GElf_Shdr *header, Elf_Data *data)
{
    const char *name = string_at(reading, reading->section_names, header->sh_name);
    if (header->sh_type == SHT_DYNAMIC)
        read_dynamic(reading, header, data);
    else if (header->sh_type == SHT_GNU_verdef)
        read_version_names(reading, header, data);
    else if (header->sh_type == SHT_GNU_versym)
        reading->versions = data;
    else if (header->sh_type == SHT_RELA)
        read_copies(reading, data);
    else if (header->sh_size && !strchr(name, '.') && has_bounds(reading, name))
        vec_push(&reading->linked->sections,
                 (struct named_section){keep(reading, name),
                                        header->sh_flags & SHF_EXECINSTR ? 0 : header->sh_size});
}

static void read_linked_file(struct reading *reading)
{
    struct linked *linked = reading->linked;
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(reading->elf, section));) {
        Elf_Data *data = elf_getdata(section, NULL);
        if (data && gelf_getshdr(section, &header) && header.sh_flags & SHF_ALLOC)
            read_linked_section(reading, &header, data);
    }
    read_segments(reading);
    read_private_data(reading);
    read_properties(reading);
    bool program = reading->header.e_type == ET_EXEC || linked->marks[MARK_PIE];
    linked->kind = program ? LINKED_PROGRAM : LINKED_LIBRARY;
}

static void read_elf(struct linked *linked, Elf *elf)
{
    struct reading reading = {linked, elf, .versions = NULL};
    if (!gelf_getehdr(elf, &reading.header) || elf_getshdrstrndx(elf, &reading.section_names) != 0)
        return;
    GElf_Shdr header;
    bool object = reading.header.e_type == ET_REL;
    if (reading.header.e_type == ET_EXEC || reading.header.e_type == ET_DYN)
        read_linked_file(&reading);
    Elf_Data *symbols =
        elf_getdata(section_find(elf, object ? ".symtab" : ".dynsym", &header), NULL);
    if (symbols)
        read_exports(&reading, &header, symbols);
    table_free(&reading.version_names);
    table_free(&reading.copies);
}

static void read_archive(struct linked *linked, const struct elf_file *file)
{
    Elf_Cmd command = ELF_C_READ_MMAP;
    for (Elf *member; (member = elf_begin(file->fd, command, file->elf)); elf_end(member)) {
        size_t size = 0;
        const char *bytes = elf_rawfile(member, &size);
        linked->marks[MARK_BITCODE] |= size >= 4 && memcmp(bytes, "BC\xc0\xde", 4) == 0;
        read_elf(linked, member);
        command = elf_next(member);
    }
    linked->kind = LINKED_ARCHIVE;
}

void linked_read(const char *path, struct linked *linked)
{
    *linked = (struct linked){.soname = "", .run_path = ""};
    struct elf_file file = elf_file_open(path, O_RDONLY);
    GElf_Ehdr header;
    if (elf_kind(file.elf) == ELF_K_AR)
        read_archive(linked, &file);
    else if (gelf_getehdr(file.elf, &header) && header.e_type != ET_REL)
        read_elf(linked, file.elf);
    elf_file_close(&file);
}

void linked_free(struct linked *linked)
{
    vec_free(&linked->needed);
    vec_free(&linked->versions);
    vec_free(&linked->exports);
    vec_free(&linked->sections);
    map_free(&linked->by_label);
    map_free(&linked->private_data);
    arena_free(&linked->arena);
}
