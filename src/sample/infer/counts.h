/* From a recording's tallies to how often each instruction ran and whom it called. These set the
 * routines' `ran`, `entries` and `calls`, and their instructions' `count`. */
#pragma once

#include "sample/infer/program.h"

typedef VEC(struct module *) module_vec;

/* How well the recorded addresses fit the program. */
struct fit {
    uint64_t placed;    /* on an instruction */
    uint64_t misplaced; /* inside one */
};

struct fit count_from_branches(struct program *program, const module_vec *modules);
/* Each sample stands for `cycles` of the processor. */
struct fit count_from_samples(struct program *program, const module_vec *modules, double cycles,
                              enum event_use use);
