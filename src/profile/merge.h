/* Adding up many profiles, of any formats, versions and binaries.
 *
 * A file is checked in full before any of it is added, so a damaged one leaves no trace. Only when
 * the damage is confined to some functions are those dropped and the rest added. The result is the
 * same for any number of threads, and memory follows the size of the result, not of the input.
 * A merger is for one thread at a time.
 */
#pragma once

#include "profile/profile.h"

enum merge_outcome {
    MERGE_ADDED,      /* though `notes` may name functions that clash with earlier inputs */
    MERGE_EMPTY,      /* no bytes, as a process leaves that ends without running exit handlers */
    MERGE_PARTIAL,    /* damaged: `notes` names what was dropped, and the rest was added */
    MERGE_DAMAGED,    /* nothing was added, here and below */
    MERGE_UNREADABLE, /* it could not be opened or read */
    MERGE_CONFLICT,   /* another kind of instrumentation than the earlier inputs */
};

/* Something that happened to one function. */
struct merge_note {
    const char *function; /* NULL if it concerns them all */
    const char *cause;
    unsigned clash; /* enum clash; 0 for damage */
};

/* Valid until the merger is next used. */
struct merge_verdict {
    enum merge_outcome outcome;
    const char *path;
    const char *cause; /* when nothing was added; it does not name the file */
    const struct merge_note *notes;
    size_t note_count;
};

struct merge_totals {
    size_t files, empty_files, partial_files, skipped_files;
    size_t dropped_functions; /* for damage or a clash, once for each file */
    /* A dropped function loses the share of its file that it has of the counters. */
    uint64_t bytes, lost_bytes;
    size_t saturated_functions;
};

struct correlator;

/* Zeroed gives the defaults. */
struct merge_options {
    unsigned threads;              /* for merger_add_all(); 0 chooses */
    struct correlator *correlator; /* see correlate.h; borrowed */
    bool limit_traces;             /* use these two instead of 100 and 10,000 */
    uint64_t max_traces, max_trace_length;
};

struct merge_input {
    const char *path;
    uint64_t weight; /* at least 1 */
};

struct merger *merger_new(const struct merge_options *options);
void merger_free(struct merger *merger);

struct merge_verdict merger_add(struct merger *merger, const char *path, uint64_t weight);
/* `fd` is neither closed nor duplicated, so its fcntl locks hold. `path` is for messages. */
struct merge_verdict merger_add_fd(struct merger *merger, int fd, const char *path,
                                   uint64_t weight);
/* Adds them on several threads. `report` is called, in order and one call at a time, for each file
 * that is not simply added without notes. NULL stands for merge_verdict_print(). */
void merger_add_all(struct merger *merger, const struct merge_input *inputs, size_t count,
                    void (*report)(void *context, const struct merge_verdict *verdict),
                    void *context);

/* The sum so far, for write.h. It stays the merger's, and more files may be added afterwards,
 * unless the caller has changed it. */
struct profile *merger_profile(struct merger *merger);
struct merge_totals merger_totals(const struct merger *merger);

/* Warns of what was skipped or dropped, naming the file, the function and the cause. */
void merge_verdict_print(const struct merge_verdict *verdict);
/* Records why the outcome is not MERGE_ADDED as a failure, and returns false. */
bool merge_verdict_fail(const struct merge_verdict *verdict);
/* Appends "1 of 9 files and 2 functions were left out: 11.2% of the input", and returns true, if
 * anything was lost. */
bool merge_describe_loss(const struct merge_totals *totals, struct buffer *text);
