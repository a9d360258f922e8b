#include "toolchain/rewrite.h"

#include "base/buffer.h"
#include "base/path.h"

#include <string.h>
#include <unistd.h>

/* The recipe alone decides on LTO. */
static const char *const lto_options[] = {
    "-flto", "-flto=*", "-flto-*", "-fno-lto", "-f*fat-lto-objects", "-f*use-linker-plugin", NULL,
};

/* These steer gcc's optimiser or its messages, mean nothing to a program, and stop clang. */
static const char *const gcc_tuning_options[] = {
    "-f*tree-*",
    "-f*ipa-*",
    "-f*gcse*",
    "-f*crossjumping",
    "-f*graphite*",
    "-floop-*",
    "-f*sched-*",
    "-f*var-tracking*",
    "-f*reorder-*",
    "-f*vect-cost-*",
    "-f*code-hoisting",
    "-f*partial-inlining",
    "-f*conserve-stack",
    "-f*devirtualize*",
    "-fdiagnostics-urls*",
    "-fanalyzer*",
    "-f*inline-small-functions",
    "-f*inline-functions-called-once",
    "-fopt-info*",
    NULL,
};

/* Old C that gcc 12 warns about and newer compilers reject, even under -w. */
static const char *const lenient_options[] = {
    "-w",
    "-Wno-error",
    "-Wno-implicit-function-declaration",
    "-Wno-implicit-int",
    "-Wno-int-conversion",
    "-Wno-incompatible-pointer-types",
    "-Wno-return-type",
    NULL,
};

const char *rewrite_obstacle(const struct stage *stage, const struct cmdline *cmdline,
                             const char *typed)
{
    if (cmdline->action == ACTION_ASSEMBLY)
        return "assembly was asked for";
    if (cmdline->instrumented)
        return "it has profile or coverage flags of its own";
    if (is_cxx_name(typed) && !stage->compiler.cxx)
        return text_format("%s has no C++ compiler", stage->compiler.name);
    bool clang = stage->compiler.kind == COMPILER_CLANG;
    /* The two compilers call different libraries. clang can link against gcc's. */
    if (cmdline_has(cmdline, LIST("-fopenmp")) && clang == is_gcc_name(typed) &&
        (cmdline->sources.count || !clang))
        return "it uses another compiler's OpenMP library";
    /* clang would take these and ignore them. Distributions harden their programs through them. */
    if (clang && cmdline_has(cmdline, LIST("-specs*", "--specs*")))
        return "it uses a gcc specs file";
    if (clang && cmdline_has(cmdline, LIST("-m16", "-m32", "-mx32")))
        return "it is for another ABI than temper's runtime";
    return NULL;
}

static bool is_dropped(const struct stage *stage, const char *option)
{
    if (strchr("DIULl", option[1]))
        return false;
    return text_matches(option, lto_options) ||
           (stage->dropped.count && text_matches(option, stage->dropped.at)) ||
           (stage->compiler.kind == COMPILER_CLANG && text_matches(option, gcc_tuning_options));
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
    if (!relocation->root || cmdline_has(cmdline, LIST("-dumpdir")))
        return;
    /* What gcc puts before the name of a profile, and mixes into those identifiers too. */
    const char *output = relocate(relocation, cmdline->output ? cmdline->output : "a");
    output += text_starts(output, "./") ? 2 : 0;
    strings_extend(arguments,
                   LIST("-dumpdir", cmdline->action == ACTION_LINK
                                        ? text_format("%s-", output)
                                        : text_copy(output, (size_t)(path_name(output) - output))));
}

static bool serves_only_output(const struct cmdline *cmdline, size_t i)
{
    const char *option = cmdline->words.at[i - (cmdline->roles[i] == WORD_VALUE)];
    return text_matches(option, LIST("-c", "-o*", "--output", "-M*", "-Wp,-M*", "-l*", "-Wl,*",
                                     "-Xlinker", "-save-temps*", "-gsplit-dwarf"));
}

/* With `only_source`, leaves out the other inputs and all that concerns the output. */
static struct strings user_arguments(const struct stage *stage, const struct cmdline *cmdline,
                                     const char *only_source)
{
    struct strings arguments = {0};
    struct relocation relocation = relocation_for(stage);
    strings_extend(&arguments, stage->defaults.at);
    if (isatty(STDERR_FILENO)) /* The compiler's own stderr will be a file. */
        strings_add(&arguments, "-fdiagnostics-color=always");
    for (size_t i = 0; i < cmdline->words.count; i++) {
        const char *word = cmdline->words.at[i];
        bool input = cmdline->roles[i] != WORD_OPTION && cmdline->roles[i] != WORD_VALUE;
        if (only_source && (input ? word != only_source : serves_only_output(cmdline, i)))
            continue;
        if (cmdline->roles[i] != WORD_OPTION || !is_dropped(stage, word))
            strings_add(&arguments, relocate_word(&relocation, cmdline, i));
    }
    finish_relocation(&relocation, cmdline, &arguments);
    return arguments;
}

static void add_link_flags(const struct stage *stage, const struct cmdline *cmdline,
                           unsigned options, struct strings *arguments)
{
    if (!(options & REWRITE_PLAIN_LINKER))
        strings_extend(arguments, stage->linker.at);
    if (cmdline->relocatable)
        return;
    if (options & REWRITE_FOR_GCC && stage->compiler.kind == COMPILER_CLANG &&
        cmdline_has(cmdline, LIST("-fopenmp")))
        strings_add(arguments, "-fopenmp=libgomp");
    if (cmdline_has(cmdline, LIST("-x*")))
        strings_extend(arguments, LIST("-x", "none"));
    strings_extend(arguments, stage->link.at);
    strings_extend(arguments, cmdline->shared        ? stage->link_library.at
                              : cmdline->static_link ? stage->link_static.at
                                                     : stage->link_dynamic.at);
}

struct strings rewrite_arguments(const struct stage *stage, const struct cmdline *cmdline,
                                 unsigned options)
{
    struct strings arguments = user_arguments(stage, cmdline, NULL);
    /* A file that its project builds with -O0 stays so. */
    bool unoptimized = cmdline->optimization && text_equal(cmdline->optimization, "0");
    for (size_t i = 0; (cmdline->sources.count || cmdline->headers) && i < stage->compile.count;
         i++) {
        const char *flag = stage->compile.at[i];
        if (!(unoptimized && text_starts(flag, "-O")) &&
            !(options & REWRITE_PLAIN_LINKER && text_matches(flag, lto_options)))
            strings_add(&arguments, flag);
    }
    if (cmdline->action == ACTION_LINK)
        add_link_flags(stage, cmdline, options, &arguments);
    if (options & REWRITE_LENIENT)
        strings_extend(&arguments, lenient_options);
    return arguments;
}

struct strings rewrite_for_source(const struct stage *stage, const struct cmdline *cmdline,
                                  const char *source)
{
    struct strings arguments = user_arguments(stage, cmdline, source);
    strings_extend(&arguments, lenient_options);
    return arguments;
}

void rewrite_link_order(struct cmdline *cmdline, unsigned seed)
{
    VEC(size_t) places = {0};
    for (size_t i = 0; i < cmdline->words.count; i++) {
        const char *name = path_name(cmdline->words.at[i]);
        if (cmdline->roles[i] == WORD_SOURCE ||
            (cmdline->roles[i] == WORD_OBJECT && text_ends(name, ".o") &&
             !text_matches(name, LIST("crt*", "[Sgr]crt1.o"))))
            vec_push(&places, i);
    }
    for (size_t i = places.count; i > 1; i--) {
        size_t a = places.at[i - 1], b = places.at[(size_t)rand_r(&seed) % i];
        const char *word = cmdline->words.at[a];
        enum word_role role = cmdline->roles[a];
        cmdline->words.at[a] = cmdline->words.at[b];
        cmdline->roles[a] = cmdline->roles[b];
        cmdline->words.at[b] = word;
        cmdline->roles[b] = role;
    }
    vec_free(&places);
}
