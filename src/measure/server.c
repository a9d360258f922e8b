/* /proc/net lists the sockets that wait for clients, by inode, and /proc/PID/fd says whose they
 * are. A server that detaches stays a descendant, since the caller is its subreaper. */
#include "measure/server.h"

#include "base/io/file.h"
#include "base/io/folder.h"
#include "base/table.h"
#include "base/units.h"

#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static const double LONGEST_START = 300, LONGEST_STOP = 60;
enum { POLL_MICROSECONDS = 10000, LOOKS_BEFORE_GIVING_UP = 5, SHOWN_BYTES = 2048 };

static const struct listing {
    const char *path;
    const char *format; /* gives the state and the inode */
    unsigned waiting;
} listings[] = {
    {"/proc/net/tcp", "%*s %*s %*s %x %*s %*s %*s %*s %*s %lu", 0x0a},
    {"/proc/net/tcp6", "%*s %*s %*s %x %*s %*s %*s %*s %*s %lu", 0x0a},
    {"/proc/net/unix", "%*s %*s %*s %x %*s %*s %lu", 0x10000},
    {"/proc/net/udp", "%*s %*s %*s %x %*s %*s %*s %*s %*s %lu", 0x07},
    {"/proc/net/udp6", "%*s %*s %*s %x %*s %*s %*s %*s %*s %lu", 0x07},
};

static void note_sockets(pid_t pid, struct table *sockets)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/fd", pid);
    DIR *folder = opendir(path);
    for (const char *name; (name = folder_next(folder));) {
        struct stat file;
        if (fstatat(dirfd(folder), name, &file, 0) == 0 && S_ISSOCK(file.st_mode))
            table_put(sockets, file.st_ino)->number = 1;
    }
    if (folder)
        closedir(folder);
}

/* 0 for a process that has ended. */
static pid_t parent_of(const char *pid)
{
    char path[NAME_MAX + 16];
    struct buffer status = {0};
    snprintf(path, sizeof path, "/proc/%s/stat", pid);
    const char *rest = file_read(path, &status) ? strrchr(buffer_text(&status), ')') : NULL;
    pid_t parent = rest && rest[2] != 'Z' ? (pid_t)strtol(rest + 3, NULL, 10) : 0;
    buffer_free(&status);
    return parent;
}

/* Returns how many descendants there are. */
static size_t note_descendants_sockets(struct table *sockets)
{
    pid_list family = {0};
    vec_push(&family, getpid());
    /* Numbers wrap around, so a child may be listed before its parent. */
    for (size_t known = 0; known < family.count;) {
        known = family.count;
        DIR *processes = opendir("/proc");
        for (const char *name; (name = folder_next(processes));) {
            pid_t pid = (pid_t)strtol(name, NULL, 10);
            if (pid > 0 && !pid_listed(&family, pid) && pid_listed(&family, parent_of(name))) {
                vec_push(&family, pid);
                note_sockets(pid, sockets);
            }
        }
        if (processes)
            closedir(processes);
    }
    size_t count = family.count - 1;
    vec_free(&family);
    return count;
}

static bool any_waits(const struct listing *listing, const struct table *sockets)
{
    FILE *file = sockets->count ? fopen(listing->path, "re") : NULL;
    bool found = false;
    for (char line[512]; file && !found && fgets(line, sizeof line, file);) {
        unsigned state;
        unsigned long inode;
        found = sscanf(line, listing->format, &state, &inode) == 2 && state == listing->waiting &&
                table_get(sockets, inode).number;
    }
    if (file)
        fclose(file);
    return found;
}

static bool await_listening(void)
{
    int empty_looks = 0;
    for (double start = clock_seconds(); clock_seconds() < start + LONGEST_START;) {
        struct table sockets = {0};
        size_t alive = note_descendants_sockets(&sockets);
        bool listening = false;
        for (size_t i = 0; i < COUNT(listings); i++)
            listening = listening || any_waits(&listings[i], &sockets);
        table_free(&sockets);
        if (listening)
            return true;
        if (process_interrupted())
            return fail("interrupted");
        /* One look can miss a process that is just detaching. */
        empty_looks = alive ? 0 : empty_looks + 1;
        if (empty_looks == LOOKS_BEFORE_GIVING_UP)
            return fail("the server ended before it listened on any socket");
        usleep(POLL_MICROSECONDS);
    }
    return fail("the server did not listen on any socket within %s",
                format_duration(LONGEST_START));
}

bool server_start(struct server *server, const char *command)
{
    struct strings argv = {0};
    strings_extend(&argv, LIST("/bin/sh", "-c", command));
    FILE *output = tmpfile();
    if (!output || fcntl(fileno(output), F_SETFD, FD_CLOEXEC) != 0)
        return fail("cannot keep the server's output: %m");
    server->process = (struct process){argv.at, .log = "/dev/null", .stdout_fd = fileno(output),
                                       .stderr_fd = fileno(output), .supervised = true};
    return process_start(&server->process) && await_listening();
}

bool server_stop(struct server *server)
{
    struct process *process = &server->process;
    siginfo_t ended = {0};
    if (process->pid <= 0)
        return true;
    waitid(P_PID, (id_t)process->pid, &ended, WEXITED | WNOHANG | WNOWAIT);
    kill(-process->pid, SIGTERM);
    if (!process_wait(process, LONGEST_STOP)) {
        kill(-process->pid, SIGKILL);
        process_wait(process, -1);
    }
    bool crashed = process->signal && process->signal != SIGTERM && process->signal != SIGKILL;
    if (crashed || (ended.si_pid && process->status))
        return fail("the server %s", process_outcome(process));
    return true;
}

void server_show_output(const struct server *server)
{
    char tail[SHOWN_BYTES];
    int fd = server->process.stdout_fd;
    off_t size = fd ? lseek(fd, 0, SEEK_END) : 0;
    ssize_t length =
        size > 0 ? pread(fd, tail, sizeof tail, size > SHOWN_BYTES ? size - SHOWN_BYTES : 0) : 0;
    if (length > 0)
        write_all(STDERR_FILENO, tail, (size_t)length);
}
