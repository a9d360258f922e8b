/* BOLT needs one more program header. By default it moves the table of headers, and GNU strip then
 * breaks the file. With -use-gnu-stack it takes over PT_GNU_STACK instead, which survives strip but
 * makes the stack executable. So the link gets a note with a header of its own, and once BOLT is
 * done that spare header becomes PT_GNU_STACK again. */
#include "recipe/steps/bolt/rewrite.h"

#include "base/elf.h"
#include "base/file.h"
#include "base/folder.h"
#include "base/path.h"
#include "base/process.h"
#include "toolchain/journal.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { SPARE_ALIGNMENT = 8 }; /* Other notes are aligned to 4, or have PT_GNU_PROPERTY too. */

static const char SPARE_NOTE[] = ".section .note.temper, \"a\", %note\n"
                                 ".balign 8\n.long 4, 0, 0\n.asciz \"tpr\"\n"
                                 ".section .note.GNU-stack, \"\", %progbits\n";

bool bolt_prepare_stage(struct stage *stage, const char *folder)
{
    const char *source = path_join(folder, "spare-note.s"),
               *object = path_join(folder, "spare-note.o");
    struct process assemble = {.argv = LIST(stage->compiler.cc, "-c", source, "-o", object)};
    strings_extend(&stage->link, LIST("-Wl,--emit-relocs", object));
    return file_write_text(source, SPARE_NOTE) && process_run(&assemble);
}

/* The index of the first segment of this type, and of this alignment unless that is 0; else -1. */
static int find_segment(const struct elf_file *file, unsigned type, unsigned alignment,
                        GElf_Phdr *found)
{
    for (int i = 0; gelf_getphdr(file->elf, i, found); i++)
        if (found->p_type == type && (!alignment || found->p_align == alignment))
            return i;
    return -1;
}

static bool restore_stack_header(const char *original, const char *rewritten)
{
    struct elf_file from = elf_file_open(original, O_RDONLY), to = elf_file_open(rewritten, O_RDWR);
    GElf_Phdr stack, spare;
    GElf_Ehdr header;
    int index = find_segment(&to, PT_NOTE, SPARE_ALIGNMENT, &spare);
    bool ok = index >= 0 && find_segment(&from, PT_GNU_STACK, 0, &stack) >= 0 &&
              gelf_getclass(to.elf) == ELFCLASS64 && gelf_getehdr(to.elf, &header) &&
              pwrite(to.fd, &stack, sizeof stack, (off_t)(header.e_phoff + index * sizeof stack)) ==
                  sizeof stack;
    elf_file_close(&from);
    elf_file_close(&to);
    return ok || fail("its stack would be executable");
}

/* libmagic refuses a note of over 64 MiB, and rpmbuild then fails. BOLT's runtime finds its tables
 * by name, so they need not be a note. */
static bool retype_tables(const char *path)
{
    struct elf_file file = elf_file_open(path, O_RDWR);
    GElf_Ehdr header;
    GElf_Shdr tables;
    Elf_Scn *section = section_find(file.elf, ".bolt.instr.tables", &tables);
    tables.sh_type = SHT_PROGBITS;
    bool ok =
        section && gelf_getclass(file.elf) == ELFCLASS64 && gelf_getehdr(file.elf, &header) &&
        pwrite(file.fd, &tables, sizeof tables,
               (off_t)(header.e_shoff + elf_ndxscn(section) * sizeof tables)) == sizeof tables;
    elf_file_close(&file);
    return ok || fail("cannot change its section '.bolt.instr.tables'");
}

static bool is_loaded(const struct elf_file *file, const GElf_Shdr *section)
{
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(file->elf, i, &segment); i++)
        if (segment.p_type == PT_LOAD && section->sh_addr >= segment.p_vaddr &&
            section->sh_addr + section->sh_size <= segment.p_vaddr + segment.p_filesz &&
            section->sh_addr - segment.p_vaddr == section->sh_offset - segment.p_offset)
            return true;
    return false;
}

static bool survives_strip(const char *path)
{
    const char *stripped = text_format("%s.stripped", path);
    struct process strip = {.argv = LIST("strip", path, "-o", stripped), .log = "/dev/null"};
    bool ok = process_run(&strip);
    struct elf_file file = elf_file_open(stripped, O_RDONLY);
    GElf_Shdr section;
    for (Elf_Scn *next = NULL; ok && (next = elf_nextscn(file.elf, next));)
        ok = gelf_getshdr(next, &section) &&
             (!(section.sh_flags & SHF_ALLOC) || section.sh_type == SHT_NOBITS ||
              !section.sh_size || is_loaded(&file, &section));
    elf_file_close(&file);
    unlink(stripped);
    return ok || fail("strip would break it");
}

/* BOLT's tools say much when all goes well, so only the last line of a failure is shown. */
static bool run_bolt(const char *const *command)
{
    int log = memfd_create("bolt", MFD_CLOEXEC);
    struct process bolt = {.argv = command, .stdout_fd = log, .stderr_fd = log};
    struct buffer said = {0};
    bool ok = process_run(&bolt);
    if (!ok && lseek(log, 0, SEEK_SET) == 0 && buffer_read(&said, log)) {
        struct strings lines = strings_split(buffer_text(&said), "\n");
        if (lines.count)
            fail("%s: %s", text_format("%s", failure_text()), lines.at[lines.count - 1]);
    }
    buffer_free(&said);
    close(log);
    return ok;
}

/* A file without a profile is left alone. On failure the file is as the linker made it. */
static bool rewrite(const struct hook_call *call, bool instrument)
{
    const char *path = call->linked, *folder = call->value;
    bool debug_info = call->cmdline->debug_info;
    const char *rewritten = text_format("%s.bolt", path);
    const char *profile = text_format("%s/%s.fdata", folder, path_name(path));
    struct strings command = {0};
    strings_extend(&command,
                   LIST(compiler_tool(&call->stage->compiler, "llvm-bolt"), path, "-o", rewritten));
    if (instrument)
        strings_extend(&command, LIST("-instrument", "-instrumentation-file-append-pid",
                                      text_format("-instrumentation-file=%s", profile)));
    else if (path_exists(profile))
        strings_extend(&command, LIST("-data", profile, "-reorder-blocks=ext-tsp",
                                      "-reorder-functions=cdsort", "-split-functions",
                                      "-split-all-cold", "-split-eh", "-use-gnu-stack",
                                      debug_info ? "-update-debug-sections" : NULL));
    else
        return true;
    bool ok = run_bolt(command.at) &&
              (instrument ? retype_tables(rewritten)
                          : restore_stack_header(path, rewritten) && survives_strip(rewritten)) &&
              (rename(rewritten, path) == 0 || fail("%m"));
    unlink(rewritten);
    return ok || fail_context("BOLT's layout of '%s' was not kept", path);
}

static enum hook_result rewrite_or_note(struct hook_call *call, bool instrument)
{
    if (!rewrite(call, instrument)) {
        buffer_printf(call->messages, "temper: note: %s\n", failure_text());
        journal_fallback(call->folder, 0, "BOLT's result was not kept");
    }
    return HOOK_DONE;
}

static enum hook_result instrument_file(struct hook_call *call)
{
    return rewrite_or_note(call, true);
}

static enum hook_result lay_out_file(struct hook_call *call)
{
    return rewrite_or_note(call, false);
}

const struct hook bolt_instrument_hook = {"bolt-instrument", .after_link = instrument_file};
const struct hook bolt_layout_hook = {"bolt-layout", .after_link = lay_out_file};
REGISTER_HOOK(bolt_instrument_hook);
REGISTER_HOOK(bolt_layout_hook);

bool bolt_merge_profiles(const struct compiler *compiler, const char *gathered,
                         const char *profiles)
{
    struct strings files = {0};
    if (!folder_files(gathered, &files) || !folder_make(profiles))
        return false;
    /* Sorted, so the files "NAME.fdata.PID.fdata" of one program are together. */
    for (size_t i = 0; i < files.count;) {
        const char *name = path_name(files.at[i]), *end = strstr(name, ".fdata");
        const char *merged = text_format("%.*s.fdata", end ? (int)(end - name) : 0, name);
        struct strings command = {0};
        strings_extend(&command, LIST(compiler_tool(compiler, "merge-fdata"), "-o",
                                      path_join(profiles, merged)));
        do
            strings_add(&command, files.at[i++]);
        while (i < files.count && text_starts(path_name(files.at[i]), merged));
        if (!run_bolt(command.at))
            return false;
    }
    return files.count || fail("no program that BOLT instrumented wrote a profile");
}
