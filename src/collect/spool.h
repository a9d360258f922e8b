/* The folder in which raw profiles wait, and from which an unfinished run is recovered:
 *
 *     raw-XXXXXX/         where programs write; a file being dealt with is renamed claimed-SERIAL
 *     held/BATCH-SERIAL   merged in memory, and kept until that batch is saved
 *     counts-BATCH        the sum of all batches up to this one
 *     journal             names the last saved batch; replacing it is what saves one
 *     command-DIGEST      an empty file for each command that has added to the counts
 *     finished            the output has been written, and all the rest is void
 *
 * Whenever a run is killed, each raw file is either in the journal's counts or still on disk, and
 * its name says which. Failures are recorded. */
#pragma once

#include "collect/collect.h"
#include "runtime/names.h"

#include <dirent.h>
#include <limits.h>

/* What is known of all files so far, and saved with their counts. */
struct tally {
    uint64_t batch; /* the last one saved; 0 if none */
    uint64_t merged, empty, damaged, raw_bytes;
    uint64_t raw_versions; /* see struct profile */
};

struct spool {
    const char *folder, *raw;
    int lock; /* the folder, open */
    struct tally tally;
    uint64_t held_files, held_bytes;
    uint64_t serial;
    const char *command; /* the file that spool_add_command() made, or NULL */
    bool leases;         /* the file system grants them */
};

/* A raw file that no program has open. */
struct raw_file {
    int fd; /* -1 if it cannot be opened, with the reason in `error` */
    int error;
    bool forked; /* announced by a forked child */
    uint64_t size, disk;
    char path[PATH_MAX];
};

/* Locks the folder for `output`, and sorts out what an earlier run left there. */
bool spool_open(struct spool *spool, const char *output, bool fresh);
/* Makes the folder again, as an empty one, if something has removed it. Keeps the tally. */
bool spool_restore(struct spool *spool);
/* Whether the command of this digest has run since the folder was last empty. */
bool spool_has_command(const struct spool *spool, uint64_t digest);
bool spool_add_command(struct spool *spool, uint64_t digest);
/* Drops all that the folder holds. */
bool spool_restart(struct spool *spool);
/* Unlocks the folder, and leaves it to a later run unless it holds nothing. */
void spool_close(struct spool *spool);
/* Voids and removes the folder. */
bool spool_finish(struct spool *spool);

/* The file for this batch's counts, in a buffer that the next call reuses. */
const char *spool_counts(const struct spool *spool, uint64_t batch);

enum readiness {
    READY_IF_WRITTEN, /* an empty file may be one that a running program has announced */
    READY_IF_CLOSED,
    READY_ALWAYS,
};

/* Takes the next ready file from a listing of `raw`, or returns false at its end. Counts those
 * that are still being written in `busy`. */
bool spool_next(struct spool *spool, DIR *listing, enum readiness readiness, struct raw_file *file,
                size_t *busy);
/* Closes the file and puts it in the next batch. */
bool spool_hold(struct spool *spool, struct raw_file *file);
/* Once the next batch's counts are on disk: saves the batch, and deletes its raw files. */
bool spool_commit(struct spool *spool);
