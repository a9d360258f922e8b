/* The allocator starts before any constructor, and only if it is sure to be alone: the whole
 * process must call its functions, and those that it hides must be the C and C++ libraries' own.
 * Otherwise it passes every call on, as if it had not been linked. */
#include "heap.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/single_threaded.h>
#include <unistd.h>

/* glibc's lock on its list of streams. */
void _IO_list_lock(void);
void _IO_list_unlock(void);
void _IO_list_resetlock(void);

struct heap temper_heap __attribute__((aligned(64)));

static bool finding, found_foreign, probed;
static PER_THREAD bool locked_for_fork;

void temper_corrupt(const char *message)
{
    ssize_t ignored = write(STDERR_FILENO, message, strlen(message));
    (void)ignored;
    abort();
}

/* The addresses of the loaded segment that holds `inside`. */
struct segment {
    uintptr_t inside, start, size;
};

static int match_segment(struct dl_phdr_info *object, size_t size, void *data)
{
    (void)size;
    struct segment *segment = data;
    for (size_t i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *header = &object->dlpi_phdr[i];
        uintptr_t start = object->dlpi_addr + header->p_vaddr;
        if (header->p_type == PT_LOAD && segment->inside - start < header->p_memsz) {
            segment->start = start;
            segment->size = header->p_memsz;
            return 1;
        }
    }
    return 0;
}

static struct segment code_beside(const char *function)
{
    struct segment segment = {.inside = (uintptr_t)dlsym(RTLD_NEXT, function)};
    dl_iterate_phdr(match_segment, &segment);
    return segment;
}

static bool segment_has(struct segment segment, void *address)
{
    return (uintptr_t)address - segment.start < segment.size;
}

/* `landmark` is a function of the library that should define them. */
static void find_table(const struct takeover *table, const char *landmark)
{
    struct segment library = code_beside(landmark);
    for (; table->name; table++) {
        void *next = dlsym(RTLD_NEXT, table->name);
#ifdef __x86_64__
        /* libc_malloc_debug.so is found only by version. */
        if (table->version && segment_has(library, next))
            next = dlvsym(RTLD_NEXT, table->name, table->version);
#endif
        if (next)
            memcpy(table->next, &next, sizeof next);
        found_foreign |= !segment_has(library, next);
        found_foreign |= table->ours && dlsym(RTLD_DEFAULT, table->name) != table->ours;
    }
}

void temper_find_next(void)
{
    if (finding)
        return;
    finding = true;
    find_table(temper_family, "gnu_get_libc_version");
    if (temper_operators)
        find_table(temper_operators, "_ZSt15get_new_handlerv");
}

static void *note_probe(size_t size)
{
    (void)size;
    probed = true;
    return NULL;
}

/* A version script can give the exports a version that the C library does not ask for. */
static bool is_called_by_libc(void)
{
    char *(*duplicate)(const char *) = dlsym(RTLD_NEXT, "strdup"); /* not the program's own */
    void *(*next_malloc)(size_t) = temper_heap.next.malloc;
    temper_heap.next.malloc = note_probe;
    temper_heap.next.free(duplicate(""));
    temper_heap.next.malloc = next_malloc;
    return probed;
}

/* Whether the user tunes or checks glibc's allocator, or runs Valgrind. */
static bool is_glibc_wanted(char **environment)
{
    static const struct {
        const char *start, *part;
    } settings[] = {
        {"MALLOC_", "_="}, /* MALLOC_PERTURB_, MALLOC_TOP_PAD_...; not MALLOC_ARENA_MAX */
        {"GLIBC_TUNABLES=", "glibc.malloc."},
        {"LD_PRELOAD=", "/vgpreload_"},
    };
    for (; environment && *environment; environment++) {
        for (size_t i = 0; i < sizeof settings / sizeof *settings; i++) {
            const char *start = settings[i].start;
            if (**environment == *start && strncmp(*environment, start, strlen(start)) == 0 &&
                strstr(*environment, settings[i].part))
                return true;
        }
    }
    return false;
}

/* These are registered first, so they run closest to the fork. A thread that holds a stream may be
 * waiting for memory, so the streams are locked before the heap, as glibc does for its own. */
static void before_fork(void)
{
    locked_for_fork = !__libc_single_threaded;
    if (!locked_for_fork)
        return;
    _IO_list_lock();
    temper_arena_set_locks(true);
    temper_pool_set_lock(true);
}

static void after_fork(void (*unlock_streams)(void))
{
    if (!locked_for_fork)
        return;
    temper_pool_set_lock(false);
    temper_arena_set_locks(false);
    unlock_streams();
}

static void in_parent(void)
{
    after_fork(_IO_list_unlock);
}

static void in_child(void)
{
    after_fork(_IO_list_resetlock);
}

static bool can_start(char **environment)
{
    temper_find_next();
    if (found_foreign || is_glibc_wanted(environment) || !is_called_by_libc())
        return false;
    if (!temper_pool_start((uintptr_t)temper_heap.next.malloc) || !temper_cache_start())
        return false;
    return pthread_atfork(before_fork, in_parent, in_child) == 0;
}

static void start(int argc, char **argv, char **environment)
{
    (void)argc;
    int error = errno;
    temper_heap.active = can_start(environment);
    if (getrandom(&temper_heap.secret, sizeof temper_heap.secret, GRND_NONBLOCK) < 0)
        temper_heap.secret = ~(uintptr_t)argv;
    errno = error;
}

__attribute__((used, section(START_SECTION))) static void (*starter)(int, char **, char **) = start;
