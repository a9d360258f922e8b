/* What the baseline's benchmarks show before anything else is built: that they work, what they
 * print, how they can be timed, and where their time goes. */
#pragma once

#include "optimize/session.h"

/* Lists the session's tasks, from its options. */
void study_list_tasks(struct session *session);

/* Fills in the lab's gauges and facts. Fails if a benchmark cannot tell builds apart. */
bool study_benchmarks(struct session *session);

/* A benchmark's part in the mean of all, from 0 to 1. */
double study_weight(const struct session *session, size_t benchmark);
