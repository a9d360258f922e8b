/* temper makes itself the subreaper of supervised commands, so a daemon that detaches from one
 * becomes temper's child and can be found and ended. */
#include "base/system/process.h"

#include "base/memory.h"
#include "base/text.h"
#include "base/units.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

/* How long leftover processes get between SIGTERM and SIGKILL. A server may be writing its
 * profile. */
static const double GRACE_SECONDS = 5;
/* How often a waiting temper reaps the orphans that it has adopted. */
static const double REAP_SECONDS = 0.25;

enum { MOST_SUPERVISED = 64 };

static const int ending_signals[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
static volatile sig_atomic_t interrupted;
/* The supervised processes, for kill(): negative for a group, 0 for a free place. */
static volatile sig_atomic_t signal_targets[MOST_SUPERVISED];
static size_t supervised_count;
static pid_list running;   /* temper's own children that it has not waited for: not leftovers */
static pid_list inherited; /* children from before temper began, as with `> >(tee log)` */

size_t pid_position(const pid_list *list, pid_t pid)
{
    size_t i = 0;
    while (i < list->count && list->at[i] != pid)
        i++;
    return i;
}

static void forward_signal(int signal, siginfo_t *info, void *context)
{
    (void)context;
    int saved = errno;
    interrupted = signal;
    /* The terminal has already signalled a child in temper's own process group. */
    for (size_t i = 0; i < MOST_SUPERVISED; i++)
        if (signal_targets[i] < 0 || (signal_targets[i] > 0 && info->si_code != SI_KERNEL))
            kill(signal_targets[i], signal);
    errno = saved;
}

void process_catch_signals(void)
{
    for (size_t i = 0; i < COUNT(ending_signals); i++) {
        struct sigaction old;
        struct sigaction action = {.sa_sigaction = forward_signal,
                                   .sa_flags = SA_SIGINFO | SA_RESTART};
        if (sigaction(ending_signals[i], NULL, &old) == 0 && old.sa_handler != SIG_IGN)
            sigaction(ending_signals[i], &action, NULL);
    }
}

int process_interrupted(void)
{
    return interrupted;
}

static bool prepare_child(const struct process *process, int log)
{
    for (const char *const *change = process->env; change && *change; change++)
        if ((strchr(*change, '=') ? putenv((char *)*change) : unsetenv(*change)) != 0)
            return false;
    if (process->log) {
        int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);
        if (nothing < 0 || dup2(nothing, STDIN_FILENO) < 0 || dup2(log, STDOUT_FILENO) < 0 ||
            dup2(log, STDERR_FILENO) < 0 || (process->supervised && setpgid(0, 0) != 0))
            return false;
    }
    if (process->mounts && setns(process->mounts, CLONE_NEWNS) != 0)
        return false;
    if (process->supervised && prctl(PR_SET_PDEATHSIG, SIGTERM) != 0)
        return false;
    int output = process->output ? process->output_file : process->stdout_fd;
    int errors = process->errors ? process->errors_file : process->stderr_fd;
    if ((output && dup2(output, STDOUT_FILENO) < 0) || (errors && dup2(errors, STDERR_FILENO) < 0))
        return false;
    return !process->folder || chdir(process->folder) == 0;
}

/* Files rather than pipes, so that nobody has to read while the process runs. */
static bool open_captures(struct process *process)
{
    if (process->output)
        process->output_file = memfd_create("output", MFD_CLOEXEC);
    if (process->errors)
        process->errors_file = process->errors == process->output
                                   ? process->output_file
                                   : memfd_create("errors", MFD_CLOEXEC);
    return process->output_file >= 0 && process->errors_file >= 0;
}

static void take_capture(int file, struct buffer *text)
{
    if (file <= 0)
        return;
    lseek(file, 0, SEEK_SET);
    buffer_read(text, file);
    close(file);
}

static void close_captures(struct process *process)
{
    take_capture(process->output_file, process->output);
    if (process->errors_file != process->output_file)
        take_capture(process->errors_file, process->errors);
    process->output_file = process->errors_file = 0;
}

/* Forks and executes. Returns 0, or the errno that the child met before its program started. */
static int spawn(struct process *process, int log)
{
    int report[2];
    if (pipe2(report, O_CLOEXEC) != 0)
        return errno;
    process->started = clock_seconds();
    /* Unless it changes the environment, the child makes only system calls, and needs no copy. */
    pid_t pid = process->env ? fork() : vfork(); // NOLINT(bugprone-unsafe-functions)
    if (pid == 0) {
        if (prepare_child(process, log)) {
            if (process->in_child)
                process->in_child(process->in_child_argument);
            execvp(process->argv[0], (char *const *)process->argv);
        }
        int cause = errno;
        (void)!write(report[1], &cause, sizeof cause);
        _exit(127);
    }
    process->pid = pid;
    int cause = process->pid < 0 ? errno : 0;
    close(report[1]);
    if (process->pid > 0 && TEMP_FAILURE_RETRY(read(report[0], &cause, sizeof cause)) > 0)
        waitpid(process->pid, NULL, 0);
    close(report[0]);
    return cause;
}

/* Reaps the adopted children that have ended, and returns whether temper has any child left. */
static bool reap_orphans(void)
{
    for (;;) {
        siginfo_t ended = {0};
        if (waitid(P_ALL, 0, &ended, WEXITED | WNOHANG | WNOWAIT) != 0)
            return false;
        if (!ended.si_pid || pid_listed(&running, ended.si_pid))
            return true;
        waitpid(ended.si_pid, NULL, 0);
    }
}

/* Lists the adopted children that still run. Only a process's parent can wait for it. */
static bool find_orphans(pid_list *orphans)
{
    orphans->count = 0;
    DIR *processes = reap_orphans() ? opendir("/proc") : NULL;
    for (struct dirent *entry; processes && (entry = readdir(processes));) {
        pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);
        siginfo_t state;
        if (pid > 0 && !pid_listed(&running, pid) && !pid_listed(&inherited, pid) &&
            waitid(P_PID, (id_t)pid, &state, WEXITED | WNOHANG | WNOWAIT) == 0)
            vec_push(orphans, pid);
    }
    if (processes)
        closedir(processes);
    return orphans->count > 0;
}

static void become_subreaper(void)
{
    static bool done;
    if (!done) {
        pid_list found = {0};
        find_orphans(&found);
        inherited = found;
    }
    done = true;
    prctl(PR_SET_CHILD_SUBREAPER, 1);
}

/* For kill(): a process with a log has a group of its own. */
static pid_t target_of(const struct process *process)
{
    return process->log ? -process->pid : process->pid;
}

static void replace_target(pid_t old, pid_t new)
{
    for (size_t i = 0; i < MOST_SUPERVISED; i++)
        if (signal_targets[i] == old) {
            signal_targets[i] = new;
            return;
        }
}

bool process_start(struct process *process)
{
    process->status = 126;
    process->signal = 0;
    process->late = false;
    process->kill_at = 0;
    if (process->supervised && supervised_count == MOST_SUPERVISED)
        return fail("cannot run '%s': %d commands are running", process->argv[0], MOST_SUPERVISED);
    int log = -1;
    if (process->log &&
        (log = open(process->log, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666)) < 0)
        return fail("cannot write '%s': %m", process->log);
    if (process->supervised) {
        become_subreaper();
        process_catch_signals();
    }
    /* If temper was started with this ignored, the kernel would drop each child's status. */
    signal(SIGCHLD, SIG_DFL);
    fflush(NULL);
    int interrupted_before = interrupted;
    int cause = open_captures(process) ? spawn(process, log) : errno;
    if (log >= 0)
        close(log);
    if (cause) {
        close_captures(process);
        process->status = cause == ENOENT ? 127 : 126;
        return fail("cannot run '%s': %s", process->argv[0], strerror(cause));
    }
    vec_push(&running, process->pid);
    if (!process->supervised)
        return true;
    supervised_count++;
    replace_target(0, target_of(process));
    if (interrupted != interrupted_before)
        kill(target_of(process), interrupted);
    return true;
}

/* Ending an orphan makes orphans of its children, so this goes on until none is left. */
static void end_leftovers(void)
{
    pid_list orphans = {0}, asked = {0};
    double deadline = clock_seconds() + GRACE_SECONDS;
    for (bool reachable = true; reachable && find_orphans(&orphans);) {
        bool late = clock_seconds() > deadline;
        reachable = false;
        for (size_t i = 0; i < orphans.count; i++) {
            int signal = pid_listed(&asked, orphans.at[i]) ? 0 : SIGTERM;
            if (signal)
                vec_push(&asked, orphans.at[i]);
            reachable |= kill(orphans.at[i], late ? SIGKILL : signal) == 0;
        }
        usleep(2000);
    }
    vec_free(&orphans);
    vec_free(&asked);
}

static void enforce_limits(struct process *process)
{
    if (process->deadline > 0 && clock_seconds() > process->deadline && !process->late) {
        process->late = true;
        kill(target_of(process), SIGTERM);
    }
    /* A command without the terminal that ignores the signal must not hold temper up. */
    if ((interrupted || process->late) && process->log && process->kill_at == 0)
        process->kill_at = clock_seconds() + GRACE_SECONDS;
    if (process->kill_at > 0 && clock_seconds() > process->kill_at)
        kill(-process->pid, SIGKILL);
}

/* The index of a process that has ended, or `count` if none has within `seconds`. */
static size_t await_exit(struct process *const *processes, size_t count, double seconds)
{
    struct pollfd *exits = xcalloc(count, sizeof *exits);
    size_t ended = count;
    for (size_t i = 0; i < count; i++) {
        exits[i] = (struct pollfd){.fd = (int)syscall(SYS_pidfd_open, processes[i]->pid, 0),
                                   .events = POLLIN};
        if (exits[i].fd < 0) /* Out of descriptors: the caller's wait4() blocks instead. */
            ended = i;
    }
    double deadline = clock_seconds() + seconds;
    while (ended == count) {
        double left = seconds < 0 ? REAP_SECONDS : fmax(deadline - clock_seconds(), 0);
        poll(exits, count, (int)(fmin(left, REAP_SECONDS) * 1000 + 0.5));
        for (size_t i = 0; i < count; i++)
            if (exits[i].revents)
                ended = i;
        for (size_t i = 0; ended == count && i < count; i++)
            if (processes[i]->supervised) {
                reap_orphans();
                enforce_limits(processes[i]);
            }
        if (seconds >= 0 && clock_seconds() >= deadline)
            break;
    }
    for (size_t i = 0; i < count; i++)
        if (exits[i].fd >= 0)
            close(exits[i].fd);
    free(exits);
    return ended;
}

static void take_results(struct process *process)
{
    int status = 0;
    struct rusage usage = {0};
    TEMP_FAILURE_RETRY(wait4(process->pid, &status, 0, &usage));
    process->wall_seconds = clock_seconds() - process->started;
    process->user_seconds = timeval_seconds(usage.ru_utime);
    process->system_seconds = timeval_seconds(usage.ru_stime);
    process->page_faults = (uint64_t)(usage.ru_minflt + usage.ru_majflt);
    process->waits = (uint64_t)usage.ru_nvcsw;
    process->peak_bytes = (uint64_t)usage.ru_maxrss << 10;
    process->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    process->status = process->signal ? 128 + process->signal : WEXITSTATUS(status);
    if (process->late && process->status == 0)
        process->status = 128 + SIGTERM;
    close_captures(process);
    size_t index = pid_position(&running, process->pid);
    running.at[index] = running.at[--running.count];
    if (!process->supervised)
        return;
    replace_target(target_of(process), 0);
    if (--supervised_count == 0)
        end_leftovers();
}

bool process_wait(struct process *process, double seconds)
{
    if ((seconds >= 0 || process->supervised) && await_exit(&process, 1, seconds) != 0)
        return false;
    take_results(process);
    return true;
}

size_t process_wait_first(struct process *const *processes, size_t count)
{
    size_t ended = await_exit(processes, count, -1);
    take_results(processes[ended]);
    return ended;
}

bool process_run(struct process *process)
{
    if (!process_start(process))
        return false;
    process_wait(process, -1);
    return process->status == 0 || fail("'%s' %s", process->argv[0], process_outcome(process));
}

bool process_capture(struct process *process, struct buffer *output)
{
    process->output = output;
    bool ok = process_run(process);
    process->output = NULL;
    return ok;
}

const char *process_outcome(const struct process *process)
{
    if (process->late)
        return "ran out of time";
    if (!process->signal)
        return text_format("exited with status %d", process->status);
    const char *name = sigabbrev_np(process->signal);
    return name ? text_format("was killed by SIG%s", name)
                : text_format("was killed by signal %d", process->signal);
}
