/* merge --supplement-instr-with-sample: where training left a function cold that samples from
 * production show to be warm or hot, its counts are raised, or replaced by a mark of its heat. */
#pragma once

#include "profile/profile.h"

struct supplement_options {
    const char *samples; /* the sample profile's path */
    unsigned discriminator_bits;
    double zero_share; /* with more of its counters zero, a function's counts are not trusted */
    uint64_t least_counters; /* smaller functions are left alone, as they get inlined early */
    uint64_t cold_count;     /* up to this a count is cold; 0 takes it from the profile */
};

bool profile_supplement(struct profile *profile, const struct supplement_options *options);
