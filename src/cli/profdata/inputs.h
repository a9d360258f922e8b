/* The files that `merge` is asked to merge. */
#pragma once

#include "cli/args.h"
#include "profile/merge.h"

struct merge_inputs {
    VEC(struct merge_input) files;
};

/* The operands, then each --weighted-input, then the list of --input-files. A folder stands for the
 * files below it, in sorted order. */
bool gather_inputs(const struct args *args, struct merge_inputs *inputs);
