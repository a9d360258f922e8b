#include "optimize/session.h"

#include "base/path.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/statvfs.h>
#include <unistd.h>

enum { TAIL_BYTES = 8192, TAIL_LINES = 20, NEARLY_FULL_BYTES = 256 << 10 };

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

static const char *log_tail(const char *path)
{
    struct buffer tail = {0};
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd >= 0) {
        lseek(fd, -TAIL_BYTES, SEEK_END); /* A shorter file is read from its start. */
        buffer_read(&tail, fd);
        close(fd);
    }
    return buffer_finish(&tail);
}

/* A compiler deletes what it could not finish, so a little space may be free again. */
bool disk_is_full(const struct session *session)
{
    struct statvfs disk;
    return strstr(failure_text(), strerror(ENOSPC)) ||
           (session->failed_log && strstr(log_tail(session->failed_log), strerror(ENOSPC))) ||
           (session->workspace.out && statvfs(session->workspace.out, &disk) == 0 &&
            disk.f_blocks && disk.f_bavail * disk.f_frsize < NEARLY_FULL_BYTES);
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
    if (!session->failed_log)
        return;
    struct strings lines = strings_split(log_tail(session->failed_log), "\r\n");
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
