/* Timed runs of the benchmarks. */
#pragma once

#include "optimize/session.h"

/* As lab_work.run. */
bool rounds_run(struct lab *lab, struct reading *readings, size_t count, bool together);
