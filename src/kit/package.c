#include "kit/package.h"

#include "base/io/file.h"
#include "base/io/folder.h"
#include "base/io/path.h"
#include "base/system/process.h"
#include "toolchain/intercept/journal.h"

/* In a section of a spec: the file to create once something has been compiled. */
#define WITNESS_VARIABLE "TEMPER_RPM_WITNESS"

static bool run_plainly(const char *const *command, int *status)
{
    struct process process = {.argv = command, .supervised = true};
    bool ok = process_run(&process);
    *status = process.status ? process.status : *status;
    return ok;
}

/* rpm unpacks the project into a folder of its own, and the recipe must be repeated there. So this
 * command, up to its "--", goes before the shell of each section that builds. */
static const char *section_command(const struct in_place_options *options, const char *witness)
{
    struct strings words = {0};
    strings_extend(&words, LIST(text_format(WITNESS_VARIABLE "=%s", witness), path_self(), "build",
                                "--recipe", path_absolute(options->recipe)));
    if (options->compiler)
        strings_extend(&words, LIST("--compiler", options->compiler));
    if (options->parsed)
        strings_extend(&words, LIST("--parsed", options->parsed));
    if (options->min_match > 0)
        strings_extend(&words, LIST("--min-match", text_format("%g", options->min_match)));
    /* rpm expands a definition's text once when it is used. */
    return text_format("env -C %%{shescape:%%{_builddir}/%%{?buildsubdir}} %s -- %%{___build_cmd}",
                       text_replace(shell_command(words.at), "%", "%%"));
}

static bool build_rpm(const struct in_place_options *options, int *status)
{
    struct recipe recipe = {0};
    if (!recipe_read(options->recipe, options->compiler, &recipe) || !recipe_check(&recipe))
        return false;
    if (!recipe.count)
        return build_in_place(options, status);
    const char *scratch = folder_make_temporary();
    if (!scratch)
        return false;
    const char *witness = path_join(scratch, "compiled");
    struct strings command = {0};
    strings_add(&command, options->command[0]);
    for (const char *const *section = LIST("conf", "build"); *section; section++)
        strings_extend(&command, LIST("--define", text_format("__spec_%s_cmd %s", *section,
                                                              section_command(options, witness))));
    strings_extend(&command, options->command + 1);
    bool ok = run_plainly(command.at, status);
    if (ok && !path_exists(witness))
        ok = fail("the spec's %%conf and %%build compiled no C or C++ source through temper");
    return folder_remove(scratch) && ok;
}

static bool build_section(struct in_place_options options, const char *witness, int *status)
{
    struct journal journal = {0};
    witness = text_format("%s", witness);
    unsetenv(WITNESS_VARIABLE);
    options.allow_empty = true;
    if (!build_in_place(&options, status))
        return false;
    bool compiled = journal_read(IN_PLACE_FOLDER "/bin", &journal) && journal.compiled;
    return !compiled || file_write_text(witness, "");
}

/* dpkg-source refuses files that the upstream archive lacks, now or in a later build. */
static bool remove_state(void)
{
    return !path_exists(IN_PLACE_FOLDER "/" FOLDER_MARK) || folder_remove(IN_PLACE_FOLDER);
}

static bool build_deb(struct in_place_options options, int *status)
{
    struct strings command = {0};
    bool had_state = path_exists(IN_PLACE_FOLDER);
    strings_extend(&command, options.command);
    strings_extend(&command,
                   LIST("--source-option=--extend-diff-ignore=^(\\.temper|temper-out)/",
                        "--source-option=--tar-ignore", "--source-option=--tar-ignore=.temper",
                        "--source-option=--tar-ignore=temper-out"));
    options.command = command.at;
    bool ok = build_in_place(&options, status);
    return (had_state || remove_state()) && ok;
}

/* debian/rules calls dh for each target, and only one of those compiles. */
static bool build_dh_target(struct in_place_options options, int *status)
{
    if (options.command[1] && text_equal(options.command[1], "clean"))
        return run_plainly(options.command, status) && remove_state();
    options.allow_empty = true;
    return build_in_place(&options, status);
}

bool package_build(const struct in_place_options *options, int *status)
{
    const char *tool = options->recipe ? path_name(options->command[0]) : "";
    if (options->recipe && getenv(WITNESS_VARIABLE))
        return build_section(*options, getenv(WITNESS_VARIABLE), status);
    if (text_equal(tool, "rpmbuild"))
        return build_rpm(options, status);
    if (text_equal(tool, "dpkg-buildpackage"))
        return build_deb(*options, status);
    if (text_equal(tool, "dh"))
        return build_dh_target(*options, status);
    return build_in_place(options, status);
}
