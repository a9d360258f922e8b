/* footprint NAME: checks how much memory one pattern of use takes from the system. */
#include "check.h"

#include <errno.h>
#include <malloc.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/resource.h>

enum { MIB = 1 << 20, LOAD_MIB = 64, LOAD = LOAD_MIB * MIB };

struct link {
    struct link *next;
};

/* Stops early if memory runs out. `*bytes` is what is wanted, and then what was had. */
static struct link *chain(size_t size, size_t *bytes)
{
    struct link *head = NULL, *link;
    size_t had = 0;
    for (; had < *bytes && (link = malloc(size)); had += size) {
        memset(link, 1, size);
        link->next = head;
        head = link;
    }
    *bytes = had;
    return head;
}

static struct link *whole_chain(size_t size, size_t bytes)
{
    size_t had = bytes;
    struct link *head = chain(size, &had);
    CHECK(had >= bytes);
    return head;
}

static void *free_chain(void *head)
{
    for (struct link *link = head, *next; link; link = next) {
        next = link->next;
        free(link);
    }
    return NULL;
}

/* Each size leaves its last block behind, so no heap can simply shrink from its end. */
static void change_sizes(void)
{
    static const size_t sizes[] = {32, 400, 3000, 96, 60000, 1024, LOAD / 2, 48};
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
        struct link *head = whole_chain(sizes[i], LOAD);
        free_chain(sizes[i] < MIB ? head->next : head);
    }
}

static void reuse(void)
{
    change_sizes();
    CHECK(status_kib("VmHWM:") < (LOAD_MIB + LOAD_MIB / 10 + 4) * 1024);
}

static void idle(void)
{
    enum { COUNT = 500000 };
    static void *blocks[COUNT];
    uint64_t state = 7;
    for (size_t i = 0; i < COUNT; i++) {
        size_t size = 1 + random_below(&state, 512), place = random_below(&state, i + 1);
        blocks[i] = blocks[place];
        blocks[place] = memset(malloc(size), 1, size);
    }
    long peak = status_kib("VmRSS:");
    for (size_t i = 0; i < COUNT; i++)
        free(blocks[i]);
    CHECK(status_kib("VmRSS:") < peak / 5);
    long before = status_kib("VmRSS:");
    free_chain(whole_chain(5000, LOAD));
    CHECK(status_kib("VmRSS:") < before + 4 * 1024L);
}

static long page_faults(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_minflt;
}

/* Memory that each round needs again is soon kept. */
static void rounds(void)
{
    static const size_t sizes[] = {64, 5000, 8L * MIB};
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
        long faults = 0;
        for (int round = 0; round < 8; round++) {
            faults = page_faults();
            free_chain(whole_chain(sizes[i], 8L * MIB));
        }
        CHECK(page_faults() - faults < 50);
    }
}

static void use_up(int resource, const char *field, long most_at_start_mib)
{
    free(malloc(1));
    rlim_t bytes = (rlim_t)status_kib(field) * 1024 + LOAD;
    CHECK(status_kib(field) < most_at_start_mib * 1024);
    CHECK(setrlimit(resource, &(struct rlimit){bytes, bytes}) == 0);
    static const size_t sizes[] = {64, MIB, 512, 96};
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
        size_t had = SIZE_MAX;
        struct link *head = chain(sizes[i], &had);
        CHECK(errno == ENOMEM && had > LOAD * 0.8);
        free_chain(head->next);
    }
}

static void limit(void)
{
    use_up(RLIMIT_AS, "VmSize:", 12);
}

/* This counts what strict overcommit charges: private memory that may be written. */
static void data_limit(void)
{
    use_up(RLIMIT_DATA, "VmData:", 8); /* idle()'s array is half of that. */
}

/* A buffer that grows in small steps seldom troubles the system, and keeps its contents. */
static void creeping(void)
{
    char *buffer = NULL;
    size_t changes = 0, room = 0;
    for (size_t size = 64; size <= LOAD / 2; size += 64) {
        char *grown = realloc(buffer, size);
        CHECK(grown);
        buffer = grown;
        buffer[size - 1] = (char)(size / 64);
        changes += malloc_usable_size(buffer) != room;
        room = malloc_usable_size(buffer);
        CHECK(room >= size);
    }
    for (size_t size = 64; size <= LOAD / 2; size += 64)
        CHECK(buffer[size - 1] == (char)(size / 64));
    CHECK(changes < 400 && room < LOAD / 2 + LOAD / 8);
    CHECK(malloc_usable_size(realloc(buffer, 3 * MIB)) < 4 * MIB);
}

static void *allocate_and_exit(void *from_main)
{
    free_chain(from_main);
    for (size_t size = 16; size <= 1024; size += 48)
        free_chain(whole_chain(size, 8192));
    return whole_chain(64, 8192);
}

static void threads(void)
{
    long settled = 0;
    for (int i = 0; i < 1000; i++) {
        pthread_t thread;
        void *from_thread;
        CHECK(pthread_create(&thread, NULL, allocate_and_exit, whole_chain(32, 8192)) == 0);
        pthread_join(thread, &from_thread);
        free_chain(from_thread);
        if (i == 50)
            settled = status_kib("VmRSS:");
    }
    CHECK(status_kib("VmRSS:") < settled + 1024);
}

/* Another mapping lies where the heap would grow. */
static void neighbour(void)
{
    char *first = malloc(1), *wanted = first - (uintptr_t)first % MIB + 8L * MIB;
    char *mapped = mmap(wanted, MIB, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(mapped == wanted);
    memset(mapped, 7, MIB);
    free_chain(whole_chain(64, LOAD / 2));
    CHECK(mapped[0] == 7 && memcmp(mapped, mapped + 1, MIB - 1) == 0 && allocator_is_active());
}

/* Prints how many MiB the kernel was asked to put on huge pages, under a load of each size. */
static void advice(void)
{
    static const size_t loads[][2] = {
        {64, MIB / 8}, {64, LOAD / 2}, {5000, LOAD / 2}, {LOAD, LOAD}};
    for (size_t i = 0; i < sizeof loads / sizeof *loads; i++) {
        whole_chain(loads[i][0], loads[i][1]);
        FILE *maps = fopen("/proc/self/smaps", "r");
        long size = 0, advised = 0;
        for (char line[512]; fgets(line, sizeof line, maps);) {
            if (strncmp(line, "Size:", 5) == 0)
                size = strtol(line + 5, NULL, 10);
            advised += strncmp(line, "VmFlags:", 8) == 0 && strstr(line, " hg") ? size : 0;
        }
        fclose(maps);
        printf("%ld\n", advised / 1024);
    }
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } patterns[] = {{"reuse", reuse},      {"idle", idle},
                    {"rounds", rounds},    {"limit", limit},
                    {"threads", threads},  {"neighbour", neighbour},
                    {"advice", advice},    {"data-limit", data_limit},
                    {"creeping", creeping}};
    for (size_t i = 0; argc == 2 && i < sizeof patterns / sizeof *patterns; i++) {
        if (strcmp(argv[1], patterns[i].name) == 0) {
            patterns[i].run();
            return 0;
        }
    }
    return 2;
}
