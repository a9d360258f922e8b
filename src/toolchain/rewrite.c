#include "toolchain/rewrite.h"

#include "base/buffer.h"
#include "base/io/path.h"
#include "repo/layout.h"
#include "toolchain/meaning/options.h"
#include "toolchain/plugin/plugin.h"
#include "toolchain/repository.h"

#include <string.h>
#include <unistd.h>

/* Old C that gcc 12 warns about and newer compilers reject, even under -w. */
static const char *const old_c_options[] = {
    "-Wno-implicit-function-declaration", "-Wno-implicit-int", "-Wno-int-conversion",
    "-Wno-incompatible-pointer-types",    "-Wno-return-type",  NULL,
};

static bool is_among(const char *option, const struct strings *patterns)
{
    return patterns->count && text_matches(option, patterns->at);
}

static bool is_dropped(const struct stage *stage, const char *option, unsigned options)
{
    if (strchr("DIULl", option[1]))
        return false;
    bool clang = stage->compiler.kind == COMPILER_CLANG;
    /* The recipe alone decides on LTO. */
    if (text_matches(option, lto_options) || is_among(option, &stage->dropped) ||
        is_among(option, &stage->dropped_from_links))
        return true;
    if (options & REWRITE_FOR_GCC)
        return clang && gcc_option_fate(option) != OPTION_PASSED;
    /* gcc refuses the warnings that only clang has. */
    return !clang && options & REWRITE_LENIENT && text_matches(option, LIST("-W?[!,]*"));
}

/* gcc identifies a static function by the path of its file, as typed, and names a profile after the
 * path of its object. For a profile to apply in another folder, gcc must not see the project's. */
struct relocation {
    const char *root; /* NULL: leave paths alone */
    const char *up;   /* the root from the current folder: "./" or "../../" */
    bool used;
};

static struct relocation relocation_for(const struct stage *stage)
{
    const char *below = path_inside(path_absolute("."), stage->root);
    if (stage->compiler.kind != COMPILER_GCC || !below)
        return (struct relocation){0};
    struct buffer up = {0};
    for (size_t depth = strings_split(below, "/").count; depth > 1; depth--)
        buffer_add_text(&up, "../");
    return (struct relocation){stage->root, up.size ? buffer_finish(&up) : "./", false};
}

static const char *relocate(struct relocation *relocation, const char *path)
{
    const char *rest = relocation->root ? path_inside(path, relocation->root) : NULL;
    relocation->used |= rest != NULL;
    return rest ? text_format("%s%s", relocation->up, rest) : path;
}

static const char *relocate_word(struct relocation *relocation, const struct cmdline *cmdline,
                                 size_t i)
{
    const char *word = cmdline->words.at[i];
    if (cmdline->roles[i] == WORD_OPTION && word[1] == 'I')
        return text_format("-I%s", relocate(relocation, word + 2));
    if (cmdline->roles[i] == WORD_VALUE && text_equal(cmdline->words.at[i - 1], "-dumpdir")) {
        const char *prefix = relocate(relocation, word);
        return prefix + (text_starts(prefix, "./") ? 2 : 0);
    }
    bool names_input = cmdline->roles[i] == WORD_VALUE &&
                       text_matches(cmdline->words.at[i - 1], LIST("-I", "-include", "-iquote"));
    return cmdline->roles[i] == WORD_SOURCE || names_input ? relocate(relocation, word) : word;
}

static void finish_relocation(struct relocation *relocation, const struct cmdline *cmdline,
                              struct strings *arguments)
{
    if (relocation->used &&
        !cmdline_has(cmdline, LIST("-ffile-prefix-map=*", "-fmacro-prefix-map=*")))
        strings_add(arguments, text_format("-fmacro-prefix-map=%s=%s/", relocation->up,
                                           relocation->root)); /* __FILE__ stays as it was. */
    if (!relocation->root || cmdline->action == ACTION_LINK ||
        cmdline_has(cmdline, LIST("-dumpdir")))
        return;
    /* What gcc puts before the name of a profile, and mixes into those identifiers too. */
    const char *output = relocate(relocation, cmdline->output ? cmdline->output : "a");
    output += text_starts(output, "./") ? 2 : 0;
    strings_extend(arguments,
                   LIST("-dumpdir", text_copy(output, (size_t)(path_name(output) - output))));
}

static struct strings user_arguments(const struct stage *stage, const struct cmdline *cmdline,
                                     const struct cmdline *whole, unsigned options)
{
    struct strings arguments = {0};
    struct relocation relocation = relocation_for(stage);
    strings_extend(&arguments, stage->defaults.at);
    if (isatty(STDERR_FILENO)) /* The compiler's own stderr will be a file. */
        strings_add(&arguments, "-fdiagnostics-color=always");
    for (size_t i = 0; i < cmdline->words.count; i++)
        if (cmdline->roles[i] != WORD_OPTION || !is_dropped(stage, cmdline->words.at[i], options))
            strings_add(&arguments, relocate_word(&relocation, cmdline, i));
    finish_relocation(&relocation, whole, &arguments);
    return arguments;
}

static bool uses_lto(const struct stage *stage, unsigned options)
{
    return stage->lto && !(options & (REWRITE_NO_LTO | REWRITE_PLAIN_LINKER));
}

struct strings stage_compile_flags(const struct stage *stage)
{
    struct strings flags = {0};
    strings_extend(&flags, stage->compile.at);
    for (size_t i = 0; i < stage->llvm.count; i++)
        strings_extend(&flags, LIST("-mllvm", stage->llvm.at[i]));
    for (size_t i = 0; i + 1 < stage->plugin.count; i += 2)
        plugin_add(&flags, stage->plugin.at[i], stage->plugin.at[i + 1]);
    if (stage->repository)
        strings_add(&flags, text_format("-fpass-plugin=%s", path_resource(REPO_PLUGIN)));
    return flags;
}

void stage_set_environment(const struct stage *stage)
{
    if (stage->repository)
        setenv(REPO_VARIABLE, stage->repository, 1);
}

static void add_compile_flags(const struct stage *stage, const struct cmdline *cmdline,
                              unsigned options, struct strings *arguments)
{
    /* A file that its project builds with -O0 stays so. */
    bool unoptimized = cmdline->optimization && text_equal(cmdline->optimization, "0");
    /* The repository's keys tell which plugins were loaded, so all stages load the same. */
    if (stage->repository && !stage->plugin.count)
        plugin_load(arguments);
    struct strings flags = stage_compile_flags(stage);
    for (size_t i = 0; i < flags.count; i++)
        if (!(unoptimized && text_starts(flags.at[i], "-O")))
            strings_add(arguments, flags.at[i]);
    /* In a build folder beside the project, gcc's profiles are named from the folder above both. */
    const char *here = path_absolute("."), *above = path_folder(stage->root);
    if (stage->compiler.kind == COMPILER_GCC && cmdline->sources.count &&
        !path_inside(here, stage->root) && path_inside(here, above))
        strings_add(arguments, text_format("-fprofile-prefix-path=%s", above));
    if (uses_lto(stage, options))
        strings_extend(arguments, LIST(dialect_of(stage->compiler.kind)->lto[stage->lto],
                                       options & REWRITE_FAT ? "-ffat-lto-objects" : NULL));
}

static void add_linker_flags(const struct stage *stage, unsigned options, struct strings *arguments)
{
    /* The last three make lld do as GNU ld does: accept a version script that names a missing
     * symbol, keep the sections that __start_NAME refers to, and look in archives for a common's
     * value. */
    if (stage->lld)
        strings_extend(arguments, LIST("-fuse-ld=lld", text_format("--ld-path=%s", stage->lld),
                                       "-Wl,--undefined-version", "-Wl,-z,nostart-stop-gc",
                                       "-Wl,--fortran-common"));
    strings_extend(arguments, stage->linker.at);
    if (!uses_lto(stage, options))
        return;
    const struct dialect *dialect = dialect_of(stage->compiler.kind);
    strings_extend(arguments, LIST(dialect->lto[stage->lto], dialect->lto_link[stage->lto]));
    for (size_t i = 0; i < stage->llvm.count; i++)
        strings_add(arguments, text_format("-Wl,-mllvm,%s", stage->llvm.at[i]));
    if (stage->lto_cache)
        strings_extend(arguments,
                       LIST("-Xlinker", text_format("--thinlto-cache-dir=%s", stage->lto_cache)));
}

static struct strings link_flags(const struct stage *stage, bool shared, bool is_static,
                                 bool for_lld)
{
    struct strings all = {0}, flags = {0};
    strings_extend(&all, stage->link.at);
    strings_extend(&all, shared      ? stage->link_library.at
                         : is_static ? stage->link_static.at
                                     : stage->link_dynamic.at);
    for (size_t i = 0; i < all.count; i++)
        if (for_lld || !text_starts(all.at[i], "-Wl,-mllvm,"))
            strings_add(&flags, all.at[i]);
    return flags;
}

static void add_link_flags(const struct stage *stage, const struct cmdline *cmdline,
                           unsigned options, struct strings *arguments)
{
    bool own_linker = !(options & REWRITE_PLAIN_LINKER);
    if (own_linker)
        add_linker_flags(stage, options, arguments);
    strings_extend(
        arguments,
        link_flags(stage, cmdline->shared, cmdline->static_link, own_linker && stage->lld).at);
}

static void add_leniency(const struct stage *stage, const struct cmdline *cmdline,
                         struct strings *arguments)
{
    strings_extend(arguments, LIST("-w", "-Wno-error"));
    bool is_c = cmdline->sources.count && !cmdline_is_cxx(cmdline, cmdline_first_input(cmdline));
    if (is_c) /* See runtime/libc/include/temper/string.h. */
        strings_add(arguments, "-D__TEMPER_LENIENT");
    if (is_c || stage->compiler.kind == COMPILER_CLANG) /* gcc objects to them elsewhere. */
        strings_extend(arguments, old_c_options);
}

struct strings rewrite_arguments(const struct stage *stage, const struct cmdline *cmdline,
                                 unsigned options)
{
    struct strings arguments = user_arguments(stage, cmdline, cmdline, options);
    (cmdline->action == ACTION_LINK ? add_link_flags : add_compile_flags)(stage, cmdline, options,
                                                                          &arguments);
    if (options & REWRITE_LENIENT)
        add_leniency(stage, cmdline, &arguments);
    return arguments;
}

struct strings rewrite_for_source(const struct stage *stage, const struct cmdline *cmdline,
                                  const char *source)
{
    struct cmdline alone = cmdline_parse(cmdline_for_source(cmdline, source).at);
    struct strings arguments = user_arguments(stage, &alone, cmdline, REWRITE_FOR_GCC);
    add_leniency(stage, cmdline, &arguments);
    return arguments;
}

struct strings rewrite_runtime(const struct stage *stage, bool shared, bool is_static)
{
    struct strings flags = link_flags(stage, shared, is_static, false), arguments = {0};
    for (size_t i = 0; i < flags.count; i++) {
        const char *flag = flags.at[i], *list = text_after(flag, "-Wl,");
        if (list)
            strings_extend(&arguments, strings_split(list, ",").at);
        else if (text_equal(flag, "-Xlinker"))
            strings_add(&arguments, flags.at[++i]);
        else if (text_matches(flag, LIST("/*", "-l*")))
            strings_add(&arguments, flag);
    }
    strings_extend(&arguments, stage->runtime.at);
    return arguments;
}

struct strings stage_describe(const struct stage *stage)
{
    struct strings compile = {0}, link = {0}, lines = {0};
    struct cmdline program = {.action = ACTION_LINK};
    strings_add(&compile, stage->compiler.name);
    strings_extend(&compile, stage->defaults.at);
    add_compile_flags(stage, &program, 0, &compile);
    strings_add(&link, stage->compiler.name);
    add_link_flags(stage, &program, 0, &link);
    strings_extend(&lines, LIST(text_format("compile: %s", shell_command(compile.at)),
                                text_format("link: %s", shell_command(link.at))));
    return lines;
}
