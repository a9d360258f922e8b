/* The names by which the collector and the runtime know each other. */
#pragma once

/* How the collector's LLVM_PROFILE_FILE ends. */
#define RUNTIME_COLLECTED_SUFFIX ".collect.profraw"

/* An empty file beside the raw profiles: some program ran out of value-profile counters. */
#define RUNTIME_VALUES_DROPPED "values-dropped"
