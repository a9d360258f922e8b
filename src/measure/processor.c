#include "measure/processor.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <time.h>

static cpu_set_t allowed;
static pthread_t rival;
static atomic_bool rival_runs;
static double rival_seconds;

void processor_pin(void)
{
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    sched_getaffinity(0, sizeof allowed, &allowed);
    sched_setaffinity(0, sizeof one, &one);
}

void processor_release(void)
{
    sched_setaffinity(0, sizeof allowed, &allowed);
}

void processor_share(struct process *processes, size_t count)
{
    bool *started = xcalloc(count, sizeof *started);
    processor_pin();
    for (size_t i = 0; i < count; i++)
        started[i] = process_start(&processes[i]);
    processor_release();
    for (size_t i = 0; i < count; i++)
        if (started[i])
            process_wait(&processes[i], -1);
    free(started);
}

static void *burn(void *unused)
{
    while (atomic_load_explicit(&rival_runs, memory_order_relaxed)) {
    }
    struct timespec used;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    rival_seconds = (double)used.tv_sec + (double)used.tv_nsec * 1e-9;
    return unused;
}

void processor_start_rival(void)
{
    processor_pin();
    rival_seconds = 0;
    rival_runs = true;
    if (pthread_create(&rival, NULL, burn, NULL) != 0)
        rival_runs = false;
}

double processor_stop_rival(void)
{
    if (atomic_exchange(&rival_runs, false))
        pthread_join(rival, NULL);
    processor_release();
    return rival_seconds;
}
