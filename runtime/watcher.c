/* Go ends a process with a bare system call, so nothing of a module runs at the end. A second
 * process, which shares the program's memory, waits for that end and then writes the counts. */
#include "runtime.h"

#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { STACK_BYTES = 1 << 20 };

/* Every program that mixes Go and C defines and exports it. */
extern void crosscall2(void) __attribute__((weak));

/* While the program lives, this shares a thread's own storage with it, and so makes only bare
 * system calls. It must not keep the program's pipes open. */
static int watch(void *ending)
{
    struct pollfd end = {.fd = (int)(intptr_t)ending, .events = POLLIN};
    for (int fd = 0; fd < end.fd; fd++)
        syscall(SYS_close, fd);
    syscall(SYS_close_range, end.fd + 1, ~0U, 0);
    if (syscall(SYS_ppoll, &end, 1, NULL, NULL, 0) == 1) {
        temper_module.shared->pid = getpid();
        temper_module.shared->holder = 0;
        temper_save_all();
    }
    return 0;
}

void temper_watch_if_go(void)
{
    char *stack = crosscall2 ? temper_map_zeros(STACK_BYTES) : NULL;
    intptr_t ending = stack ? syscall(SYS_pidfd_open, getpid(), 0) : -1;
    if (ending < 0)
        return;
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    /* With no signal for its end, the program's wait() does not see it. */
    clone(watch, stack + STACK_BYTES, CLONE_VM, (void *)ending); // NOLINT(*-int-to-ptr)
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    close((int)ending);
}
