#include "base/io/input.h"

#include "base/io/file.h"
#include "base/memory.h"
#include "base/text.h"

#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* Below this, a copy costs less than setting up and tearing down a mapping. */
enum { SMALLEST_MAPPED = 128 << 10 };

/* One for each live mapping. The list only grows, so the signal handler needs no lock. */
struct input_guard {
    struct input_guard *next;
    atomic_bool taken, faulted;
    _Atomic(uint8_t *) start;
    atomic_size_t size;
};

static _Atomic(struct input_guard *) guards;
static struct sigaction earlier_action;
static size_t page_size;

/* NOLINTBEGIN(bugprone-signal-handler,cert-sig30-c): mmap is a bare system call. */
static void on_bus_error(int number, siginfo_t *info, void *context)
{
    (void)context;
    for (struct input_guard *guard = guards; guard && info->si_code > 0; guard = guard->next) {
        uint8_t *start = guard->start;
        size_t offset = ((uintptr_t)info->si_addr - (uintptr_t)start) & -page_size;
        if (start && offset < guard->size &&
            mmap(start + offset, guard->size - offset, PROT_READ,
                 MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) != MAP_FAILED) {
            guard->faulted = true;
            return;
        }
    }
    sigaction(number, &earlier_action, NULL);
    raise(number);
}
/* NOLINTEND(bugprone-signal-handler,cert-sig30-c) */

static void catch_bus_errors(void)
{
    page_size = (size_t)sysconf(_SC_PAGESIZE);
    struct sigaction action = {.sa_sigaction = on_bus_error, .sa_flags = SA_SIGINFO};
    sigaction(SIGBUS, &action, &earlier_action);
}

static struct input_guard *take_guard(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, catch_bus_errors);
    for (struct input_guard *guard = guards; guard; guard = guard->next)
        if (!atomic_exchange(&guard->taken, true))
            return guard;
    struct input_guard *guard = forever_alloc(sizeof *guard);
    guard->taken = true;
    guard->next = guards;
    while (!atomic_compare_exchange_weak(&guards, &guard->next, guard))
        continue;
    return guard;
}

static bool map_file(struct input *input, size_t size)
{
    void *start = mmap(NULL, size, PROT_READ, MAP_PRIVATE, input->fd, 0);
    if (start == MAP_FAILED)
        return false;
    input->guard = take_guard();
    input->guard->faulted = false;
    input->guard->size = input->size = size;
    input->bytes = input->guard->start = start;
    return true;
}

static bool read_file(struct input *input, size_t size)
{
    uint8_t *bytes = xmalloc(size);
    input->bytes = bytes;
    ssize_t got = read_up_to(input->fd, bytes, size, 0);
    input->size = got > 0 ? (size_t)got : 0;
    return got >= 0;
}

static bool read_stream(struct input *input)
{
    struct buffer content = {0};
    bool ok = buffer_read(&content, input->fd);
    input->bytes = (uint8_t *)content.bytes;
    input->size = content.size;
    return ok;
}

static bool load(struct input *input, bool as_stream)
{
    struct stat status;
    bool ok = input->fd >= 0 && fstat(input->fd, &status) == 0;
    if (ok && (as_stream || !S_ISREG(status.st_mode)))
        ok = read_stream(input);
    else if (ok && (status.st_size < SMALLEST_MAPPED || !map_file(input, (size_t)status.st_size)))
        ok = read_file(input, (size_t)status.st_size);
    if (!ok) {
        fail("cannot read '%s': %m", input->path);
        input_close(input);
    } else if (input->owns_fd && !input->guard) {
        close(input->fd);
        input->owns_fd = false;
    }
    return ok;
}

bool input_open(struct input *input, const char *path)
{
    bool standard = text_equal(path, "-");
    int fd = standard ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);
    *input = (struct input){.path = path, .fd = fd, .owns_fd = !standard && fd >= 0};
    return load(input, standard);
}

bool input_open_fd(struct input *input, int fd, const char *path)
{
    *input = (struct input){.path = path, .fd = fd};
    return load(input, false);
}

bool input_intact(const struct input *input)
{
    /* The rest of a last, partial page reads as zeros without a fault: only the size tells. */
    struct stat status;
    if (input->guard && (input->guard->faulted || fstat(input->fd, &status) != 0 ||
                         (size_t)status.st_size < input->size))
        return fail("the file was truncated while it was being read");
    return true;
}

void input_release(const struct input *input, size_t size)
{
    if (input->guard)
        madvise(input->guard->start, size & -page_size, MADV_DONTNEED);
}

void input_close(struct input *input)
{
    if (input->guard) {
        munmap(atomic_exchange(&input->guard->start, NULL), input->size);
        input->guard->taken = false;
    } else {
        free((void *)input->bytes);
    }
    if (input->owns_fd)
        close(input->fd);
    *input = (struct input){.path = input->path};
}
