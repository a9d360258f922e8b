/* Sampling a command with perf_event_open(2).
 *
 * The events are opened on temper itself, switched off. The command inherits them, and its exec
 * switches its copies on. Inherited events need one buffer for each processor.
 */
#include "base/io/file.h"
#include "sample/record/tracker.h"
#include "sample/step.h"

#include <errno.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/pidfd.h>
#include <sys/syscall.h>
#include <unistd.h>

/* With its first page, the most that a user may lock by default. */
enum { BUFFER_BYTES = 512 << 10, LEAST_BUFFER_BYTES = 32 << 10 };
enum { STACK_BYTES = 256, POLL_MILLISECONDS = 50 };

struct ring {
    struct perf_event_mmap_page *page;
    size_t mapped;
};

struct recorder {
    struct perf_event_attr attr;
    VEC(struct pollfd) files;
    VEC(struct ring) rings;
    struct tracker tracker;
    struct buffer wrapped; /* a record that the buffer's end splits */
};

/* The only event with which Zen 3 records branches (BRS), and roughly how often it happens. */
enum { AMD_TAKEN_BRANCHES = 0xc4, TAKEN_BRANCHES_PER_SECOND = 800000000 };

/* Best first. */
static const struct source {
    uint32_t type, config;
    bool branches;
    bool fixed_period; /* the kernel cannot hold it to a rate */
} sources[] = {
    {PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_INSTRUCTIONS, true, false},
    {PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES, true, false},
    {PERF_TYPE_RAW, AMD_TAKEN_BRANCHES, true, true},
    {PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES, false, false},
    {PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK, false, false},
};

static long kernel_setting(const char *name, long absent)
{
    struct buffer text = {0};
    long value = file_read(text_format("/proc/sys/kernel/%s", name), &text)
                     ? strtol(buffer_text(&text), NULL, 10)
                     : absent;
    buffer_free(&text);
    return value;
}

static struct perf_event_attr describe(const struct source *source, uint64_t rate)
{
    uint64_t most = kernel_setting("perf_event_max_sample_rate", DEFAULT_SAMPLE_RATE);
    rate = rate < most ? rate : most;
    /* An odd period keeps out of step with more loops. */
    uint64_t period = TAKEN_BRANCHES_PER_SECOND / (rate ? rate : 1) | 1;
    return (struct perf_event_attr){
        .size = sizeof(struct perf_event_attr),
        .type = source->type,
        .config = source->config,
        .freq = !source->fixed_period,
        .sample_freq = source->fixed_period ? period : rate, /* shares its place with the period */
        .sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_PERIOD |
                       (source->branches ? PERF_SAMPLE_BRANCH_STACK
                                         : PERF_SAMPLE_STACK_USER | PERF_SAMPLE_CALLCHAIN),
        .branch_sample_type =
            source->branches ? PERF_SAMPLE_BRANCH_ANY | PERF_SAMPLE_BRANCH_USER : 0,
        .sample_stack_user = source->branches ? 0 : STACK_BYTES,
        .sample_max_stack = 2, /* the caller, for code with frame pointers */
        .disabled = 1,
        .inherit = 1,
        .enable_on_exec = 1,
        .exclude_kernel = 1,
        .exclude_callchain_kernel = 1,
        .exclude_hv = 1,
        .mmap = 1,
        .mmap2 = 1,
        .build_id = 1,
        .comm = 1,
        .comm_exec = 1,
        .task = 1,
        .sample_id_all = 1,
    };
}

static int open_event(struct perf_event_attr *attr, int processor)
{
    int fd = syscall(SYS_perf_event_open, attr, 0, processor, -1, PERF_FLAG_FD_CLOEXEC);
    if (fd >= 0 || errno != EINVAL || !attr->build_id)
        return fd;
    attr->build_id = 0; /* Linux has it from 5.12. */
    return open_event(attr, processor);
}

static void close_events(struct recorder *recorder)
{
    for (size_t i = 0; i < recorder->rings.count; i++)
        munmap(recorder->rings.at[i].page, recorder->rings.at[i].mapped);
    for (size_t i = 0; i < recorder->files.count; i++)
        close(recorder->files.at[i].fd);
    vec_free(&recorder->rings);
    vec_free(&recorder->files);
}

/* On false, errno says why. */
static bool open_on_each_processor(struct recorder *recorder)
{
    for (int processor = 0; processor < sysconf(_SC_NPROCESSORS_CONF); processor++) {
        int fd = open_event(&recorder->attr, processor), error = errno;
        if (fd >= 0) {
            vec_push(&recorder->files, (struct pollfd){fd, POLLIN, 0});
        } else if (error != ENODEV) { /* That is an offline processor. */
            close_events(recorder);
            errno = error;
            return false;
        }
    }
    return recorder->files.count;
}

static bool explain_refusal(void)
{
    int error = errno;
    long level = kernel_setting("perf_event_paranoid", 0);
    errno = error;
    fail("the kernel does not allow sampling: %m");
    if (level > 2 && (error == EACCES || error == EPERM))
        return fail_hint("kernel.perf_event_paranoid is %ld; as root, run "
                         "'sysctl kernel.perf_event_paranoid=2'",
                         level);
    return fail_hint("in a container, allow perf_event_open (docker run --cap-add PERFMON); or "
                     "record elsewhere with 'perf record' and pass --perf-data");
}

static bool open_events(struct recorder *recorder, uint64_t rate)
{
    for (size_t i = 0; i < COUNT(sources); i++) {
        recorder->attr = describe(&sources[i], rate);
        if (open_on_each_processor(recorder))
            return true;
    }
    return explain_refusal();
}

static bool map_buffers(struct recorder *recorder)
{
    size_t page = sysconf(_SC_PAGESIZE), size = BUFFER_BYTES;
    while (recorder->rings.count < recorder->files.count) {
        void *start = mmap(NULL, page + size, PROT_READ | PROT_WRITE, MAP_SHARED,
                           recorder->files.at[recorder->rings.count].fd, 0);
        if (start != MAP_FAILED) {
            vec_push(&recorder->rings, (struct ring){start, page + size});
        } else if ((size /= 2) < LEAST_BUFFER_BYTES) {
            fail("cannot map a buffer for samples: %m");
            return fail_hint("raise kernel.perf_event_mlock_kb or 'ulimit -l'");
        }
    }
    return true;
}

static bool drain_ring(struct recorder *recorder, struct perf_event_mmap_page *page)
{
    const uint8_t *data = (const uint8_t *)page + page->data_offset;
    uint64_t head = __atomic_load_n(&page->data_head, __ATOMIC_ACQUIRE), tail = page->data_tail;
    bool ok = true;
    while (ok && tail < head) {
        /* Records are aligned to 8 bytes, so a header is never split. */
        size_t start = tail % page->data_size, room = page->data_size - start;
        const uint8_t *record = data + start;
        size_t size = load16(record + 6);
        if (size > room) {
            recorder->wrapped.size = 0;
            buffer_add(&recorder->wrapped, record, room);
            buffer_add(&recorder->wrapped, data, size - room);
            record = (const uint8_t *)recorder->wrapped.bytes;
        }
        ok = tracker_add(&recorder->tracker, record);
        tail += size;
    }
    __atomic_store_n(&page->data_tail, head, __ATOMIC_RELEASE);
    return ok;
}

static bool drain(struct recorder *recorder)
{
    for (size_t i = 0; i < recorder->rings.count; i++)
        if (!drain_ring(recorder, recorder->rings.at[i].page))
            return false;
    return tracker_end_round(&recorder->tracker);
}

static bool follow(struct recorder *recorder, struct process *command)
{
    /* Where there is no descriptor for a process, its end is noticed at the next time-out. */
    int ending = pidfd_open(command->pid, 0);
    vec_push(&recorder->files, (struct pollfd){ending, POLLIN, 0});
    bool ok = true;
    for (bool ended = false; !ended;) {
        poll(recorder->files.at, recorder->files.count, POLL_MILLISECONDS);
        ended = process_wait(command, ok ? 0 : -1);
        ok = ok && drain(recorder);
    }
    return ok && tracker_finish(&recorder->tracker);
}

static bool set_up(struct recorder *recorder, uint64_t rate)
{
    if (!open_events(recorder, rate) || !map_buffers(recorder))
        return false;
    return events_add(&recorder->tracker.events, &recorder->attr, sizeof recorder->attr, NULL, 0);
}

bool recording_make(struct recording *recording, struct process *command, uint64_t rate)
{
    struct recorder recorder = {.tracker.recording = recording};
    bool ok = set_up(&recorder, rate) && process_start(command) && follow(&recorder, command);
    close_events(&recorder);
    tracker_free(&recorder.tracker);
    buffer_free(&recorder.wrapped);
    return ok;
}

bool sample_recording_allowed(void)
{
    struct recorder recorder = {0};
    bool ok = open_events(&recorder, DEFAULT_SAMPLE_RATE);
    close_events(&recorder);
    return ok;
}
