/* A bounded sample of the temporal traces of many profiles. */
#pragma once

#include "profile/profile.h"
#include "profile/twister.h"

struct trace_sampler {
    uint64_t max_traces, max_length;
    struct twister twister;
};

/* Moves the traces of `from` that are picked into `profile`, and frees the others. */
void traces_sample(struct trace_sampler *sampler, struct profile *profile, struct profile *from);
