/* The work that the search asks for, done with the engine. */
#pragma once

#include "optimize/session.h"

extern const struct lab_work real_work;

/* Builds the baseline, as the lab's first candidate. */
bool work_build_baseline(struct session *session);
