/* What a run has to say at its end: on standard output, and in OUT/report.json. */
#pragma once

#include "distro/timing.h"

struct distro_summary {
    VEC(struct package_training) trainings;
    VEC(struct timing) timings;
    struct package_set merged, optimized;
};

bool summary_publish(const struct pipeline *pipeline, const struct distro_summary *summary);
