#include "base/system/threads.h"

#include "base/memory.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

struct loop {
    atomic_size_t next_item;
    atomic_uint next_worker;
    size_t items;
    void (*task)(void *context, size_t item, unsigned worker);
    void *context;
};

unsigned processor_count(void)
{
    cpu_set_t set;
    return sched_getaffinity(0, sizeof set, &set) == 0 ? (unsigned)CPU_COUNT(&set) : 1;
}

static void work(struct loop *loop, unsigned worker)
{
    for (size_t item; (item = loop->next_item++) < loop->items;)
        loop->task(loop->context, item, worker);
}

static void *start_worker(void *shared)
{
    struct loop *loop = shared;
    work(loop, loop->next_worker++);
    return NULL;
}

void parallel_for(size_t items, unsigned workers,
                  void (*task)(void *context, size_t item, unsigned worker), void *context)
{
    struct loop loop = {.next_worker = 1, .items = items, .task = task, .context = context};
    VEC(pthread_t) threads = {0};
    for (pthread_t thread; threads.count + 1 < workers && threads.count + 1 < items &&
                           pthread_create(&thread, NULL, start_worker, &loop) == 0;)
        vec_push(&threads, thread);
    work(&loop, 0);
    for (size_t i = 0; i < threads.count; i++)
        pthread_join(threads.at[i], NULL);
    vec_free(&threads);
}
