#include "collect/throttle.h"

#include "base/buffer.h"
#include "base/memory.h"
#include "base/text.h"
#include "base/threads.h"
#include "base/units.h"
#include "collect/spool.h"

#include <errno.h>
#include <fcntl.h>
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

/* More than one processor can write to the page cache. It sets how often the folder is measured. */
static const double BYTES_PER_SECOND = 4e9;
static const double SHORTEST_NAP = 0.0003, LONGEST_NAP = 0.1;

typedef VEC(pid_t) pid_list;

static bool pid_listed(const pid_list *list, pid_t pid)
{
    for (size_t i = 0; i < list->count; i++)
        if (list->at[i] == pid)
            return true;
    return false;
}

/* The processes of the command, parents first, and those of them that this has stopped. */
struct family {
    pid_list known, stopped;
    struct buffer text;
};

/* A file of /proc, in the family's buffer; "" if the process is gone. */
static const char *read_proc(struct family *family, pid_t pid, const char *name)
{
    char path[320];
    snprintf(path, sizeof path, "/proc/%d/%s", pid, name);
    int fd = open(path, O_RDONLY);
    family->text.size = 0;
    if (fd >= 0) {
        buffer_read(&family->text, fd);
        close(fd);
    }
    return buffer_text(&family->text);
}

/* A process that somebody else has stopped must stay so. */
static void stop_process(struct family *family, pid_t pid)
{
    const char *name_end = strrchr(read_proc(family, pid, "stat"), ')'); /* "PID (NAME) STATE" */
    if (name_end && !text_starts(name_end, ") T") && kill(pid, SIGSTOP) == 0)
        vec_push(&family->stopped, pid);
}

static void stop_children(struct family *family, pid_t parent)
{
    char path[300];
    size_t first = family->known.count;
    snprintf(path, sizeof path, "/proc/%d/task", parent);
    DIR *threads = opendir(path);
    for (struct dirent *thread; threads && (thread = readdir(threads));) {
        snprintf(path, sizeof path, "task/%s/children", thread->d_name);
        char *next = thread->d_name[0] == '.' ? "" : (char *)read_proc(family, parent, path);
        for (pid_t child; (child = (pid_t)strtol(next, &next, 10)) > 0;)
            if (child != getpid() && !pid_listed(&family->known, child))
                vec_push(&family->known, child);
    }
    if (threads)
        closedir(threads);
    for (size_t i = first; i < family->known.count; i++)
        stop_process(family, family->known.at[i]);
}

/* Parents stop first and go on last, so that none sees its child stopped. A process may start
 * another just as it is told to stop, hence the further passes. */
static void stop_family(struct family *family, pid_t collector)
{
    family->known.count = 0;
    vec_push(&family->known, collector);
    for (size_t before = 0; before < family->known.count;) {
        before = family->known.count;
        for (size_t i = 0; i < family->known.count; i++)
            stop_children(family, family->known.at[i]);
    }
}

static void resume_family(struct family *family)
{
    while (family->stopped.count)
        kill(family->stopped.at[--family->stopped.count], SIGCONT);
}

/* Sleeps, but not past a `waking` signal. Returns false when it is time to end. */
static bool nap(double seconds, int waking)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, waking);
    seconds = seconds < SHORTEST_NAP ? SHORTEST_NAP : seconds > LONGEST_NAP ? LONGEST_NAP : seconds;
    struct timespec limit = {.tv_nsec = (long)(seconds * 1e9)};
    return sigtimedwait(&signals, NULL, &limit) != SIGTERM;
}

/* Sleeps for `seconds`, and longer if nothing is written to the folder meanwhile. Unlike inotify,
 * F_NOTIFY has no limit for each user, which many builds at once would reach. */
static bool await_writes(const char *folder, double seconds)
{
    int fd = open(folder, O_RDONLY | O_DIRECTORY);
    bool notified = fcntl(fd, F_NOTIFY, DN_CREATE | DN_MODIFY) == 0;
    bool going = nap(seconds, SIGTERM) && (!notified || nap(LONGEST_NAP - seconds, SIGIO));
    close(fd);
    return going;
}

static uint64_t disk_use(const struct throttle *throttle, const char *folder)
{
    return spool_disk_use(folder) + throttle->held_bytes;
}

/* Waits until the merger has made room, or can make no more. */
static bool await_room(const struct throttle *throttle, const char *folder, uint64_t wanted)
{
    uint64_t idle = throttle->idle_rounds;
    while (disk_use(throttle, folder) > wanted && throttle->idle_rounds < idle + 2)
        if (!nap(LONGEST_NAP, SIGURG))
            return false;
    return true;
}

/* The command is paused at half the cap. A quarter more may be written before that is seen, and the
 * last quarter before it has stopped. */
static void watch(struct throttle *throttle, const char *folder, uint64_t cap, pid_t collector)
{
    struct family family = {0};
    double rate = BYTES_PER_SECOND * processor_count();
    uint64_t unfinished = 0; /* bytes that only the command itself can free, by going on */
    uint64_t before = 0;
    for (bool going = true; going;) {
        uint64_t used = disk_use(throttle, folder);
        unfinished = used < unfinished ? used : unfinished;
        uint64_t limit = unfinished > cap / 4 ? unfinished + cap / 4 : cap / 2;
        if (used <= limit) {
            uint64_t room = limit + cap / 4 - used;
            going = used == before ? await_writes(folder, (double)room / rate)
                                   : nap((double)room / rate, SIGTERM);
            before = used;
            continue;
        }
        double started = clock_seconds();
        throttle->paused = true;
        stop_family(&family, collector);
        going = await_room(throttle, folder, cap / 4);
        unfinished = disk_use(throttle, folder);
        resume_family(&family);
        throttle->paused = false;
        throttle->paused_microseconds += (uint64_t)((clock_seconds() - started) * 1e6);
    }
}

/* Asks to be woken ahead of the writers: in real time, if that is allowed, and else with a short
 * time slice, which anybody may have from Linux 6.12. */
static void hurry(void)
{
    struct {
        uint32_t size, policy;
        uint64_t flags;
        int32_t nice;
        uint32_t priority;
        uint64_t slice_nanoseconds, deadline, period;
    } schedule = {
        .size = sizeof schedule, .nice = getpriority(PRIO_PROCESS, 0), .slice_nanoseconds = 100000};
    if (sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){.sched_priority = 1}) != 0)
        syscall(SYS_sched_setattr, 0, &schedule, 0);
}

struct throttle *throttle_start(const char *folder, uint64_t cap)
{
    struct throttle *throttle =
        mmap(NULL, sizeof *throttle, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    sigset_t all, before;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, &before);
    pid_t collector = getpid(), pid = throttle == MAP_FAILED ? -1 : fork();
    if (pid == 0) {
        closefrom(0);
        setsid();
        hurry();
        if (prctl(PR_SET_PDEATHSIG, SIGTERM) == 0 && getppid() == collector)
            watch(throttle, folder, cap, collector);
        _exit(0);
    }
    sigprocmask(SIG_SETMASK, &before, NULL);
    if (pid < 0) {
        fail("cannot watch '%s': %m", folder);
        return NULL;
    }
    throttle->pid = pid;
    return throttle;
}

void throttle_wake(struct throttle *throttle, bool idle)
{
    throttle->idle_rounds += idle;
    kill(throttle->pid, SIGURG);
}

double throttle_end(struct throttle *throttle)
{
    /* As a rule it has been ended already, among the command's leftovers. */
    if (waitpid(throttle->pid, NULL, WNOHANG) == 0 && kill(throttle->pid, SIGTERM) == 0)
        TEMP_FAILURE_RETRY(waitpid(throttle->pid, NULL, 0));
    double seconds = (double)throttle->paused_microseconds * 1e-6;
    munmap(throttle, sizeof *throttle);
    return seconds;
}
