/* The launcher gives the build the answers that its own compiler would give, and the code that the
 * stage's compiler makes. Queries and configure tests therefore run as typed. Anything else is
 * tried with the stage's compiler first. If that fails, the typed compiler says whether the command
 * should fail; if it should not, the launcher gives up as little of the stage as it can. */
#include "toolchain/launcher.h"

#include "base/file.h"
#include "base/path.h"
#include "base/process.h"
#include "toolchain/census.h"
#include "toolchain/hook.h"
#include "toolchain/journal.h"
#include "toolchain/parsed.h"
#include "toolchain/rewrite.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

struct launch {
    const char *const *argv;
    const char *name, *folder; /* of the link */
    struct stage stage;
    struct cmdline cmdline;
};

struct attempt {
    int status;
    bool interrupted;
    unsigned options; /* of enum rewrite_option */
    struct buffer messages;
};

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

static struct strings typed_command(const struct launch *launch)
{
    const char *program = NULL;
    for (size_t i = 0; i + 1 < launch->stage.tools.count; i += 2)
        if (text_equal(launch->stage.tools.at[i], launch->name))
            program = launch->stage.tools.at[i + 1];
    program = program ? program : path_find_program(launch->name);
    struct strings command = {0};
    strings_add(&command, program ? program : path_join("/usr/bin", launch->name));
    /* A linker would prefer the unchanged bitcode to the code that objcopy has changed. */
    if (text_equal(launch->name, "objcopy"))
        strings_extend(&command, LIST("-R", ".llvm.lto", "-R", ".gnu.lto_*"));
    strings_extend(&command, launch->argv + 1);
    return command;
}

static int run_as_typed(const struct launch *launch)
{
    struct strings command = typed_command(launch);
    execv(command.at[0], (char *const *)command.at);
    int status = errno == ENOENT ? 127 : 126;
    fail("cannot run '%s': %m", command.at[0]);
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

/* Runs the command with its stderr held back: a failure may not be the last word. */
static struct attempt attempt(const char *const *command)
{
    struct attempt result = {0};
    struct process process = {.argv = command, .stderr_fd = memfd_create("stderr", MFD_CLOEXEC)};
    if (!process_start(&process)) {
        buffer_printf(&result.messages, "temper: %s\n", failure_text());
    } else {
        process_wait(&process, -1);
        lseek(process.stderr_fd, 0, SEEK_SET);
        buffer_read(&result.messages, process.stderr_fd);
    }
    close(process.stderr_fd);
    result.status = process.status;
    result.interrupted = process.signal != 0;
    return result;
}

static bool attempt_half(const char *const *command, struct buffer *messages)
{
    struct attempt result = attempt(command);
    buffer_add(messages, result.messages.bytes, result.messages.size);
    buffer_free(&result.messages);
    return result.status == 0;
}

static struct attempt attempt_parsed(const struct stage *stage, const char *const *command)
{
    struct attempt result = {0};
    return stage->parsed && stage->compiler.kind == COMPILER_CLANG &&
                   parsed_compile(stage->parsed, command, attempt_half, &result.messages)
               ? result
               : attempt(command);
}

static struct attempt attempt_staged(const struct launch *launch, unsigned options)
{
    const struct stage *stage = &launch->stage;
    struct strings command = {0};
    options |= is_gcc_name(launch->name) ? REWRITE_FOR_GCC : 0;
    struct strings arguments = rewrite_arguments(stage, &launch->cmdline, options);
    strings_add(&command, is_cxx_name(launch->name) ? stage->compiler.cxx : stage->compiler.cc);
    if (launch->cmdline.had_response_file) { /* It may be too long for a command line. */
        int file = memfd_create("arguments", 0);
        const char *text = response_file_text(arguments.at);
        write_all(file, text, strlen(text));
        strings_add(&command, text_format("@/proc/self/fd/%d", file));
    } else {
        strings_extend(&command, arguments.at);
    }
    struct attempt result = attempt_parsed(stage, command.at);
    result.options = options;
    return result;
}

static int conclude(const struct attempt *result)
{
    write_all(STDERR_FILENO, result->messages.bytes, result->messages.size);
    return result->status;
}

static struct hook_call hook_call_for(struct launch *launch)
{
    return (struct hook_call){&launch->stage, &launch->cmdline, .folder = launch->folder};
}

static void finish_link(struct launch *launch, const char *output, struct attempt *result)
{
    struct hook_call call = hook_call_for(launch);
    call.linked = output;
    call.messages = &result->messages;
    enum hook_result outcome = HOOK_DONE;
    while (result->status == 0 && (outcome = hooks_after_link(&call)) == HOOK_LINK_AGAIN)
        *result = attempt_staged(launch, result->options);
    if (outcome == HOOK_FAILED) {
        buffer_printf(&result->messages, "temper: %s\n", failure_text());
        unlink(output);
        result->status = 1;
    }
}

static int conclude_staged(struct launch *launch, struct attempt *result)
{
    const struct cmdline *cmdline = &launch->cmdline;
    const struct stage *stage = &launch->stage;
    bool links = cmdline->action == ACTION_LINK && !cmdline->relocatable;
    const char *output = cmdline->output ? cmdline->output : "a.out";
    if (links)
        finish_link(launch, output, result);
    if (result->status != 0)
        return conclude(result);
    if (stage->census.count) {
        struct strings functions =
            census_take(stage, cmdline, is_cxx_name(launch->name), &result->messages);
        journal_census(launch->folder, &functions);
    }
    if (cmdline->sources.count && cmdline->action == ACTION_LINK)
        journal_compile(launch->folder, cmdline->sources.count, !cmdline->optimization, NULL);
    for (size_t i = 0; cmdline->action == ACTION_COMPILE && i < cmdline->sources.count; i++)
        journal_compile(launch->folder, 1, !cmdline->optimization,
                        cmdline_object(cmdline, cmdline->sources.at[i]));
    if (links)
        journal_link(launch->folder, output, launch->argv);
    return conclude(result);
}

/* Whether the typed compiler would reject the sources too; if so, `verdict` is what it said. */
static bool is_rejected_as_typed(const struct launch *launch, struct attempt *verdict)
{
    if (!launch->cmdline.sources.count)
        return false;
    struct strings command = typed_command(launch);
    strings_extend(&command, LIST("-fsyntax-only", "-Wno-unused-command-line-argument"));
    *verdict = attempt(command.at);
    return verdict->status != 0;
}

/* The typed command needs less room, so it might pass, and a full disk would choose the code. */
static bool ran_out_of_room(struct attempt *result)
{
    const char *messages = buffer_text(&result->messages);
    return strstr(messages, strerror(ENOSPC)) || strstr(messages, strerror(EDQUOT)) ||
           strstr(messages, strsignal(SIGBUS)); /* lld writes through a mapping. */
}

static int recover(struct launch *launch, const struct attempt *first)
{
    const struct cmdline *cmdline = &launch->cmdline;
    struct attempt next;
    if (is_rejected_as_typed(launch, &next))
        return conclude(&next);
    if (cmdline->sources.count || cmdline->headers) {
        next = attempt_staged(launch, REWRITE_LENIENT);
        if (next.status == 0)
            return conclude_staged(launch, &next);
    }
    if (cmdline->action == ACTION_LINK && launch->stage.linker.count) {
        next = attempt_staged(launch, REWRITE_LENIENT | REWRITE_PLAIN_LINKER);
        if (next.status == 0) {
            journal_fallback(launch->folder, 0, "it linked only with the usual linker and no LTO");
            return conclude_staged(launch, &next);
        }
    }
    next = attempt(typed_command(launch).at);
    if (next.status != 0) {
        conclude(first);
    } else {
        const char *reason = text_format("%s could not %s it", launch->stage.compiler.name,
                                         cmdline->action == ACTION_LINK ? "link" : "compile");
        journal_fallback(launch->folder, cmdline->sources.count, reason);
        const char *messages = first->messages.size ? first->messages.bytes : "";
        const char *error = memmem(messages, first->messages.size, "error: ", strlen("error: "));
        size_t left = error ? first->messages.size - (size_t)(error - messages) : 0;
        const char *said = text_copy(error, left);
        note("note: ran as typed, because %s: %.*s", reason, (int)strcspn(said, "\n"), said);
    }
    return conclude(&next);
}

static int share_parsed_sources(const struct launch *launch)
{
    struct strings command = typed_command(launch);
    if (launch->cmdline.instrumented || !path_same_file(command.at[0], launch->stage.compiler.cc))
        return run_as_typed(launch);
    struct attempt result = attempt_parsed(&launch->stage, command.at);
    return conclude(&result);
}

static void vary_link_order(struct launch *launch)
{
    const char *order = getenv(LINK_ORDER_VARIABLE);
    if (!order)
        return;
    rewrite_link_order(&launch->cmdline, (unsigned)strtoul(order, NULL, 10));
    /* lld orders profiled functions itself, whatever the order of the objects. */
    if (strings_has(&launch->stage.linker, "-fuse-ld=lld") && launch->stage.compiler.major >= 20)
        strings_add(&launch->stage.linker,
                    text_format("-Wl,--randomize-section-padding=%s", order));
}

int launcher_run(const char *const *argv)
{
    /* argv[0] is what the build typed; this is the file that the shell found for it. */
    const char *link = (const char *)getauxval(AT_EXECFN); // NOLINT(performance-no-int-to-ptr)
    struct launch launch = {
        argv, path_name(link), path_folder(link), {.root = NULL}, {.lto = false}};
    setenv(LAUNCHED_VARIABLE, "1", 1);
    leave_path(launch.folder);
    if (!stage_load(launch.folder, &launch.stage)) {
        launch.stage = (struct stage){0};
        return run_as_typed(&launch);
    }
    if (!is_compiler_name(launch.name))
        return run_as_typed(&launch);
    launch.cmdline = cmdline_parse(argv + 1);
    if (!concerns_stage(&launch.cmdline))
        return run_as_typed(&launch);
    if (stage_is_as_typed(&launch.stage))
        return share_parsed_sources(&launch);
    const char *obstacle = rewrite_obstacle(&launch.stage, &launch.cmdline, launch.name);
    if (obstacle) {
        journal_fallback(launch.folder, launch.cmdline.sources.count, obstacle);
        return run_as_typed(&launch);
    }
    vary_link_order(&launch);
    struct hook_call call = hook_call_for(&launch);
    hooks_before(&call);
    struct attempt first = attempt_staged(&launch, 0);
    if (first.status == 0)
        return conclude_staged(&launch, &first);
    return first.interrupted || ran_out_of_room(&first) ? conclude(&first)
                                                        : recover(&launch, &first);
}
