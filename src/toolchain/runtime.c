#include "toolchain/runtime.h"

#include "base/io/elf.h"
#include "base/io/path.h"
#include "base/system/process.h"

#include <fcntl.h>

/* A promoted counter waits in a register until its loop ends: fork() doubles it, and a program
 * that ends inside the loop loses it. */
#define NO_PROMOTION "-do-counter-promotion=false"

#ifdef __aarch64__
#define ATOMICS_LIBRARY "-lgcc" /* An atomic operation is a call there. */
#else
#define ATOMICS_LIBRARY NULL
#endif

/* The functions of runtime/hooks.c. */
#define WRAPS                                                                                      \
    "-Wl,--wrap=_exit,--wrap=_Exit,--wrap=execv,--wrap=execvp,--wrap=execve,--wrap=execvpe,"       \
    "--wrap=fexecve,--wrap=execveat,--wrap=execl,--wrap=execlp,--wrap=execle,--wrap=sigaction,"    \
    "--wrap=signal,--wrap=sysv_signal,--wrap=__sysv_signal,--wrap=chroot,--wrap=setuid,"           \
    "--wrap=seteuid,--wrap=setreuid,--wrap=setresuid"

void runtime_compile_flags(struct strings *flags, enum runtime_counters counters)
{
    if (counters == RUNTIME_ATOMIC)
        strings_add(flags, "-fprofile-update=atomic");
    strings_extend(flags, LIST("-mllvm", NO_PROMOTION));
}

/* `writer` is whose counters the object writes: see runtime/meson.build. */
static void add_object(struct strings *flags, const char *writer, enum runtime_link link)
{
    if (link == RUNTIME_EXECUTABLE)
        strings_add(flags, path_resource(text_format("runtime/%s-interposing.o", writer)));
    else
        strings_extend(flags,
                       LIST(path_resource(text_format("runtime/%s-wrapping.o", writer)), WRAPS));
    if (text_equal(writer, "gcc")) /* The driver leaves it out under -nostdlib. */
        strings_add(flags, "-lgcov");
    /* Even a library that does without the C library needs it to write a profile. */
    if (link == RUNTIME_SHARED)
        strings_extend(flags, LIST("-lc", ATOMICS_LIBRARY));
}

void runtime_add_for_gcc(struct stage *stage)
{
    /* A bare `ld` does not know gcc's folder. */
    const char *library = command_output(LIST(stage->compiler.cc, "-print-file-name=libgcov.a"));
    if (library)
        strings_add(&stage->runtime, text_format("-L%s", path_folder(library)));
    add_object(&stage->link_dynamic, "gcc", RUNTIME_EXECUTABLE);
    add_object(&stage->link_static, "gcc", RUNTIME_STATIC);
    /* libgcov calls this in a forked child, by a weak reference that a static link leaves null. */
    strings_add(&stage->link_static, "-Wl,--undefined=pthread_mutex_init");
    strings_add(&stage->link_library, path_resource("runtime/early-tls.o"));
    add_object(&stage->link_library, "gcc", RUNTIME_SHARED);
}

void runtime_add_for_bolt(struct stage *stage)
{
    add_object(&stage->link_dynamic, "bolt", RUNTIME_EXECUTABLE);
    add_object(&stage->link_library, "bolt", RUNTIME_SHARED);
}

void runtime_link_flags(struct strings *flags, enum runtime_link link,
                        enum runtime_counters counters)
{
    add_object(flags, "clang", link);
    /* Under LTO it is the linker that adds context-sensitive counters. */
    strings_add(flags, "-Wl,-mllvm," NO_PROMOTION);
    if (counters == RUNTIME_ATOMIC)
        strings_add(flags, "-Wl,-mllvm,-instrprof-atomic-counter-update-all");
}

static bool names_threads(Elf *elf, Elf_Scn *section)
{
    static const char *const starters[] = {"pthread_create*",
                                           "thrd_create*",
                                           "clone",
                                           "_ZNSt6thread*",
                                           "_ZNSt3__16thread*",
                                           "__kmpc_fork_*",
                                           "GOMP_*",
                                           "_ZN3tbb*",
                                           "_ZN5boost6thread*",
                                           "_ZN7QThread*",
                                           "g_thread_*",
                                           "uv_thread_*",
                                           "uv_queue_work",
                                           "apr_thread_*",
                                           "SDL_CreateThread*",
                                           NULL};
    GElf_Shdr header;
    if (!gelf_getshdr(section, &header) ||
        (header.sh_type != SHT_DYNSYM && header.sh_type != SHT_SYMTAB))
        return false;
    Elf_Data *symbols = elf_getdata(section, NULL);
    GElf_Sym symbol;
    for (int i = 0; gelf_getsym(symbols, i, &symbol); i++) {
        const char *name = elf_strptr(elf, header.sh_link, symbol.st_name);
        if (name && text_matches(name, starters))
            return true;
    }
    return false;
}

bool runtime_uses_threads(const char *path)
{
    struct elf_file file = elf_file_open(path, O_RDONLY);
    bool found = false;
    for (Elf_Scn *section = NULL; !found && (section = elf_nextscn(file.elf, section));)
        found = names_threads(file.elf, section);
    elf_file_close(&file);
    return found;
}
