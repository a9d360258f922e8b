/* Work shared between threads. */
#pragma once

#include <stddef.h>

/* The processors that this process may use. */
unsigned processor_count(void);

/* Calls task(context, item, worker) once for each item below `items`, handing them out in rising
 * order, and returns when all are done. `worker` is below `workers`; the caller is worker 0. */
void parallel_for(size_t items, unsigned workers,
                  void (*task)(void *context, size_t item, unsigned worker), void *context);
