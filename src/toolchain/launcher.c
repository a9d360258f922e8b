/* The launcher gives the build the answers that its own compiler would give, and the code that the
 * stage's compiler makes. Queries and configure tests therefore run as typed. For compiles and
 * links, see launch/. */
#include "toolchain/launcher.h"

#include "base/io/file.h"
#include "base/io/path.h"
#include "toolchain/intercept/journal.h"
#include "toolchain/launch/launch.h"
#include "toolchain/meaning/preprocessed.h"
#include "toolchain/rewrite.h"

#include <errno.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

/* A wrapper such as ccache would otherwise find the link again, for ever. */
static void leave_path(const char *folder)
{
    const char *search = getenv("PATH");
    struct strings folders = strings_split(search ? search : "", ":"), kept = {0};
    for (size_t i = 0; i < folders.count; i++)
        if (!text_equal(folders.at[i], folder))
            strings_add(&kept, folders.at[i]);
    if (kept.count < folders.count)
        setenv("PATH", strings_join(&kept, ":"), 1);
}

static const char *typed_program(const struct stage *stage, const char *name)
{
    const char *program = NULL;
    for (size_t i = 0; i + 1 < stage->tools.count; i += 2)
        if (text_equal(stage->tools.at[i], name))
            program = stage->tools.at[i + 1];
    program = program ? program : path_find_program(name);
    return program ? program : path_join("/usr/bin", name);
}

static int run_instead(const char *program, const char *const *arguments)
{
    struct strings command = {0};
    strings_add(&command, program);
    strings_extend(&command, arguments);
    execv(program, (char *const *)command_within_limits(&command).at);
    int status = errno == ENOENT ? 127 : 126;
    fail("cannot run '%s': %m", program);
    failure_print();
    return status;
}

/* Whether a script named "configure" runs this command, a few shells up at most. */
static bool is_run_by_configure(void)
{
    long pid = getppid();
    for (int depth = 0; depth < 4 && pid > 1; depth++) {
        struct buffer words = {0}, status = {0};
        if (!file_read(text_format("/proc/%ld/cmdline", pid), &words) || !words.size ||
            !text_matches(path_name(buffer_text(&words)), LIST("sh", "*sh", "perl")))
            return false;
        size_t second = strlen(words.bytes) + 1;
        if (second < words.size &&
            text_matches(path_name(words.bytes + second), LIST("[cC]onfigure", "configure.sh")))
            return true;
        const char *line = file_read(text_format("/proc/%ld/status", pid), &status)
                               ? strstr(buffer_text(&status), "PPid:")
                               : NULL;
        pid = line ? strtol(line + strlen("PPid:"), NULL, 10) : 0;
    }
    return false;
}

static bool concerns_stage(const struct cmdline *cmdline)
{
    if (cmdline->action <= ACTION_PREPROCESS ||
        (cmdline->action != ACTION_LINK && !cmdline->sources.count && !cmdline->headers))
        return false;
    bool throwaway = strings_has(&cmdline->sources, "-") ||
                     strings_has(&cmdline->words, "/dev/null") ||
                     strings_has(&cmdline->words, "/dev/stdin");
    return !throwaway && !cmdline_is_probe(cmdline) && !is_run_by_configure();
}

static struct attempt carry_out(struct launch *launch)
{
    const struct cmdline *cmdline = &launch->cmdline;
    size_t compiled = cmdline->sources.count + cmdline->headers + cmdline->foreign_sources;
    if (cmdline->action == ACTION_LINK)
        return compiled ? launch_apart(launch) : launch_link(launch);
    return compiled > 1 ? launch_apart(launch) : launch_compile(launch);
}

static int run_compiler(struct launch *launch, const char *const *arguments)
{
    const struct cmdline *cmdline = &launch->cmdline;
    launch->cmdline = cmdline_parse(arguments);
    size_t compiled = cmdline->sources.count + cmdline->headers + cmdline->foreign_sources;
    bool is_mistyped = compiled > 1 && cmdline->output && cmdline->action != ACTION_LINK;
    if (is_mistyped || !concerns_stage(cmdline))
        return run_instead(launch->typed, arguments);
    if (stage_is_as_typed(&launch->stage)) {
        if (cmdline->action != ACTION_COMPILE || compiled != 1 || cmdline->instrumented ||
            !path_same_file(launch->typed, launch->stage.compiler.cc))
            return run_instead(launch->typed, arguments);
        struct strings command = typed_command(launch, cmdline);
        struct attempt result = attempt_parsed(
            launch, &command, preprocessed_digest(preprocessed_text(launch->typed, cmdline)));
        return conclude(&result);
    }
    /* Taken apart, such a command would name its own counts and notes otherwise. */
    const char *obstacle = cmdline->instrumented && compiled ? OWN_PROFILE_FLAGS
                           : launch_load(launch)             ? NULL
                                                             : failure_text();
    if (obstacle) {
        journal_fallback(launch->folder, cmdline->sources.count, obstacle);
        return run_instead(launch->typed, arguments);
    }
    stage_set_environment(&launch->stage);
    struct attempt result = carry_out(launch);
    return conclude(&result);
}

/* For "distcc gcc ...". A wrapper in front of the launcher would not see the stage, so the two
 * change places. sccache is left out: its server may see other files than the build does. */
static int run_wrapped_compiler(struct launch *launch, const char *const *words)
{
    if (text_equal(launch->name, "distcc")) {
        launch->distcc = launch->typed;
        if (launch->stage.distcc_hosts)
            setenv("DISTCC_HOSTS", launch->stage.distcc_hosts, 1);
        else
            unsetenv("DISTCC_HOSTS");
    }
    const char *program = strchr(words[0], '/') ? path_find_program(words[0]) : NULL;
    launch->name = path_name(words[0]);
    launch->typed = program ? program : typed_program(&launch->stage, launch->name);
    return run_compiler(launch, words + 1);
}

int launcher_run(const char *const *argv)
{
    /* argv[0] is what the build typed; this is the file that the shell found for it. */
    const char *link = (const char *)getauxval(AT_EXECFN); // NOLINT(performance-no-int-to-ptr)
    struct launch launch = {.name = path_name(link), .folder = path_absolute(path_folder(link))};
    setenv(LAUNCHED_VARIABLE, "1", 1);
    leave_path(path_folder(link));
    bool staged = stage_load(launch.folder, &launch.stage);
    launch.typed = typed_program(staged ? &launch.stage : &(struct stage){0}, launch.name);
    if (staged && is_compiler_name(launch.name))
        return run_compiler(&launch, argv + 1);
    if (staged && text_matches(launch.name, LIST("distcc", "sccache")) && argv[1] &&
        is_compiler_name(path_name(argv[1])))
        return run_wrapped_compiler(&launch, argv + 1);
    if (staged && launch.stage.runtime.count && is_linker_name(launch.name))
        return run_instead(launch.typed, linker_arguments(&launch, argv + 1).at);
    return run_instead(launch.typed, argv + 1);
}
