/* BOLT needs one more program header. By default it moves the table of headers, and GNU strip then
 * breaks the file. With -use-gnu-stack it takes over PT_GNU_STACK instead, which survives strip but
 * makes the stack executable. So the link gets a note with a header of its own, and once BOLT is
 * done that spare header becomes PT_GNU_STACK again. */
#include "recipe/steps/bolt/rewrite.h"

#include "base/io/elf.h"
#include "base/io/file.h"
#include "base/io/path.h"
#include "base/system/process.h"
#include "recipe/steps/bolt/profiles.h"
#include "recipe/steps/bolt/takeover.h"
#include "recipe/steps/bolt/tools.h"
#include "toolchain/intercept/journal.h"

#include <fcntl.h>
#include <stdio.h>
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
    bool found = index >= 0 && find_segment(&from, PT_GNU_STACK, 0, &stack) >= 0;
    bool ok = found && gelf_getclass(to.elf) == ELFCLASS64 && gelf_getehdr(to.elf, &header);
    if (ok) {
        off_t place = (off_t)(header.e_phoff + index * sizeof stack);
        ok = pwrite(to.fd, &stack, sizeof stack, place) == sizeof stack;
    }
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

static bool instrument(const struct hook_call *call, const char *result)
{
    const struct stage *stage = call->stage;
    const char *stem = path_join(call->value, bolt_profile_name(stage->root, call->linked));
    if (!bolt_run(LIST(compiler_tool(&stage->compiler, "llvm-bolt"), call->linked, "-o", result,
                       "-instrument", "-instrumentation-file-append-pid",
                       text_format("-instrumentation-file=%s", stem))))
        return false;
    return retype_tables(result) && bolt_take_over(&stage->compiler, result, stem);
}

static bool lay_out(const struct hook_call *call, const char *profile, const char *result)
{
    if (!bolt_run(LIST(compiler_tool(&call->stage->compiler, "llvm-bolt"), call->linked, "-o",
                       result, "-data", profile, "-reorder-blocks=ext-tsp",
                       "-reorder-functions=cdsort", "-split-functions", "-split-all-cold",
                       "-split-eh", "-use-gnu-stack",
                       call->cmdline->debug_info ? "-update-debug-sections" : NULL)))
        return false;
    return restore_stack_header(call->linked, result) && survives_strip(result);
}

/* Unless BOLT's `result` is `sound`, the file stays as the linker made it. */
static enum hook_result adopt(struct hook_call *call, const char *result, bool sound)
{
    if (sound && rename(result, call->linked) == 0)
        return HOOK_DONE;
    if (sound)
        fail("%m");
    unlink(result);
    buffer_printf(call->messages, "temper: note: BOLT's layout of '%s' was not kept: %s\n",
                  call->linked, failure_text());
    journal_fallback(call->folder, 0, "BOLT's result was not kept");
    return HOOK_DONE;
}

static enum hook_result instrument_file(struct hook_call *call)
{
    const char *result = text_format("%s.bolt", call->linked);
    return adopt(call, result, instrument(call, result));
}

static enum hook_result lay_out_file(struct hook_call *call)
{
    const char *result = text_format("%s.bolt", call->linked);
    const char *profile = bolt_find_profile(call->value, call->stage->root, call->linked);
    return profile ? adopt(call, result, lay_out(call, profile, result)) : HOOK_DONE;
}

const struct hook bolt_instrument_hook = {"bolt-instrument", .after_link = instrument_file};
const struct hook bolt_layout_hook = {"bolt-layout", .after_link = lay_out_file};
REGISTER_HOOK(bolt_instrument_hook);
REGISTER_HOOK(bolt_layout_hook);
