/* What a run has to say at its end: on standard output, and in OUT/report.json. */
#pragma once

#include "distro/timing.h"

struct summary {
    VEC(struct training) trainings;
    VEC(struct timing) timings;
    struct product merged, optimized;
};

bool summary_publish(const struct run *run, const struct summary *summary);
