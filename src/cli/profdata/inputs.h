/* The files that `merge` is asked to merge. */
#pragma once

#include "cli/args.h"
#include "profile/merge.h"

struct merge_inputs {
    VEC(struct merge_input) files;
    const char *output;      /* set by the caller */
    const char *passed_over; /* the output, if a folder held it */
};

/* The operands, then each --weighted-input, then the list of --input-files. A folder stands for the
 * files below it, in sorted order, other than the output. */
bool gather_inputs(const struct args *args, struct merge_inputs *inputs);
