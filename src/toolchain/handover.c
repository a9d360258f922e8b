#include "toolchain/handover.h"

#include "base/file.h"
#include "base/folder.h"
#include "base/path.h"
#include "base/process.h"

#include <ar.h>
#include <fcntl.h>
#include <glob.h>
#include <string.h>
#include <sys/stat.h>

static bool replace_keeping_time(const char *path, const struct buffer *content)
{
    struct stat old;
    if (stat(path, &old) != 0)
        return fail("cannot read '%s': %m", path);
    return file_write(path, content->bytes, content->size, OUTPUT_CACHED) &&
           (utimensat(AT_FDCWD, path, (struct timespec[]){old.st_atim, old.st_mtim}, 0) == 0 ||
            fail("cannot write '%s': %m", path));
}

/* libtool links a library again when it installs it, with whichever compiler is on PATH then. */
static bool route_relink(const char *folder, const char *path)
{
    static const char key[] = "\nrelink_command=\"(";
    struct buffer old = {0}, new = {0};
    bool ok = file_read(path, &old);
    const char *command = ok ? strstr(buffer_text(&old), key) : NULL;
    if (command && !text_starts(command += strlen(key), "PATH=")) {
        buffer_printf(&new, "%.*sPATH=%s:\\$PATH; export PATH; %s", (int)(command - old.bytes),
                      old.bytes, folder, command);
        ok = replace_keeping_time(path, &new);
    }
    buffer_free(&old);
    buffer_free(&new);
    return ok;
}

static bool route_relinks(const char *folder, const struct journal *journal)
{
    /* libtool does not work in a folder whose name needs quotes. */
    if (text_shell_word(folder) != folder)
        return true;
    bool ok = true;
    for (size_t i = 0; ok && i < journal->links.count; i++) {
        const char *libs = path_folder(journal->links.at[i].output);
        glob_t found;
        if (!text_equal(path_name(libs), ".libs") ||
            glob(path_join(path_folder(libs), "*.la"), 0, NULL, &found) != 0)
            continue;
        for (size_t j = 0; ok && j < found.gl_pathc; j++)
            ok = route_relink(folder, found.gl_pathv[j]);
        globfree(&found);
    }
    return ok;
}

/* Before version 18, clang's LTO objects hold only bitcode, which other linkers cannot read. */
struct conversion {
    const struct stage *stage;
    const char *scratch;
};

static bool is_bitcode(const char *bytes, size_t size)
{
    return size >= 4 && memcmp(bytes, "BC\xc0\xde", 4) == 0;
}

static bool add_native(const struct conversion *conversion, const char *bitcode, size_t size,
                       struct buffer *native)
{
    const char *input = path_join(conversion->scratch, "input.bc");
    const char *output = path_join(conversion->scratch, "output.o");
    struct process compile = {.argv = LIST(conversion->stage->compiler.cc, "-c", "-O2", "-fPIC",
                                           "-w", input, "-o", output)};
    return file_write(input, bitcode, size, OUTPUT_CACHED) && process_run(&compile) &&
           file_read(output, native);
}

/* Copies an archive member by member. The copy's symbol index has old offsets. */
static bool convert_members(const struct conversion *conversion, const struct buffer *archive,
                            struct buffer *converted)
{
    buffer_add_text(converted, ARMAG);
    for (size_t offset = SARMAG; offset + sizeof(struct ar_hdr) <= archive->size;) {
        struct ar_hdr header;
        memcpy(&header, archive->bytes + offset, sizeof header);
        size_t size = strtoul(text_copy(header.ar_size, sizeof header.ar_size), NULL, 10);
        offset += sizeof header;
        if (size > archive->size - offset)
            return fail("a member ends after the archive does");
        struct buffer member = {0};
        if (!is_bitcode(archive->bytes + offset, size))
            buffer_add(&member, archive->bytes + offset, size);
        else if (!add_native(conversion, archive->bytes + offset, size, &member))
            return false;
        memcpy(header.ar_size, text_format("%-10zu", member.size), sizeof header.ar_size);
        if (!text_starts(header.ar_name, "/ ")) {
            buffer_add(converted, &header, sizeof header);
            buffer_add(converted, member.bytes, member.size);
            buffer_add(converted, "\n", member.size % 2);
        }
        buffer_free(&member);
        offset += size + size % 2;
    }
    return true;
}

static bool convert_archive(const struct conversion *conversion, const char *path)
{
    const char *copy = path_join(conversion->scratch, "archive.a");
    struct buffer archive = {0}, converted = {0}, indexed = {0};
    struct process ranlib = {
        .argv = LIST(compiler_tool(&conversion->stage->compiler, "llvm-ar"), "s", copy)};
    bool ok = file_read(path, &archive);
    if (ok && text_starts(buffer_text(&archive), ARMAG) &&
        memmem(archive.bytes, archive.size, "`\nBC\xc0\xde", 6))
        ok = convert_members(conversion, &archive, &converted) &&
             file_write(copy, converted.bytes, converted.size, OUTPUT_CACHED) &&
             process_run(&ranlib) && file_read(copy, &indexed) &&
             replace_keeping_time(path, &indexed);
    buffer_free(&archive);
    buffer_free(&converted);
    buffer_free(&indexed);
    return ok || fail_context("cannot turn the bitcode of '%s' into machine code", path);
}

static bool convert_archives(const struct stage *stage)
{
    struct strings files = {0};
    struct conversion conversion = {stage, folder_make_temporary()};
    bool ok = conversion.scratch && folder_files(stage->root, &files);
    for (size_t i = 0; ok && i < files.count; i++)
        if (text_ends(files.at[i], ".a"))
            ok = convert_archive(&conversion, files.at[i]);
    return (!conversion.scratch || folder_remove(conversion.scratch)) && ok;
}

bool handover(const char *folder, const struct stage *stage, const struct journal *journal)
{
    /* A stage that names neither flag is of a clang that lacks them. */
    bool bitcode_only = (strings_has(&stage->compile, "-flto=thin") ||
                         strings_has(&stage->compile, "-flto=full")) &&
                        !strings_has(&stage->compile, "-ffat-lto-objects") &&
                        !strings_has(&stage->compile, "-fno-fat-lto-objects");
    return route_relinks(folder, journal) && (!bitcode_only || convert_archives(stage));
}
