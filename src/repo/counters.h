/* A repository's statistics: what was reused, and why the rest was not. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum counter {
    COUNTER_NONE,
    COUNT_COMPILES,
    COUNT_MODULE_HITS,
    COUNT_MODULE_MISSES,
    COUNT_OPTIMISER_HITS,
    COUNT_OPTIMISER_MISSES,
    COUNT_CODE_HITS,
    COUNT_CODE_MISSES,
    COUNT_DUPLICATES,
    COUNT_MICROSECONDS_SAVED,

    /* Counted once for a compile. */
    REASON_COMPILER,
    REASON_REPORTS,
    REASON_LLVM_OPTION,
    REASON_PLUGIN,
    REASON_INSTRUMENTATION,
    REASON_OTHER_FILES,
    REASON_NOT_OBJECT,
    REASON_SPLIT_DWARF,
    REASON_CODE_OPTION,
    REASON_TARGET,
    REASON_MODULE_WARNING,
    REASON_DAMAGED,
    REASON_UNWRITABLE,

    /* Counted for each step of each function. */
    REASON_WARNING,
    REASON_LABEL_ADDRESS,
    REASON_LARGE_TABLES,
    REASON_DEVIRTUALISED,
    REASON_UNUSUAL_IR,
    REASON_UNUSUAL_CODE,

    COUNTERS,
    FIRST_REASON = REASON_COMPILER,
    FIRST_FUNCTION_REASON = REASON_WARNING,
};

struct counters {
    uint64_t of[COUNTERS];
};

/* As stored and as in JSON: "module_hits". */
const char *counter_name(enum counter counter);
/* What a reason means, in a few words. */
const char *reason_text(enum counter reason);

/* What is missing or damaged reads as zero. */
struct counters counters_read(const char *folder);
/* Safe across processes. Statistics never stop a compile, so a failure is dropped. */
void counters_add(const char *folder, const struct counters *more);
/* Counts a compile that did not use the repository at all. */
void counters_add_declined(const char *folder, enum counter reason);
bool counters_clear(const char *folder);
