/* Where a repository keeps what:
 *
 *     FOLDER/v1/settings    the size limit
 *     FOLDER/v1/counters    statistics
 *     FOLDER/v1/lock        held by the one process that writes entries
 *     FOLDER/v1/7.pack      a generation of entries, in format 2; the highest number is the newest
 *     FOLDER/v1/6.mdb       one in format 1, which `temper repo gc` rewrites in format 2
 *
 * v1 is the version of this layout. Another gets another folder, so releases can share FOLDER. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Names the repository, for the plugin and in place of the default. */
#define REPO_VARIABLE "TEMPER_REPO"

enum { REPO_SMALLEST_LIMIT = 1 << 20 };

/* $TEMPER_REPO, or temper/repo in the user's cache folder. NULL if there is no home. */
const char *repo_default_folder(void);

/* The path of one of the files above. */
const char *repo_path(const char *folder, const char *name);

bool repo_exists(const char *folder);
/* Does nothing if it exists. */
bool repo_create(const char *folder);

/* The most bytes that the generations may take. On failure, `bytes` is the default. */
bool repo_limit(const char *folder, uint64_t *bytes);
bool repo_set_limit(const char *folder, uint64_t bytes);

/* Waits up to `seconds` for the lock on a file of the repository. Returns a descriptor to close,
 * or -1. */
int repo_lock(const char *folder, const char *name, double seconds);
