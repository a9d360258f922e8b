#include "toolchain/meaning/habits.h"

#include "base/io/file.h"
#include "base/io/folder.h"
#include "base/io/path.h"
#include "base/system/process.h"
#include "toolchain/files/fields.h"

#include <string.h>

static bool run_for_answer(const char *const *command, struct buffer *answer)
{
    return process_run(&(struct process){
        .argv = command, .env = LIST("LC_ALL=C"), .output = answer, .errors = answer});
}

const char *habits_ask(const struct habits *habits, const char *const *arguments)
{
    struct strings command = {0};
    strings_add(&command, habits->program);
    strings_extend(&command, arguments);
    struct stat program = {0};
    stat(habits->program, &program);
    const char *question =
        text_format("%lld %s", (long long)program.st_mtime, shell_command(command.at));
    const char *folder = path_join(habits->folder, "answers");
    const char *path = path_join(folder, fields_digest(question, strlen(question)));
    struct buffer answer = {0};
    if (!file_read(path, &answer) && run_for_answer(command.at, &answer) && folder_make(folder))
        file_write(path, answer.bytes, answer.size, OUTPUT_CACHED);
    return buffer_finish(&answer);
}

bool habits_learn(const char *program, const char *folder, struct habits *habits)
{
    *habits = (struct habits){.program = program, .folder = folder};
    struct strings lines = strings_split(habits_ask(habits, LIST("-###", "/dev/null")), "\n");
    for (size_t i = 0; i < lines.count; i++) {
        const char *line = lines.at[i], *clang = strstr(line, "clang version ");
        if (text_starts(line, "Target: ")) {
            habits->target = strchr(line, ' ') + 1;
        } else if (line[0] == ' ') {
            habits->link = strings_split(line, " \"");
        } else if (clang || text_starts(line, "gcc version ")) {
            habits->kind = clang ? COMPILER_CLANG : COMPILER_GCC;
            habits->major = (int)strtol(strstr(line, " version ") + strlen(" version "), NULL, 10);
        }
    }
    return habits->target && habits->major;
}

bool habits_share_target(const struct habits *a, const struct habits *b)
{
    const char *const *with_glibc = LIST("*-linux", "*-linux-gnu");
    return text_equal(a->target, b->target) ||
           (strncmp(a->target, b->target, strcspn(a->target, "-") + 1) == 0 &&
            text_matches(a->target, with_glibc) && text_matches(b->target, with_glibc));
}

/* The first word of the linker's command that matches. */
static const char *link_word(const struct habits *habits, const char *pattern)
{
    for (size_t i = 0; i < habits->link.count; i++)
        if (text_matches(habits->link.at[i], LIST(pattern)))
            return habits->link.at[i];
    return NULL;
}

/* The C and C++ libraries, with their headers. */
static void carry_libraries(const struct habits *typed, const struct habits *staged,
                            struct strings *flags)
{
    if (staged->kind != COMPILER_CLANG)
        return;
    if (!habits_share_target(typed, staged))
        strings_add(flags, text_format("--target=%s", typed->target));
    const char *sysroot = link_word(typed, "--sysroot=*");
    if (sysroot)
        strings_add(flags, sysroot);
    const char *wanted = link_word(typed, "/*/crtbegin*.o");
    const char *found = link_word(staged, "/*/crtbegin*.o");
    if (wanted && found && staged->major >= 16 &&
        !path_same_file(path_join(path_folder(wanted), "crtbegin.o"),
                        path_join(path_folder(found), "crtbegin.o")))
        strings_add(flags, text_format("--gcc-install-dir=%s", path_folder(wanted)));
}

static const char *macros_of(const struct habits *habits, bool cxx)
{
    return habits_ask(habits, LIST("-O2", "-E", "-dM", "-x", cxx ? "c++" : "c", "/dev/null"));
}

/* Each standard's flag, by the first year that its macro may show, as a draft's does. */
static const char *standard_flag(const char *macros, bool cxx)
{
    static const struct {
        int from;
        const char *c, *cxx;
    } standards[] = {
        {202400, "gnu2y", "gnu++2c"}, {202100, "gnu2x", "gnu++2b"}, {202000, "gnu2x", "gnu++20"},
        {201700, "gnu17", "gnu++17"}, {201400, "gnu11", "gnu++14"}, {201100, "gnu11", "gnu++11"},
        {199900, "gnu99", "gnu++98"}, {0, "gnu89", "gnu++98"},
    };
    int year = macro_number(macros, cxx ? "__cplusplus" : "__STDC_VERSION__");
    size_t i = 0;
    while (year < standards[i].from)
        i++;
    return text_format("-std=%s", cxx ? standards[i].cxx : standards[i].c);
}

/* The flag for each default that shows as a macro, and for its absence. */
static const struct {
    const char *macro, *with, *without;
} switches[] = {
    {"__PIE__", "-fPIE", "-fno-pie"},
    {"__SSP_STRONG__", "-fstack-protector-strong", NULL},
    {"__SSP_STRONG__", "-fstack-clash-protection", NULL}, /* It has no macro, but goes with it. */
    {"__CET__", "-fcf-protection", NULL},
    {"_GLIBCXX_ASSERTIONS", "-D_GLIBCXX_ASSERTIONS", NULL},
};

void habits_carry_to_compile(const struct habits *typed, const struct habits *staged, bool cxx,
                             struct strings *flags)
{
    if (path_same_file(typed->program, staged->program))
        return;
    carry_libraries(typed, staged, flags);
    const char *wanted = macros_of(typed, cxx), *found = macros_of(staged, cxx);
    if (!*wanted)
        return;
    if (!text_equal(standard_flag(wanted, cxx), standard_flag(found, cxx)))
        strings_add(flags, standard_flag(wanted, cxx));
    for (size_t i = 0; i < COUNT(switches); i++) {
        bool on = macro_number(wanted, switches[i].macro);
        if (on != (macro_number(found, switches[i].macro) != 0))
            strings_extend(flags, LIST(on ? switches[i].with : switches[i].without));
    }
    int fortify = macro_number(wanted, "_FORTIFY_SOURCE");
    if (fortify > macro_number(found, "_FORTIFY_SOURCE"))
        strings_extend(flags,
                       LIST("-U_FORTIFY_SOURCE", text_format("-D_FORTIFY_SOURCE=%d", fortify)));
    if (typed->major < (typed->kind == COMPILER_GCC ? 10 : 11))
        strings_add(flags, "-fcommon");
}

/* Whether the linker is told so before the user's inputs. */
static bool links_as_needed(const struct habits *habits)
{
    bool as_needed = false;
    for (size_t i = 0; i < habits->link.count && !text_equal(habits->link.at[i], "/dev/null"); i++)
        if (text_matches(habits->link.at[i], LIST("--as-needed", "--no-as-needed")))
            as_needed = text_equal(habits->link.at[i], "--as-needed");
    return as_needed;
}

void habits_carry_to_link(const struct habits *typed, const struct habits *staged,
                          bool dynamic_program, struct strings *flags, struct strings *last)
{
    if (path_same_file(typed->program, staged->program))
        return;
    carry_libraries(typed, staged, flags);
    strings_add(flags, links_as_needed(typed) ? "-Wl,--as-needed" : "-Wl,--no-as-needed");
    bool has_sysroot = link_word(typed, "--sysroot=*");
    bool pie = strings_has(&typed->link, "-pie");
    if (dynamic_program && pie != strings_has(&staged->link, "-pie"))
        strings_add(flags, pie ? "-pie" : "-no-pie");
    for (size_t i = 0; i < typed->link.count; i++) {
        const char *word = typed->link.at[i], *value = typed->link.at[i + 1];
        if (text_equal(word, "/dev/null"))
            flags = last;
        else if (value && text_matches(word, LIST("-z", "-rpath", "-rpath-link")) &&
                 !strings_has(&staged->link, value))
            strings_extend(flags, LIST("-Xlinker", word, "-Xlinker", value));
        else if (text_matches(word, LIST("--hash-style=*", "-*able-new-dtags")))
            strings_extend(flags, LIST("-Xlinker", word));
        else if (has_sysroot && value && text_equal(word, "-L"))
            strings_extend(last, LIST(word, value));
        else if (has_sysroot && text_starts(word, "-L"))
            strings_add(last, word);
        else if (text_equal(word, "--build-id")) /* lld's own kind is shorter than rpm accepts. */
            strings_add(flags, "-Wl,--build-id=sha1");
    }
}
