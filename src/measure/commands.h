/* Times shell commands against each other. */
#pragma once

#include "base/text.h"
#include "measure/results.h"
#include "measure/timer.h"

struct commands_options {
    struct timer_limits limits;
    const char *prepare; /* runs untimed before every run, or NULL */
    bool side_by_side;   /* at once on one processor; CPU time then stands for wall time */
};

/* Fills in one of `sides` for each command. One that prints Google Benchmark's results gets a
 * program for each case. The first command that fails ends the timing. */
bool commands_time(const struct strings *commands, const struct commands_options *options,
                   struct results *sides);
