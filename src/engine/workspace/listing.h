/* What a folder holds, and copies of it. */
#pragma once

#include "base/memory.h"
#include "base/text.h"

#include <fts.h>
#include <stdbool.h>
#include <sys/stat.h>

/* What a build is to see of an entry. */
enum entry_role {
    ENTRY_AS_IS,
    ENTRY_HIDDEN,
    ENTRY_OUTDATED, /* an object, library or program: older than any source, so it is made again */
    ENTRY_REPLACED, /* `text` is the link's target, or the file's content */
    ENTRY_OWNED,    /* as it is, but an overlay could not change it: it needs a copy of its own */
    ENTRY_SHARED,   /* a file that a copy may be a hard link to */
};

struct entry {
    const char *name; /* below the root, with a leading slash; "" for the root */
    mode_t mode;
    enum entry_role role;
    off_t size;
    struct timespec modified;
    const char *text; /* a link's target */
};

/* git never changes such a file, so it can be shared. */
bool is_git_object(const struct entry *entry);

/* Set `root`, and zero the rest. It may be a file, or a link, which is not followed. */
struct listing {
    const char *root;
    VEC(struct entry) entries; /* each folder before what it holds */
    struct arena names;
};

/* Lists folders, files and links, and an overlay's marks of deletion as hidden entries. `judge` may
 * be NULL, and gives an entry its role; a hidden folder is not entered. A folder that cannot be
 * read counts as empty. */
bool listing_read(struct listing *listing,
                  void (*judge)(void *context, const FTSENT *found, struct entry *entry),
                  void *context);
void listing_free(struct listing *listing);
/* Appends the regular files below `stored` that were written from `since` on, as paths below
 * `seen`. */
bool files_since(const char *stored, const char *seen, struct timespec since,
                 struct strings *files);

/* Copies the entries that are not hidden into `to`, with modes, times and holes, and by reflink
 * where the file system can. Folders may be there already. A file that cannot be read becomes an
 * empty one that cannot either. */
bool listing_copy(const struct listing *listing, const char *to);
/* Copies a folder as it is, an overlay's marks included. */
bool folder_copy(const char *from, const char *to);
/* Makes a file, a link or a folder appear in a second place, by hard links where it can. */
bool folder_link(const char *from, const char *to);

/* Fills `upper` with just what an overlay on the root needs to show each entry in its role. */
bool listing_prepare_overlay(const struct listing *listing, const char *upper);
/* Appends to `rest` the entries of `lower` that an overlay with this upper folder shows. */
void listing_add_uncovered(struct listing *rest, const struct listing *lower,
                           const struct listing *upper);
