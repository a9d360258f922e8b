/* What a gcc or clang command line asks for. */
#pragma once

#include "base/text.h"

enum cmdline_action {
    ACTION_QUERY,      /* no input, or no code wanted: --version, -print-*, -fsyntax-only */
    ACTION_PREPROCESS, /* -E, -M, -MM */
    ACTION_ASSEMBLY,   /* -S */
    ACTION_COMPILE,    /* -c, or a header to precompile */
    ACTION_LINK,       /* sources, if there are any, are compiled first */
};

enum word_role {
    WORD_OPTION,
    WORD_VALUE,   /* of the option before it */
    WORD_SOURCE,  /* C or C++ */
    WORD_HEADER,  /* to precompile */
    WORD_FOREIGN, /* a source in another language, such as assembly */
    WORD_OBJECT,  /* any other input: it goes to the linker */
};

struct cmdline {
    struct strings words; /* the arguments, with each @FILE replaced by what it holds */
    enum word_role *roles;
    const char **languages; /* for each input, the -x in effect, or NULL */
    bool had_response_file;

    enum cmdline_action action;
    struct strings sources; /* the WORD_SOURCE words; "-" is standard input */
    size_t headers, foreign_sources;
    const char *output;       /* -o's value, or NULL */
    const char *optimization; /* what follows the last -O: "2", "s", ""; NULL if there is none */
    bool debug_info;
    bool lto;          /* -flto is in effect */
    bool instrumented; /* has profile or coverage flags of its own, to generate or to use */
    bool shared, relocatable, static_link;
};

/* `arguments` is what follows the compiler's name, NULL-ended. The result lives until exit. */
struct cmdline cmdline_parse(const char *const *arguments);

/* Whether any option matches any of the NULL-ended shell patterns. */
bool cmdline_has(const struct cmdline *cmdline, const char *const *patterns);

/* The last option that matches, or "". */
const char *cmdline_last(const struct cmdline *cmdline, const char *const *patterns);

/* The place in `words` of the first source or header. There must be one. */
size_t cmdline_first_input(const struct cmdline *cmdline);
/* Whether the input at this place is C++, by its name or by -x. */
bool cmdline_is_cxx(const struct cmdline *cmdline, size_t input);

/* The words that compile just one of the inputs, which is given by its own pointer in `words`. They
 * have no -c, no -o, and nothing for the linker. */
struct strings cmdline_for_input(const struct cmdline *cmdline, const char *input);
/* The same, without the options that write other files. */
struct strings cmdline_for_source(const struct cmdline *cmdline, const char *source);

/* The object that a compile makes of one of its sources. */
const char *cmdline_object(const struct cmdline *cmdline, const char *source);

/* Whether this is a configure test of autoconf, CMake or Meson, run from the current folder. */
bool cmdline_is_probe(const struct cmdline *cmdline);
/* Whether the file belongs to such a test. */
bool is_probe_path(const char *path);

/* The command as it is, or if it is too long to run, with its arguments in a response file that
 * this process's children can read. */
struct strings command_within_limits(const struct strings *command);

/* The patterns of the options that ask for LTO or steer it. NULL-ended. */
extern const char *const lto_options[];
