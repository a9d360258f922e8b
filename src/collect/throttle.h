/* Keeps raw files under the cap by stopping the command's processes until the merger has caught
 * up. It is a process of its own, so that it works while the merger is busy, and lets the command
 * go on if the collector is killed. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* In memory that both processes share. */
struct throttle {
    /* Set by the merger. */
    _Atomic uint64_t held_bytes;  /* of raw files outside the watched folder */
    _Atomic uint64_t idle_rounds; /* see throttle_wake() */

    _Atomic bool paused;
    _Atomic uint64_t paused_microseconds;
    pid_t pid;
};

/* Watches `folder`. What it stops are all the caller's other descendants. NULL on failure. */
struct throttle *throttle_start(const char *folder, uint64_t cap);
/* Has a paused throttle look again. `idle` says that the merger has found nothing to delete. */
void throttle_wake(struct throttle *throttle, bool idle);
/* Returns the seconds for which the command was stopped. */
double throttle_end(struct throttle *throttle);
