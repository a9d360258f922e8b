#include "toolchain/plugin/cc.h"

#include "base/io/path.h"
#include "profile/read.h"
#include "sample/step.h"
#include "toolchain/cmdline.h"
#include "toolchain/plugin/plugin.h"
#include "toolchain/repository.h"
#include "toolchain/rewrite.h"

#include <string.h>

static bool is_gcc(const char *program)
{
    const char *real = plugin_real_compiler(program);
    return real && text_matches(path_name(real), LIST("*gcc*", "*g++*"));
}

static bool add_gcc_profile(const char *profile, enum profile_format format, struct strings *flags)
{
    if (format == FORMAT_RAW || format == FORMAT_INDEXED)
        return fail("gcc cannot use '%s': it is a profile for clang", profile);
    if (path_is_folder(profile) || text_ends(profile, ".gcda"))
        strings_add(flags, text_format("-fprofile-use=%s", profile));
    else
        sample_flags_for_use((struct sample_compiler){true, OLDEST_GCC}, profile, flags);
    return true;
}

static bool add_clang_profile(const char *profile, enum profile_format format,
                              struct strings *flags)
{
    enum profile_kind kind;
    if (format == FORMAT_EMPTY)
        return fail("cannot use '%s': it is empty", profile);
    if (!profile_probe(profile, &kind))
        return false;
    if (kind == KIND_NONE) {
        sample_flags_for_use((struct sample_compiler){false, OLDEST_CLANG}, profile, flags);
    } else if (format == FORMAT_INDEXED) {
        strings_add(flags, text_format("-fprofile-use=%s", profile));
    } else {
        fail("cannot use '%s': clang reads only indexed profiles", profile);
        return fail_hint("run 'temper merge -o FILE %s'", text_shell_word(profile));
    }
    return true;
}

static bool add_profile(const char *compiler, const char *profile, struct strings *flags)
{
    enum profile_format format = FORMAT_UNKNOWN;
    if (!path_is_folder(profile)) {
        struct input input;
        if (!input_open(&input, profile))
            return false;
        format = profile_format_of(&input);
        input_close(&input);
    }
    return (is_gcc(compiler) ? add_gcc_profile : add_clang_profile)(profile, format, flags);
}

/* A repository only saves time, so a build goes on without it. */
static void add_repository(const struct cc_options *options, const char *compiler,
                           struct stage *stage)
{
    bool fits = plugin_fits(compiler);
    if (!(fits && repo_add_to_stage(options->repo, stage)) && options->repo)
        warn("not using the repository: %s", failure_text());
    if (!fits)
        repo_count_unsupported(options->repo);
}

static bool add_cold(const struct cc_options *options, const char *compiler, struct stage *stage)
{
    if (!plugin_fits(compiler))
        return fail_context("cannot use --cold");
    plugin_set_cold(stage, options->cold, options->profile);
    plugin_set(stage, "warn-if-sparse", options->profile);
    return true;
}

bool cc_command_line(const struct cc_options *options, const char *const *words,
                     struct strings *command)
{
    bool wrapped = words[1] && text_matches(path_name(words[0]), LIST("ccache", "sccache"));
    const char *compiler = words[wrapped];
    struct cmdline cmdline = cmdline_parse(words + wrapped + 1);
    bool compiles =
        cmdline.action > ACTION_PREPROCESS && (cmdline.sources.count || cmdline.headers);
    struct stage stage = {0};
    if (compiles && options->cold != CC_NOT_COLD && !add_cold(options, compiler, &stage))
        return false;
    /* An LTO link reads the profile too. */
    if (options->profile && (compiles || (cmdline.action == ACTION_LINK && cmdline.lto)) &&
        !add_profile(compiler, options->profile, &stage.compile))
        return false;
    if (compiles && !options->no_repo)
        add_repository(options, compiler, &stage);
    stage_set_environment(&stage);

    /* First, since all that follows "--" is input. */
    for (size_t i = 0; words[i]; i++) {
        strings_add(command, words[i]);
        if (i == wrapped)
            strings_extend(command, stage_compile_flags(&stage).at);
    }
    return true;
}
