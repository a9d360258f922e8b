/* Times shell commands against each other. */
#pragma once

#include "base/text.h"
#include "measure/results.h"
#include "measure/timer.h"

/* Fills in one of `sides` for each command. `prepare`, unless it is NULL, runs untimed before every
 * run. Output is thrown away. The first command that fails ends the timing. */
bool commands_time(const struct strings *commands, const char *prepare,
                   const struct timer_plan *plan, struct results *sides);
