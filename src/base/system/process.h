/* Running other programs. For one thread at a time. */
#pragma once

#include "base/buffer.h"
#include "base/memory.h"

#include <sys/types.h>

struct process {
    /* What to run. All but `argv` is optional, and all is borrowed. */
    const char *const *argv;  /* argv[0] is looked for on the child's PATH */
    const char *folder;       /* where it starts */
    const char *const *env;   /* NULL-ended changes: "NAME=value" sets, "NAME" unsets */
    const char *log;          /* stdout and stderr are appended to this file, and stdin is empty */
    int stdout_fd, stderr_fd; /* if not 0, these replace the streams; the caller closes them */
    /* If not NULL, these get what it wrote to stdout and to stderr, once it has ended. One buffer
     * may take both. */
    struct buffer *output, *errors;
    /* For the user's own commands. Signals that would end temper reach it and its descendants
     * instead, and any that outlive it are ended when it is waited for. With `log`, it also has a
     * process group of its own. Several may run at once; what outlives them is then ended with the
     * last. */
    bool supervised;
    double deadline; /* by clock_seconds(), or 0; a supervised process with a log is then ended */
    int mounts;      /* if not 0, a descriptor of the mount namespace that it runs in */
    /* Runs in the child, just before its program, and may make only system calls. */
    void (*in_child)(int argument);
    int in_child_argument;

    /* Results. */
    pid_t pid;
    int status; /* as a shell gives it: the exit code, or 128 plus the signal */
    int signal; /* that ended it, or 0 */
    bool late;  /* it met its deadline */
    double started, wall_seconds;
    double user_seconds, system_seconds; /* with the descendants that it waited for */
    uint64_t page_faults, waits;         /* likewise; a wait gives up the processor */
    uint64_t peak_bytes; /* the largest resident size of any one of them; at least temper's own */
    double kill_at;      /* when it is due for SIGKILL, or 0 */
    int output_file, errors_file; /* in memory, behind `output` and `errors`; else 0 */
};

/* Fails if the program cannot be started; `status` is then 127 or 126. */
bool process_start(struct process *process);
/* Waits up to `seconds` (for ever if negative), and returns whether the process has ended. */
bool process_wait(struct process *process, double seconds);
/* Waits for the first of these running processes to end, and returns its index. */
size_t process_wait_first(struct process *const *processes, size_t count);
/* Starts and waits. Fails unless the status is 0, naming the program and its status. */
bool process_run(struct process *process);
/* As process_run(), with stdout appended to `output`. */
bool process_capture(struct process *process, struct buffer *output);
/* "exited with status 2" or "was killed by SIGSEGV". */
const char *process_outcome(const struct process *process);

/* From now on, and from the first supervised process in any case, SIGINT, SIGTERM, SIGHUP and
 * SIGQUIT no longer end temper: it must check process_interrupted(). */
void process_catch_signals(void);
/* The last such signal, or 0. */
int process_interrupted(void);

typedef VEC(pid_t) pid_list;

/* The list's count if the process is not in it. */
size_t pid_position(const pid_list *list, pid_t pid);

static inline bool pid_listed(const pid_list *list, pid_t pid)
{
    return pid_position(list, pid) < list->count;
}
