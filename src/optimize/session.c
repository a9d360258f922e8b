#include "optimize/session.h"

#include "base/path.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

enum { TAIL_BYTES = 8192, TAIL_LINES = 20 };

struct process user_command(const struct session *session, const char *command,
                            const char *log_name)
{
    struct strings argv = {0};
    strings_extend(&argv, LIST("/bin/sh", "-c", command));
    const char *log = text_format("%s/%s.log", session->workspace.logs, log_name);
    unlink(log);
    return (struct process){
        .argv = argv.at,
        .folder = session->workspace.tree,
        .log = log,
        .supervised = true,
    };
}

bool user_command_failed(struct session *session, const struct process *process, const char *role)
{
    if (process_interrupted()) {
        fail("interrupted");
        return fail_hint("the same command goes on from the last finished stage");
    }
    const char *command = process->argv[2];
    session->failed_log = process->log;
    fail("the %s command %s: %s", role, process_outcome(process), command);
    if (strstr(command, "../"))
        return fail_hint(
            "it runs in a copy of the project, so give outside files by their full path");
    if (text_matches(command, LIST("*cmake --build*", "*ninja*", "*meson compile*", "*make -C*")) &&
        !text_matches(command, LIST("*cmake *-[BS]*", "*meson setup*", "*configure*")) &&
        text_equal(role, "build"))
        return fail_hint(
            "CMake's and Meson's build folders are not copied; configure in --build too");
    return fail_hint("all its output is in '%s'", process->log);
}

void print_failed_log(const struct session *session)
{
    int fd = session->failed_log ? open(session->failed_log, O_RDONLY | O_CLOEXEC) : -1;
    if (fd < 0)
        return;
    struct buffer tail = {0};
    lseek(fd, -TAIL_BYTES, SEEK_END); /* A shorter file is read from its start. */
    buffer_read(&tail, fd);
    close(fd);
    struct strings lines = strings_split(buffer_finish(&tail), "\r\n");
    for (size_t i = lines.count > TAIL_LINES ? lines.count - TAIL_LINES : 0; i < lines.count; i++)
        fprintf(stderr, "  | %s\n", lines.at[i]);
}

void note_skipped(struct session *session, const char *what, const char *why)
{
    for (size_t i = 0; i < session->report.skipped.count; i++)
        if (text_equal(session->report.skipped.at[i].what, what))
            return;
    vec_push(&session->report.skipped, (struct report_skip){what, text_format("%s", why)});
}

void note_warning(struct session *session, const char *text)
{
    if (!strings_has(&session->report.warnings, text))
        strings_add(&session->report.warnings, text);
}
