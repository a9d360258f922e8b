/* Each command installs a seccomp filter that stops it at any system call that names a file, and
 * sends the filter's descriptor to a thread of temper. That thread reads the name, and lets the
 * call go on. Unlike a preloaded library, this sees static programs and leaves the environment
 * alone. */
#include "engine/workspace/trace.h"

#include "base/io/path.h"
#include "base/map.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef __aarch64__
#define OWN_ARCHITECTURE AUDIT_ARCH_AARCH64
#else
#define OWN_ARCHITECTURE AUDIT_ARCH_X86_64
#endif

/* From Linux 6.6: the two sides hand the processor straight to each other. */
#define SET_LISTENER_FLAGS SECCOMP_IOW(4, __u64)
enum { SYNCHRONOUS_WAKE_UP = 1 };

enum use {
    USE_RUN,
    USE_READ,
    USE_CHANGE,      /* of the file that the path leads to */
    USE_CHANGE_NAME, /* of the last name itself, even if it is a link */
    USE_OPEN,        /* the next argument has open()'s flags */
};

static const struct call {
    int number;
    int path;      /* which argument */
    bool relative; /* the argument before is a folder's descriptor */
    enum use use;
} calls[] = {
    {SYS_openat, 1, true, USE_OPEN},
    {SYS_execve, 0, false, USE_RUN},
    {SYS_execveat, 1, true, USE_RUN},
    {SYS_unlinkat, 1, true, USE_CHANGE_NAME},
    {SYS_mkdirat, 1, true, USE_CHANGE_NAME},
    {SYS_symlinkat, 2, true, USE_CHANGE_NAME},
    {SYS_linkat, 3, true, USE_CHANGE_NAME},
    {SYS_renameat, 1, true, USE_CHANGE_NAME},
    {SYS_renameat, 3, true, USE_CHANGE_NAME},
    {SYS_renameat2, 1, true, USE_CHANGE_NAME},
    {SYS_renameat2, 3, true, USE_CHANGE_NAME},
    {SYS_fchmodat, 1, true, USE_CHANGE},
    {SYS_utimensat, 1, true, USE_CHANGE},
    {SYS_truncate, 0, false, USE_CHANGE},
#ifdef SYS_open
    {SYS_open, 0, false, USE_OPEN},
    {SYS_creat, 0, false, USE_CHANGE},
    {SYS_unlink, 0, false, USE_CHANGE_NAME},
    {SYS_mkdir, 0, false, USE_CHANGE_NAME},
    {SYS_rmdir, 0, false, USE_CHANGE_NAME},
    {SYS_symlink, 1, false, USE_CHANGE_NAME},
    {SYS_link, 1, false, USE_CHANGE_NAME},
    {SYS_rename, 0, false, USE_CHANGE_NAME},
    {SYS_rename, 1, false, USE_CHANGE_NAME},
    {SYS_chmod, 0, false, USE_CHANGE},
#endif
};

struct trace {
    const struct trace_fence *fence;
    int sender;               /* the commands' end of the socket */
    VEC(struct pollfd) polls; /* the other end, then each command's filter */
    pthread_t thread;
    struct map seen; /* from a path to a bit for each use */
    struct trace_result result;
};

/* Returns the descriptor that reports the calls, or -1. */
static int install_filter(void)
{
    enum { CALLS = COUNT(calls), HEAD = 3 };
    struct sock_filter code[HEAD + CALLS + 2] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, arch)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, OWN_ARCHITECTURE, 0, CALLS + 1),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        [HEAD + CALLS] = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_USER_NOTIF),
    };
    for (int i = 0; i < CALLS; i++)
        code[HEAD + i] =
            (struct sock_filter)BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, calls[i].number, CALLS - i, 0);
    struct sock_fprog program = {COUNT(code), code};
    unsigned flags = SECCOMP_FILTER_FLAG_NEW_LISTENER | SECCOMP_FILTER_FLAG_SPEC_ALLOW |
                     SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV;
    long listener = syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, &program);
    if (listener < 0 && errno == EACCES && prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0)
        listener = syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, &program);
    return (int)listener;
}

bool trace_is_possible(void)
{
    int status = 1;
    pid_t child = fork();
    if (child == 0) /* A sanitizer's _exit() might open files. */
        syscall(SYS_exit_group, install_filter() < 0);
    return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

/* One byte, with room for one descriptor. */
struct parcel {
    char byte;
    struct iovec data;
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))];
    struct msghdr message;
};

static struct msghdr *parcel_open(struct parcel *parcel)
{
    *parcel = (struct parcel){
        .data = {&parcel->byte, 1},
        .message = {.msg_iov = &parcel->data,
                    .msg_iovlen = 1,
                    .msg_control = parcel->control,
                    .msg_controllen = sizeof parcel->control},
    };
    return &parcel->message;
}

static void submit_to_trace(int sender)
{
    struct parcel parcel;
    struct msghdr *message = parcel_open(&parcel);
    int listener = install_filter();
    struct cmsghdr *header = CMSG_FIRSTHDR(message);
    *header = (struct cmsghdr){CMSG_LEN(sizeof listener), SOL_SOCKET, SCM_RIGHTS};
    memcpy(CMSG_DATA(header), &listener, sizeof listener);
    if (listener < 0)
        message->msg_controllen = 0;
    sendmsg(sender, message, 0);
}

/* Returns false once the trace is to end. */
static bool accept_command(struct trace *trace)
{
    struct parcel parcel;
    struct msghdr *message = parcel_open(&parcel);
    if (TEMP_FAILURE_RETRY(recvmsg(trace->polls.at[0].fd, message, MSG_CMSG_CLOEXEC)) <= 0)
        return false;
    struct cmsghdr *header = CMSG_FIRSTHDR(message);
    if (!header) {
        trace->result.complete = false;
        return true;
    }
    struct pollfd filter = {.events = POLLIN};
    memcpy(&filter.fd, CMSG_DATA(header), sizeof filter.fd);
    ioctl(filter.fd, SET_LISTENER_FLAGS, SYNCHRONOUS_WAKE_UP);
    vec_push(&trace->polls, filter);
    return true;
}

/* Reads the call's path as an absolute one. On false, errno is EPERM if the process is closed to
 * temper; otherwise the call names no file. */
static bool read_path(const struct seccomp_notif *request, const struct call *call,
                      char path[PATH_MAX])
{
    char given[PATH_MAX], link[64];
    void *address = (void *)request->data.args[call->path]; // NOLINT(performance-no-int-to-ptr)
    errno = 0;
    ssize_t size = process_vm_readv((pid_t)request->pid, &(struct iovec){given, sizeof given}, 1,
                                    &(struct iovec){address, sizeof given}, 1, 0);
    if (size <= 0 || !memchr(given, '\0', (size_t)size) || !given[0])
        return false;
    if (given[0] == '/')
        return snprintf(path, PATH_MAX, "%s", given) > 0;
    int folder = call->relative ? (int)request->data.args[call->path - 1] : AT_FDCWD;
    snprintf(link, sizeof link, folder == AT_FDCWD ? "/proc/%u/cwd" : "/proc/%u/fd/%d",
             request->pid, folder);
    ssize_t length = readlink(link, path, PATH_MAX - 1);
    return length > 0 &&
           snprintf(path + length, (size_t)(PATH_MAX - length), "/%s", given) < PATH_MAX - length;
}

static bool is_fenced_off(const struct trace_fence *fence, const char *path, enum use use)
{
    char real[PATH_MAX], folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%.*s", (int)(path_name(path) - path), path);
    /* "mkdir -p" tries each folder on its way, and takes no other answer than that it is there. */
    if (use == USE_CHANGE_NAME && realpath(path, real) && path_inside(fence->open, real))
        return false;
    if (!(use == USE_CHANGE && realpath(path, real)) && !realpath(folder, real))
        return false;
    for (size_t i = 0; !path_inside(real, fence->open) && i < fence->closed.count; i++)
        if (path_inside(real, fence->closed.at[i]))
            return true;
    return false;
}

static void note_use(struct trace *trace, const char *path, enum use use)
{
    struct trace_result *result = &trace->result;
    size_t length = strlen(path);
    union map_value *uses = map_get(&trace->seen, path, length);
    if (uses && uses->number >> use & 1)
        return;
    const char *kept = text_copy(path, length);
    map_put(&trace->seen, kept, length)->number |= 1u << use;
    strings_add(use == USE_RUN    ? &result->run
                : use == USE_READ ? &result->read
                                  : &result->changed,
                kept);
}

/* Returns whether the call may go on. */
static bool observe(struct trace *trace, const struct seccomp_notif *request,
                    const struct call *call)
{
    char path[PATH_MAX];
    if (!read_path(request, call, path)) {
        trace->result.complete &= errno != EPERM;
        return true;
    }
    enum use use = call->use;
    if (use == USE_OPEN)
        use = request->data.args[call->path + 1] & (O_ACCMODE | O_CREAT | O_TRUNC) ? USE_CHANGE
                                                                                   : USE_READ;
    if (use >= USE_CHANGE && trace->fence && is_fenced_off(trace->fence, path, use)) {
        trace->result.refused = text_format("%s", path);
        return false;
    }
    note_use(trace, path, use);
    return true;
}

static void answer(struct trace *trace, int listener)
{
    struct seccomp_notif request = {0};
    if (ioctl(listener, SECCOMP_IOCTL_NOTIF_RECV, &request) != 0)
        return;
    bool allowed = true;
    for (const struct call *call = calls; call < calls + COUNT(calls); call++)
        if (call->number == request.data.nr)
            allowed &= observe(trace, &request, call);
    struct seccomp_notif_resp response = {.id = request.id, .error = -EROFS};
    if (allowed)
        response = (struct seccomp_notif_resp){.id = request.id,
                                               .flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE};
    ioctl(listener, SECCOMP_IOCTL_NOTIF_SEND, &response);
}

static void *serve(void *context)
{
    struct trace *trace = context;
    for (;;) {
        if (poll(trace->polls.at, trace->polls.count, -1) <= 0)
            continue;
        for (size_t i = trace->polls.count - 1; i > 0; i--) {
            struct pollfd *filter = &trace->polls.at[i];
            if (filter->revents & POLLIN) {
                answer(trace, filter->fd);
            } else if (filter->revents & POLLHUP) {
                close(filter->fd);
                *filter = trace->polls.at[--trace->polls.count];
            }
        }
        if (trace->polls.at[0].revents && !accept_command(trace))
            return NULL;
    }
}

static void release(struct trace *trace)
{
    close(trace->sender);
    for (size_t i = 0; i < trace->polls.count; i++)
        close(trace->polls.at[i].fd);
    vec_free(&trace->polls);
    map_free(&trace->seen);
    free(trace);
}

struct trace *trace_begin(const struct trace_fence *fence)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0) {
        fail("cannot trace commands: %m");
        return NULL;
    }
    struct trace *trace = xmalloc(sizeof *trace);
    *trace = (struct trace){.fence = fence, .sender = ends[1], .result.complete = true};
    vec_push(&trace->polls, (struct pollfd){.fd = ends[0], .events = POLLIN});
    int error = pthread_create(&trace->thread, NULL, serve, trace);
    if (!error)
        return trace;
    release(trace);
    fail("cannot trace commands: %s", strerror(error));
    return NULL;
}

void trace_attach(const struct trace *trace, struct process *process)
{
    process->in_child = submit_to_trace;
    process->in_child_argument = trace->sender;
}

struct trace_result trace_end(struct trace *trace)
{
    shutdown(trace->sender, SHUT_WR);
    pthread_join(trace->thread, NULL);
    struct trace_result result = trace->result;
    release(trace);
    return result;
}
