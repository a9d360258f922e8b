#include "toolchain/cmdline.h"

#include "base/buffer.h"
#include "base/io/file.h"
#include "base/io/path.h"
#include "base/memory.h"

#include <string.h>

const char *const lto_options[] = {
    "-flto", "-flto=*", "-flto-*", "-fno-lto", "-f*fat-lto-objects", "-f*use-linker-plugin", NULL,
};

/* Options whose value may be the next word. */
static const char *const options_with_value[] = {
    "-[oxIDULlTueBFAz]",
    "-M[FTQJ]",
    "-include",
    "-include-pch",
    "-imacros",
    "-idirafter",
    "-iprefix",
    "-iwithprefix*",
    "-isystem",
    "-isystem-after",
    "-isysroot",
    "-iquote",
    "-imultilib",
    "-ivfsoverlay",
    "-X*",
    "-mllvm",
    "-target",
    "-arch",
    "--param",
    "--sysroot",
    "--config",
    "-aux-info",
    "-dumpbase",
    "-dumpbase-ext",
    "-dumpdir",
    "-specs",
    "-wrapper",
    "-rpath",
    "-resource-dir",
    "--serialize-diagnostics",
    "-fdebug-compilation-dir",
    "--output",
    NULL,
};

static enum word_role input_role(const char *word, const char *language)
{
    if (language)
        return text_matches(language, LIST("c", "c++", "cpp-output", "c++-cpp-output"))
                   ? WORD_SOURCE
               : text_matches(language, LIST("c-header", "c++-header")) ? WORD_HEADER
                                                                        : WORD_FOREIGN;
    const char *dot = strrchr(word, '.');
    const char *type = dot ? dot + 1 : "";
    if (text_equal(type, "o"))
        return WORD_OBJECT;
    if (text_matches(type, LIST("[cCi]", "ii", "cc", "cp", "cpp", "cxx", "c++", "CPP")))
        return WORD_SOURCE;
    if (text_matches(type, LIST("[hH]", "hh", "hp", "hpp", "hxx", "h++", "tcc")))
        return WORD_HEADER;
    return text_matches(type, LIST("[sSmMfF]", "sx", "mm", "[fF][0-9][0-9]", "for", "ad[bs]", "cu",
                                   "cppm", "ll", "bc", "d", "go"))
               ? WORD_FOREIGN
               : WORD_OBJECT;
}

static void stop_at(struct cmdline *cmdline, enum cmdline_action action)
{
    if (action < cmdline->action)
        cmdline->action = action;
}

static void note_option(struct cmdline *cmdline, const char *option)
{
    if (text_equal(option, "-c"))
        stop_at(cmdline, ACTION_COMPILE);
    else if (text_equal(option, "-S"))
        stop_at(cmdline, ACTION_ASSEMBLY);
    else if (text_matches(option, LIST("-E", "-M", "-MM")))
        stop_at(cmdline, ACTION_PREPROCESS);
    else if (text_matches(option,
                          LIST("--version", "--help*", "-###", "-print-*", "--print-*",
                               "-dumpversion", "-dumpfullversion", "-dumpmachine", "-dumpspecs",
                               "-fsyntax-only", "--analyze", "-Wl,--version")))
        stop_at(cmdline, ACTION_QUERY);
    else if (option[1] == 'O')
        cmdline->optimization = option + 2;
    else if (text_matches(option, LIST("-g", "-g[0-3]", "-ggdb*", "-gdwarf", "-gdwarf-*", "-gmlt",
                                       "-gline-*", "-gfull")))
        cmdline->debug_info = !text_ends(option, "0");
    else if (text_matches(option, LIST("-flto", "-flto=*", "-fno-lto")))
        cmdline->lto = !text_equal(option, "-fno-lto");
    else if (text_matches(option, LIST("-f*profile*-generate*", "-fprofile*-use*", "-fprofile-arcs",
                                       "-fauto-profile*", "--coverage", "-coverage", "-pg")))
        cmdline->instrumented |= !text_starts(option, "-fno-");
    else if (text_matches(option, LIST("-shared", "--shared", "-Wl,-shared", "-Wl,--shared")))
        cmdline->shared = true;
    else if (text_matches(option, LIST("-r", "-Wl,-r", "-Wl,-r,*", "-Wl,-i", "-Wl,-Ur",
                                       "-Wl,--relocatable")))
        cmdline->relocatable = true;
    else if (text_matches(option, LIST("-static", "--static", "-static-pie")))
        cmdline->static_link = true;
}

/* libiberty reads response files exactly as gcc does. Its header clashes with base/memory.h. */
void expandargv(int *count, char ***words);

static void expand(const char *const *arguments, struct cmdline *cmdline)
{
    struct strings argv = {0};
    strings_add(&argv, "cc");
    strings_extend(&argv, arguments);
    int count = (int)argv.count;
    char **expanded = (char **)argv.at;
    expandargv(&count, &expanded);
    cmdline->had_response_file = expanded != (char **)argv.at;
    strings_extend(&cmdline->words, (const char *const *)expanded + 1);
}

struct cmdline cmdline_parse(const char *const *arguments)
{
    struct cmdline cmdline = {.action = ACTION_LINK};
    expand(arguments, &cmdline);
    cmdline.roles = forever_alloc(cmdline.words.count * sizeof *cmdline.roles);
    cmdline.languages = forever_alloc(cmdline.words.count * sizeof *cmdline.languages);
    const char *language = NULL;
    size_t objects = 0;
    for (size_t i = 0; i < cmdline.words.count; i++) {
        const char *word = cmdline.words.at[i];
        if (word[0] != '-' || !word[1]) {
            enum word_role role = cmdline.roles[i] = input_role(word, language);
            cmdline.languages[i] = language;
            if (role == WORD_SOURCE)
                strings_add(&cmdline.sources, word);
            cmdline.headers += role == WORD_HEADER;
            cmdline.foreign_sources += role == WORD_FOREIGN;
            objects += role == WORD_OBJECT;
            continue;
        }
        const char *value = word + 2;
        if (i + 1 < cmdline.words.count && text_matches(word, options_with_value)) {
            cmdline.roles[++i] = WORD_VALUE;
            value = cmdline.words.at[i];
        }
        if (word[1] == 'o' || text_equal(word, "--output"))
            cmdline.output = value;
        else if (word[1] == 'x')
            language = text_equal(value, "none") ? NULL : value;
        else if (word[1] == 'l' || (text_starts(word, "-Wl,") && text_ends(word, ".a")))
            objects++;
        else if (!strchr("DIUL", word[1]))
            note_option(&cmdline, word);
    }
    if (!cmdline.sources.count && !cmdline.foreign_sources && !objects)
        stop_at(&cmdline, cmdline.headers ? ACTION_COMPILE : ACTION_QUERY);
    return cmdline;
}

const char *cmdline_last(const struct cmdline *cmdline, const char *const *patterns)
{
    for (size_t i = cmdline->words.count; i-- > 0;)
        if (cmdline->roles[i] == WORD_OPTION && text_matches(cmdline->words.at[i], patterns))
            return cmdline->words.at[i];
    return "";
}

bool cmdline_has(const struct cmdline *cmdline, const char *const *patterns)
{
    return *cmdline_last(cmdline, patterns);
}

size_t cmdline_first_input(const struct cmdline *cmdline)
{
    size_t i = 0;
    while (cmdline->roles[i] != WORD_SOURCE && cmdline->roles[i] != WORD_HEADER)
        i++;
    return i;
}

bool cmdline_is_cxx(const struct cmdline *cmdline, size_t input)
{
    const char *language = cmdline->languages[input];
    return language ? text_starts(language, "c++")
                    : !text_matches(cmdline->words.at[input], LIST("*.[chi]"));
}

static struct strings words_for(const struct cmdline *cmdline, const char *input,
                                const char *const *left_out)
{
    const char *const *never_kept = LIST(
        "-c", "-o*", "--output", "-x*", "-[lLTuez]*", "-Wl,*", "-Xlinker", "-s", "-r", "-rdynamic",
        "-shared*", "-static*", "-pie", "-no-pie", "-nostartfiles", "-fuse-ld=*", "--ld-path=*");
    struct strings words = {0};
    for (size_t i = 0; i < cmdline->words.count; i++) {
        const char *word = cmdline->words.at[i];
        const char *option = cmdline->words.at[i - (cmdline->roles[i] == WORD_VALUE)];
        if (cmdline->roles[i] == WORD_OPTION || cmdline->roles[i] == WORD_VALUE) {
            bool only_looks_so = text_matches(option, LIST("-undef", "-emit-*"));
            if (only_looks_so ||
                !(text_matches(option, never_kept) || text_matches(option, left_out)))
                strings_add(&words, word);
        } else if (word == input) {
            if (cmdline->languages[i])
                strings_extend(&words, LIST("-x", cmdline->languages[i]));
            strings_add(&words, word);
        }
    }
    return words;
}

struct strings cmdline_for_input(const struct cmdline *cmdline, const char *input)
{
    return words_for(cmdline, input, LIST(NULL));
}

struct strings cmdline_for_source(const struct cmdline *cmdline, const char *source)
{
    return words_for(cmdline, source,
                     LIST("-M*", "-Wp,-M*", "-save-temps*", "-gsplit-dwarf", "--serialize-*"));
}

const char *cmdline_object(const struct cmdline *cmdline, const char *source)
{
    if (cmdline->output && cmdline->action == ACTION_COMPILE)
        return cmdline->output;
    const char *name = path_name(source), *dot = strrchr(name, '.');
    return text_format("%.*s.o", (int)(dot ? (size_t)(dot - name) : strlen(name)), name);
}

bool is_probe_path(const char *path)
{
    return text_matches(path_name(path),
                        LIST("conftest", "conftest.*", "conftest[0-9]*", "libconftest.*")) ||
           text_matches(path_absolute(path),
                        LIST("*/CMakeFiles/CMakeTmp/*", "*/CMakeFiles/CMakeScratch/*",
                             "*/CMakeFiles/*/CompilerId*", "*/CMakeFiles/_CMakeLTOTest-*",
                             "*/CMakeFiles/cmTC_*", "*/meson-private/*"));
}

bool cmdline_is_probe(const struct cmdline *cmdline)
{
    for (size_t i = 0; i < cmdline->sources.count; i++)
        if (is_probe_path(cmdline->sources.at[i]))
            return true;
    return is_probe_path(cmdline->output ? cmdline->output : "a.out");
}

static const char *response_file_text(const char *const *words)
{
    struct buffer text = {0};
    for (; *words; words++) {
        buffer_add_text(&text, "\"");
        for (const char *c = *words; *c; c++)
            buffer_printf(&text, strchr("\"\\", *c) ? "\\%c" : "%c", *c);
        buffer_add_text(&text, "\"\n");
    }
    return buffer_finish(&text);
}

struct strings command_within_limits(const struct strings *command)
{
    enum { LONGEST = 100000 }; /* gcc passes its options on in one variable, of up to 128 KiB. */
    size_t size = 0;
    for (size_t i = 0; i < command->count; i++)
        size += strlen(command->at[i]) + 1;
    if (size <= LONGEST)
        return *command;
    const char *text = response_file_text(command->at + 1);
    const char *path = file_in_memory(text, strlen(text));
    if (!path)
        return *command;
    struct strings shorter = {0};
    strings_extend(&shorter, LIST(command->at[0], text_format("@%s", path)));
    return shorter;
}
