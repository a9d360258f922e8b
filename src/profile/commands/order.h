/* `order`: a list of functions for the linker, from a profile's temporal traces, such that a
 * program touches few pages as it starts. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* The last `test_traces` traces are not used for the order, but to score it. */
bool profile_order(const char *path, const char *output, uint64_t test_traces);
