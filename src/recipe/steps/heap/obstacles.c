#include "recipe/steps/heap/obstacles.h"

#include "base/io/elf.h"
#include "base/io/path.h"
#include "base/system/process.h"
#include "toolchain/launch/inputs.h"

#include <fcntl.h>

/* The exports of runtime/heap, and the section that they are in. */
static const char *const malloc_family[] = {
    "malloc",   "free",          "calloc",         "realloc",
    "memalign", "aligned_alloc", "posix_memalign", "malloc_usable_size",
    NULL,
};
static const char *const operators[] = {"_Znwm",   "_Znam",   "_ZdlPv", "_ZdaPv",
                                        "_ZdlPvm", "_ZdaPvm", NULL};
static const char ENTRY_SECTION[] = ".temper.heap";

/* These read, tune or bypass glibc's allocator, and a system-call filter may forbid madvise().
 * mtrace() and mcheck() are no obstacle: they act only with a preloaded library, which the
 * allocator stands aside for. */
static const char *const telling_imports[] = {
    "mallinfo",    "mallinfo2",       "mallopt",      "malloc_trim",     "malloc_stats",
    "malloc_info", "__*alloc_hook",   "__free_hook",  "__memalign_hook", "__libc_*alloc",
    "__libc_free", "__libc_memalign", "seccomp_load", "dlmopen",         NULL,
};

/* The allocator calls these. A project's stand-in for one might allocate, or count the calls. */
static const char *const relied_on[] = {
    "mmap",
    "munmap",
    "madvise",
    "sbrk",
    "getrandom",
    "dlsym",
    "dlvsym",
    "dl_iterate_phdr",
    "pthread_mutex_lock",
    "pthread_mutex_unlock",
    "pthread_key_create",
    "pthread_setspecific",
    NULL,
};

/* The names in a file's dynamic symbol table and dynamic section. */
struct dynamic_names {
    struct strings imported, needed;
    struct strings own;  /* defined by the project */
    struct strings ours; /* defined by the allocator, for every library to bind to */
};

static void read_symbols(Elf *elf, struct dynamic_names *names)
{
    GElf_Shdr header;
    size_t entries = elf_ndxscn(section_find(elf, ENTRY_SECTION, &header));
    Elf_Data *versions = elf_getdata(section_find(elf, ".gnu.version", &header), NULL);
    Elf_Data *symbols = elf_getdata(section_find(elf, ".dynsym", &header), NULL);
    GElf_Sym symbol;
    for (int i = 1; gelf_getsym(symbols, i, &symbol); i++) {
        const char *name = elf_strptr(elf, header.sh_link, symbol.st_name);
        GElf_Versym version = VER_NDX_GLOBAL;
        gelf_getversym(versions, i, &version);
        if (!name)
            continue;
        name = text_format("%s", name);
        if (symbol.st_shndx == SHN_UNDEF)
            strings_add(&names->imported, name);
        else if (symbol.st_shndx != entries)
            strings_add(&names->own, name);
        else if (version == VER_NDX_GLOBAL)
            strings_add(&names->ours, name);
    }
}

static void read_needed(Elf *elf, struct strings *needed)
{
    GElf_Shdr header;
    Elf_Data *entries = elf_getdata(section_find(elf, ".dynamic", &header), NULL);
    GElf_Dyn entry;
    for (int i = 0; gelf_getdyn(entries, i, &entry); i++) {
        const char *name =
            entry.d_tag == DT_NEEDED ? elf_strptr(elf, header.sh_link, entry.d_un.d_val) : NULL;
        if (name)
            strings_add(needed, text_format("%s", name));
    }
}

static struct dynamic_names dynamic_names_of(const char *path)
{
    struct dynamic_names names = {0};
    struct elf_file file = elf_file_open(path, O_RDONLY);
    read_symbols(file.elf, &names);
    read_needed(file.elf, &names.needed);
    elf_file_close(&file);
    return names;
}

static const char *first_match(const struct strings *names, const char *const *patterns)
{
    for (size_t i = 0; i < names->count; i++)
        if (text_matches(names->at[i], patterns))
            return names->at[i];
    return NULL;
}

static bool has_all(const struct strings *names, const char *const *wanted)
{
    while (*wanted && strings_has(names, *wanted))
        wanted++;
    return !*wanted;
}

/* A library that is loaded with RTLD_DEEPBIND would hand the allocator's blocks to glibc's free().
 * Only the sources can tell. */
static bool may_bind_deeply(const struct dynamic_names *names, const char *root)
{
    struct process grep = {.argv = LIST("grep", "-rqsw", "--include=*.[chCH]", "--include=*.cc",
                                        "--include=*.[ch]pp", "--include=*.[ch]xx", "RTLD_DEEPBIND",
                                        root),
                           .log = "/dev/null"};
    return strings_has(&names->imported, "dlopen") && process_run(&grep);
}

/* `subject` is "it" or a library's name. */
static void judge_file(const struct dynamic_names *names, const char *subject, const char *root,
                       struct heap_obstacles *obstacles)
{
    const char *own = first_match(&names->own, malloc_family);
    own = own ? own : first_match(&names->own, relied_on);
    const char *called = first_match(&names->imported, telling_imports);
    if (own)
        obstacles->to_malloc = text_format("%s has its own %s", subject,
                                           strings_has(&names->own, "malloc") ? "malloc" : own);
    else if (called)
        obstacles->to_malloc = text_format("%s calls %s", subject, called);
    else if (may_bind_deeply(names, root))
        obstacles->to_malloc = text_format("%s may load libraries with RTLD_DEEPBIND", subject);
    if (first_match(&names->own, operators))
        obstacles->to_new = text_format("%s has its own operator new or delete", subject);
}

/* The values of an option such as -L, whether joined to it or not. */
static struct strings values_of(const struct strings *words, const char *option)
{
    struct strings values = {0};
    for (size_t i = 0; i < words->count; i++) {
        const char *value = text_after(words->at[i], option);
        if (value && (*value || i + 1 < words->count))
            strings_add(&values, *value ? value : words->at[++i]);
    }
    return values;
}

static const char *find_library(const char *name, const struct strings *folders,
                                const struct compiler *compiler)
{
    const char *file = *name == ':' ? name + 1 : text_format("lib%s.so", name);
    for (size_t i = 0; i < folders->count; i++)
        if (path_exists(path_join(folders->at[i], file)))
            return path_join(folders->at[i], file);
    return compiler_library(compiler, file);
}

/* The linked program cannot tell: once the allocator is in it, the linker may drop a library whose
 * malloc() was all that it used. */
static struct strings named_libraries(const struct strings *words, const struct compiler *compiler)
{
    struct strings paths = {0}, folders = values_of(words, "-L"), names = values_of(words, "-l");
    for (size_t i = 0; i < names.count; i++) {
        if (text_matches(names.at[i], LIST("[cm]", "dl", "rt", "pthread", "stdc++", "c++*")))
            continue;
        const char *path = find_library(names.at[i], &folders, compiler);
        if (path)
            strings_add(&paths, path);
    }
    for (size_t i = 0; i < words->count; i++)
        if (text_matches(words->at[i], LIST("[!-]*.so", "[!-]*.so.[0-9]*")) &&
            !text_matches(path_name(words->at[i]), LIST("libc.so*", "libstdc++.*", "libc++*")))
            strings_add(&paths, words->at[i]);
    return paths;
}

/* The link's words, with those that -Wl passes on set free. */
static struct strings all_words(const struct hook_call *call)
{
    struct strings given = {0}, words = {0};
    strings_extend(&given, call->cmdline->words.at);
    strings_extend(&given, call->stage->link.at);
    strings_extend(&given, call->stage->link_dynamic.at);
    for (size_t i = 0; i < given.count; i++) {
        const char *passed = text_after(given.at[i], "-Wl,");
        strings_extend(&words, passed ? strings_split(passed, ",").at : LIST(given.at[i]));
    }
    return words;
}

static const char *obstacle_in_options(const struct hook_call *call, const struct strings *words)
{
    if (call->cmdline->static_link ||
        first_match(&call->stage->link_dynamic, LIST("-static", "-static-pie")))
        return "it is linked statically";
    if (first_match(words,
                    LIST("-fsanitize=*address*", "-fsanitize=*thread*", "-fsanitize=*leak*",
                         "-fsanitize=*memory*", "-fsanitize=*scudo*", "-fsanitize=*fuzzer*")))
        return "it has a sanitizer";
    link_words for_linker = link_words_of(call->cmdline);
    struct strings wrapped = link_wrapped(&for_linker);
    if (first_match(&wrapped, relied_on))
        return text_format("it wraps %s", first_match(&wrapped, relied_on));
    const char *option = first_match(
        words, LIST("-nostdlib", "-nodefaultlibs", "-nostartfiles", "-nolibc", "-m16", "-m32",
                    "-mx32", "-T*", "--script*", "-*specs=*musl*", "--sysroot*", "-lmcheck"));
    return option ? text_format("it is linked with %s", option) : NULL;
}

struct heap_obstacles heap_obstacles_before(const struct hook_call *call)
{
    struct strings words = all_words(call);
    struct heap_obstacles obstacles = {.to_malloc = obstacle_in_options(call, &words)};
    if (obstacles.to_malloc)
        return obstacles;
    obstacles.no_cxx_library =
        !call->cxx || first_match(&words, LIST("-static-libstdc++", "-nostdlib++"));
    struct strings libraries = named_libraries(&words, &call->stage->compiler);
    for (size_t i = 0; i < libraries.count && !obstacles.to_malloc; i++) {
        struct dynamic_names names = dynamic_names_of(libraries.at[i]);
        judge_file(&names, path_name(libraries.at[i]), call->stage->root, &obstacles);
    }
    return obstacles;
}

void heap_obstacles_after(const struct hook_call *call, struct heap_obstacles *obstacles)
{
    struct dynamic_names names = dynamic_names_of(call->linked);
    judge_file(&names, "it", call->stage->root, obstacles);
    if (!obstacles->to_malloc && !has_all(&names.ours, malloc_family))
        obstacles->to_malloc = "its link hides malloc or gives it a version";
    if (obstacles->no_cxx_library || obstacles->to_new)
        return;
    if (!first_match(&names.needed, LIST("libstdc++.so*", "libc++.so*")))
        obstacles->no_cxx_library = true;
    else if (!has_all(&names.ours, operators))
        obstacles->to_new = "its link hides operator new or gives it a version";
}
