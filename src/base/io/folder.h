/* Making, listing and removing folders. Failures are recorded with the path. */
#pragma once

#include "base/text.h"

#include <dirent.h>

/* Makes the folder and any missing parents. */
bool folder_make(const char *path);
/* Makes a new private folder in $TMPDIR, and returns its absolute path or NULL. */
const char *folder_make_temporary(void);
/* Removes a file, or a folder and all in it, without following links. A missing path is fine. */
bool folder_remove(const char *path);
/* Leaves `path` an empty folder. */
bool folder_renew(const char *path);
/* The file that marks a folder as one in which temper may delete what it likes. */
#define FOLDER_MARK ".temper-folder"

/* Makes and marks such a folder, hides it from git, and locks it until the returned descriptor is
 * closed. A folder that is there must be marked already, or hold nothing but the entry `kept`,
 * which may be NULL and which git still sees. Returns -1 with the failure recorded. */
int folder_claim(const char *path, const char *kept);
/* The next name of a listing, without "." and "..", or NULL. `listing` may be NULL. */
const char *folder_next(DIR *listing);
/* The names in a folder, sorted; none if it cannot be listed. */
struct strings folder_names(const char *path);
/* Renames a file or a folder. A missing `from` is fine: a kill may have come after the move. */
bool folder_move(const char *from, const char *to);
/* Appends the path of every regular file below `path`, in sorted order. Links to files count;
 * links to folders are not followed. */
bool folder_files(const char *path, struct strings *files);
/* The same for a project's tree: folders in it that are closed to the user are passed over. */
bool folder_readable_files(const char *path, struct strings *files);
