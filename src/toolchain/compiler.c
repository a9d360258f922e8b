#include "toolchain/compiler.h"

#include "base/io/path.h"
#include "base/system/process.h"

#include <dirent.h>
#include <string.h>

/* "x86_64-linux-gnu-g++-12" is the prefix "x86_64-linux-gnu-", the tool "g++" and the suffix
 * "-12". */
struct tool_name {
    const char *prefix, *tool, *suffix;
};

static struct tool_name split_name(const char *name)
{
    const char *dash = strrchr(name, '-');
    const char *suffix =
        dash && dash[1] && !dash[1 + strspn(dash + 1, "0123456789.")] ? dash : strchr(name, '\0');
    const char *stem = text_copy(name, (size_t)(suffix - name));
    const char *tool = strrchr(stem, '-') ? strrchr(stem, '-') + 1 : stem;
    return (struct tool_name){text_copy(stem, (size_t)(tool - stem)), tool, suffix};
}

bool is_cxx_name(const char *name)
{
    return text_matches(split_name(name).tool, LIST("c++", "g++", "clang++"));
}

bool is_compiler_name(const char *name)
{
    struct tool_name parts = split_name(name);
    return (is_cxx_name(name) || text_matches(parts.tool, LIST("cc", "gcc", "clang"))) &&
           (!*parts.prefix || text_matches(parts.prefix, LIST("*-linux-*", "*-linux-")));
}

/* The program beside `path` whose name has `tool` in place of its own. */
static const char *sibling(const char *path, const char *tool)
{
    struct tool_name parts = split_name(path_name(path));
    return path_find_program(
        text_format("%s/%s%s%s", path_folder(path), parts.prefix, tool, parts.suffix));
}

const char *command_output(const char *const *argv)
{
    struct buffer output = {0};
    struct process process = {.argv = argv, .log = "/dev/null"};
    bool ok = process_capture(&process, &output);
    const char *text = buffer_finish(&output);
    return ok ? text : NULL;
}

int macro_number(const char *macros, const char *name)
{
    const char *definition = text_format("#define %s ", name);
    const char *found = strstr(macros, definition);
    return found ? (int)strtol(found + strlen(definition), NULL, 10) : 0;
}

static bool identify(const char *path, struct compiler *compiler)
{
    const char *macros = command_output(LIST(path, "-E", "-dM", "-x", "c", "/dev/null"));
    if (!macros || !macro_number(macros, "__GNUC__"))
        return fail("cannot use '%s': it is neither clang nor gcc", path);
    bool clang = macro_number(macros, "__clang__");
    int major = macro_number(macros, clang ? "__clang_major__" : "__GNUC__");
    *compiler = (struct compiler){
        .kind = clang ? COMPILER_CLANG : COMPILER_GCC,
        .major = major,
        .name = text_format("%s-%d", clang ? "clang" : "gcc", major),
        .version = text_format(
            "%d.%d.%d", major, macro_number(macros, clang ? "__clang_minor__" : "__GNUC_MINOR__"),
            macro_number(macros, clang ? "__clang_patchlevel__" : "__GNUC_PATCHLEVEL__")),
        .cc = path,
    };
    const char *tool = split_name(path_name(path)).tool;
    bool generic = text_matches(tool, LIST("cc", "c++"));
    if (is_cxx_name(tool)) {
        const char *cc = sibling(path, generic ? "cc" : clang ? "clang" : "gcc");
        if (!cc)
            return fail("cannot use '%s': there is no C compiler beside it", path);
        compiler->cc = cc;
    }
    compiler->cxx = sibling(path, generic ? "c++" : clang ? "clang++" : "g++");
    if (!compiler->cxx && clang)
        compiler->cxx = compiler_tool(compiler, "clang++");
    int oldest = clang ? OLDEST_CLANG : OLDEST_GCC;
    return major >= oldest ||
           fail("cannot use '%s': it is version %d, and temper needs %d or later", path, major,
                oldest);
}

/* Whether `path` only stands in for a compiler, as the links in ccache's folder do. */
static bool is_wrapper(const char *path)
{
    const char *real = path_real(path);
    return !real || text_matches(path_name(real), LIST("ccache", "sccache", "distcc", "icecc"));
}

static struct strings path_folders(void)
{
    const char *search = getenv("PATH");
    return strings_split(search ? search : "", ":");
}

static const char *find_driver(const char *name)
{
    if (strchr(name, '/'))
        return path_find_program(path_absolute(name));
    struct strings folders = path_folders();
    for (size_t i = 0; i < folders.count; i++) {
        const char *path = path_find_program(path_absolute(path_join(folders.at[i], name)));
        if (path && !is_wrapper(path))
            return path;
    }
    return NULL;
}

bool compiler_find(const char *program, struct compiler *compiler)
{
    const char *path = find_driver(program);
    if (path)
        return identify(path, compiler);
    compiler_list installed = compilers_installed();
    bool found = false;
    for (size_t i = 0; !found && i < installed.count; i++) {
        const char *name = installed.at[i].name;
        found = text_equal(name, program) || text_equal(split_name(name).tool, program);
        *compiler = installed.at[i];
    }
    vec_free(&installed);
    if (!found) {
        fail("cannot find the compiler '%s'", program);
        fail_hint("'temper doctor' lists the compilers that are installed");
    }
    return found;
}

bool is_linker_name(const char *name)
{
    return text_matches(split_name(name).tool,
                        LIST("ld", "ld.bfd", "ld.gold", "ld.lld", "ld.mold"));
}

static struct strings names_on_path(const char *const *patterns, bool (*is_wanted)(const char *))
{
    struct strings names = {0}, folders = path_folders();
    for (size_t i = 0; i < folders.count; i++) {
        DIR *folder = opendir(folders.at[i]);
        for (struct dirent *entry; folder && (entry = readdir(folder));)
            if (text_matches(entry->d_name, patterns) && is_wanted(entry->d_name) &&
                !strings_has(&names, entry->d_name))
                strings_add(&names, text_format("%s", entry->d_name));
        if (folder)
            closedir(folder);
    }
    strings_sort(&names);
    return names;
}

struct strings compiler_names(void)
{
    return names_on_path(LIST("*cc*", "*++*", "*clang*"), is_compiler_name);
}

struct strings linker_names(void)
{
    return names_on_path(LIST("ld*", "*-ld*"), is_linker_name);
}

static int by_preference(const void *left, const void *right)
{
    const struct compiler *a = left, *b = right;
    return a->kind != b->kind ? (int)a->kind - (int)b->kind : b->major - a->major;
}

compiler_list compilers_installed(void)
{
    compiler_list found = {0};
    struct strings names = compiler_names(), seen = {0};
    /* Backwards, so that "clang-14" stands for the program rather than its alias "clang". */
    for (size_t i = names.count; i-- > 0;) {
        if (!text_matches(names.at[i], LIST("clang", "clang-*", "gcc", "gcc-*")))
            continue;
        const char *path = find_driver(names.at[i]);
        const char *real = path ? path_real(path) : NULL;
        struct compiler compiler;
        if (!real || strings_has(&seen, real) || !identify(path, &compiler) ||
            strings_has(&seen, compiler.name))
            continue;
        strings_extend(&seen, LIST(real, compiler.name));
        vec_push(&found, compiler);
    }
    vec_sort(&found, by_preference);
    return found;
}

bool compiler_default(struct compiler *compiler)
{
    compiler_list installed = compilers_installed();
    bool found = installed.count > 0;
    if (found)
        *compiler = installed.at[0];
    vec_free(&installed);
    return found ||
           fail("cannot find clang %d or gcc %d or later on PATH", OLDEST_CLANG, OLDEST_GCC);
}

const char *compiler_tool(const struct compiler *compiler, const char *tool)
{
    const char *real = path_real(compiler->cc);
    if (!real)
        return NULL;
    if (compiler->kind == COMPILER_GCC)
        return sibling(real, tool);
    const char *own = path_find_program(path_join(path_folder(real), tool));
    return own ? own : path_find_program(text_format("%s-%d", tool, compiler->major));
}

static const char *existing_path(const char *answer)
{
    const char *path = answer ? text_copy(answer, strcspn(answer, "\n")) : "";
    return path[0] == '/' && path_exists(path) ? path : NULL;
}

const char *compiler_library(const struct compiler *compiler, const char *file)
{
    return existing_path(
        command_output(LIST(compiler->cc, text_format("-print-file-name=%s", file))));
}

const char *compiler_profile_runtime(const struct compiler *compiler)
{
    /* The runtime is named like the builtins library, whose path clang can print. */
    const char *builtins =
        command_output(LIST(compiler->cc, "--rtlib=compiler-rt", "-print-libgcc-file-name"));
    const char *word = builtins ? strstr(path_name(builtins), "builtins") : NULL;
    return word ? existing_path(text_format("%.*sprofile%s", (int)(word - builtins), builtins,
                                            word + strlen("builtins")))
                : NULL;
}
