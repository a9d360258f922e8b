#include "collect/throttle.h"

#include "base/system/threads.h"
#include "base/units.h"
#include "collect/family.h"
#include "collect/writers.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/timerfd.h>
#include <sys/wait.h>
#include <unistd.h>

/* More than one processor can write to the page cache. It sets how often the folder is measured. */
static const double BYTES_PER_SECOND = 4e9;
/* How long a writer gets to finish its file alone. It may be waiting for one that is stopped. */
static const double TURN_SECONDS = 2;
static const double SHORTEST_NAP = 0.0003, LONGEST_NAP = 0.1, SHORTEST_STALL = 0.005;

struct watcher {
    struct throttle *throttle;
    const char *folder;
    uint64_t cap;
    bool ending;

    int timer;            /* wakes the guard */
    pthread_mutex_t lock; /* while `measuring`, the family is the guard's */
    bool measuring;
    struct family family;
};

/* Sleeps, but not past a `waking` signal or the request to end. */
static void nap(struct watcher *watcher, double seconds, int waking)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, waking);
    struct timespec limit = {.tv_nsec =
                                 (long)(fmin(fmax(seconds, SHORTEST_NAP), LONGEST_NAP) * 1e9)};
    watcher->ending = watcher->ending || sigtimedwait(&signals, NULL, &limit) == SIGTERM;
}

/* Sleeps for `seconds`, and longer if nothing is written to the folder meanwhile. Unlike inotify,
 * F_NOTIFY has no limit for each user, which many builds at once would reach. */
static void await_writes(struct watcher *watcher, double seconds)
{
    int fd = open(watcher->folder, O_RDONLY | O_DIRECTORY);
    bool notified = fcntl(fd, F_NOTIFY, DN_CREATE | DN_MODIFY) == 0;
    nap(watcher, seconds, SIGTERM);
    if (notified)
        nap(watcher, LONGEST_NAP - seconds, SIGIO);
    close(fd);
}

/* A signal does not stop a write that has begun, so a file counts in full from its first bytes. */
static uint64_t disk_use(const struct watcher *watcher)
{
    return disk_promised(watcher->folder) + watcher->throttle->held_bytes;
}

/* On a busy machine, listing the folder can wait half a second for its lock, behind a queue of
 * programs that each create a file and fill it. This thread then stops them. */
static void *guard(void *context)
{
    struct watcher *watcher = context;
    for (uint64_t expiries; TEMP_FAILURE_RETRY(read(watcher->timer, &expiries, 8)) > 0;) {
        pthread_mutex_lock(&watcher->lock);
        if (watcher->measuring)
            family_stop(&watcher->family);
        pthread_mutex_unlock(&watcher->lock);
    }
    return NULL;
}

/* 0 calls the guard off. */
static void set_guard(struct watcher *watcher, double seconds)
{
    pthread_mutex_lock(&watcher->lock);
    watcher->measuring = seconds > 0;
    struct timespec wait = {(time_t)seconds, (long)(fmod(seconds, 1) * 1e9)};
    timerfd_settime(watcher->timer, 0, &(struct itimerspec){.it_value = wait}, NULL);
    pthread_mutex_unlock(&watcher->lock);
}

/* While the command runs. It may be stopped on return. */
static uint64_t measure(struct watcher *watcher)
{
    set_guard(watcher, fmax((double)watcher->cap / 4 / BYTES_PER_SECOND, SHORTEST_STALL));
    uint64_t used = disk_use(watcher);
    set_guard(watcher, 0);
    return used;
}

/* Waits until the merger has made room, or can make no more. Returns the disk use. */
static uint64_t await_room(struct watcher *watcher)
{
    uint64_t idle = watcher->throttle->idle_rounds, used;
    while ((used = disk_use(watcher)) > watcher->cap / 4 &&
           watcher->throttle->idle_rounds < idle + 2 && !watcher->ending)
        nap(watcher, LONGEST_NAP, SIGURG);
    return used;
}

/* Lets the writer that is nearest to its end finish, while the others stay stopped: all together
 * would go over the cap before any file could be merged. Returns whether one did. */
static bool finish_one_file(struct watcher *watcher)
{
    int file;
    pid_t writer = furthest_writer(watcher->folder, &watcher->family.stopped, &file);
    if (!writer)
        return false;
    family_release(&watcher->family, writer);
    double deadline = clock_seconds() + TURN_SECONDS;
    while (lock_holder(file) && clock_seconds() < deadline && !watcher->ending)
        nap(watcher, SHORTEST_NAP, SIGTERM);
    bool finished = !lock_holder(file);
    close(file);
    family_stop(&watcher->family);
    return finished;
}

/* Stops the command until there is room, or no more can be made. Returns the disk use. */
static uint64_t make_room(struct watcher *watcher)
{
    watcher->throttle->paused = true;
    family_stop(&watcher->family);
    uint64_t used = await_room(watcher);
    while (used > watcher->cap / 4 && !watcher->ending && finish_one_file(watcher))
        used = await_room(watcher);
    watcher->throttle->paused = false;
    return used;
}

/* The command is paused at half the cap. A quarter more may be written before that is seen, and the
 * last quarter before it has stopped. */
static void watch(struct watcher *watcher)
{
    uint64_t cap = watcher->cap;
    double rate = BYTES_PER_SECOND * processor_count();
    uint64_t unfinished = 0; /* bytes that only the command itself can free, by going on */
    uint64_t before = 0;
    pthread_t thread;
    watcher->timer = timerfd_create(CLOCK_MONOTONIC, 0);
    pthread_create(&thread, NULL, guard, watcher);
    while (!watcher->ending) {
        uint64_t used = measure(watcher);
        unfinished = used < unfinished ? used : unfinished;
        uint64_t limit = unfinished > cap / 4 ? unfinished + cap / 4 : cap / 2;
        if (used > limit)
            unfinished = make_room(watcher);
        watcher->throttle->paused_microseconds += (uint64_t)(family_resume(&watcher->family) * 1e6);
        if (used > limit)
            continue;
        uint64_t room = limit + cap / 4 - used;
        double seconds = (double)room / rate;
        if (used == before)
            await_writes(watcher, seconds);
        else
            nap(watcher, seconds, SIGTERM);
        before = used;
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
            watch(&(struct watcher){throttle, folder, cap, .lock = PTHREAD_MUTEX_INITIALIZER,
                                    .family.root = collector});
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
