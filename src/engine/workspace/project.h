/* The folders that a project's builds work in, and of which each build therefore needs its own. */
#pragma once

#include "base/text.h"
#include "engine/workspace/listing.h"

enum area_kind {
    AREA_FILES, /* the project, where its links lead, or a build folder elsewhere */
    AREA_CACHE, /* a build tool's own outputs; not listed */
    AREA_OTHER, /* git's data, or a folder that the project is in; not listed */
};

struct area {
    enum area_kind kind;
    struct listing listing; /* its root is a real path */
};

struct project {
    /* Set these, and zero the rest. Paths are real. */
    const char *root, *out;
    const char *tree;             /* where builds see the project */
    const char *build;            /* the build command */
    struct strings build_folders; /* outside it, as far as they are known */

    VEC(struct area) areas; /* the project first */
    /* Of the names, sizes, modes and times of the listed files, and of those that links lead to. */
    uint64_t fingerprint;
    const char *git;           /* the folder of its git data, or NULL */
    bool in_checkout;          /* it is a folder of a larger git checkout */
    uint64_t bytes;            /* of the project's files */
    struct strings configured; /* names of its files of settings that hold its full path */
};

/* Lists the areas, afresh, with the role that each entry has in a build:
 *  - temper's own folders are hidden, and so are CMake's and Meson's if the command makes them;
 *  - objects, libraries and programs are outdated, so the build makes them again;
 *  - links lead to the same files as before, or to the build's own. */
bool project_scan(struct project *project);
void project_free(struct project *project);

/* The path of a source that has been edited or removed since the scan, or NULL. */
const char *project_edited_source(const struct project *project);

/* Whether a file of this name is left out of the fingerprint: it counts only where it is read. */
bool project_ignores(const char *name);

/* The index of the innermost area that holds the path, or the number of areas. */
size_t project_area_of(const struct project *project, const char *path);

/* Whether a real folder could become a further area. */
bool project_could_add(const struct project *project, const char *folder);

/* Whether the name is that of C or C++ code. */
bool path_is_source(const char *path);
/* Whether a regular file is an ELF file or an archive. */
bool file_has_code(const char *path);

/* The full paths that a shell command names as folders to work in: after cd, -C, -B or --build. */
struct strings command_folders(const char *command);
