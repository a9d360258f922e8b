/* Each workload of `temper optimize` runs under a small program of its own, the runner:
 *
 *     runner FD WORKLOAD [SERVER]
 *
 * It makes one command of a workload and its server, so whatever watches that command sees both.
 * And it measures from outside temper, whose own size the kernel would count as a child's peak. It
 * ends as the workload did, and writes a `struct run_cost` to the descriptor FD unless that is -1.
 */
#pragma once

#include <stdint.h>

#define RUNNER_PROGRAM "runner" /* a path_resource() */

struct run_cost {
    double wall_seconds;                 /* of the workload alone */
    double user_seconds, system_seconds; /* with the server's */
    uint64_t peak_bytes;                 /* of the largest process */
    uint64_t waits;                      /* how often a process gave up the processor */
};

static inline double run_cpu_seconds(const struct run_cost *cost)
{
    return cost->user_seconds + cost->system_seconds;
}
