/* Who called the sampled functions, from the stacks that came with the samples. */
#pragma once

#include "sample/infer/counts.h"

/* Counts the samples of each routine by the call that they were under, as {address of the call,
 * the routine's start}. A call from another file is at OUTSIDE. */
void find_callers(const struct program *program, const module_vec *modules, struct tally *calls);
