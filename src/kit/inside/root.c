#include "kit/inside/root.h"

#include "base/io/file.h"
#include "base/io/path.h"
#include "kit/format.h"
#include "toolchain/profiles/gcda.h"

#include <limits.h>
#include <unistd.h>

/* The folder at or above `start` that holds the most landmarks, or NULL if none has any. */
static const char *above_landmarks(const char *start, const struct strings *landmarks)
{
    const char *best = NULL;
    size_t most = 0;
    for (const char *folder = start; !text_equal(folder, "/"); folder = path_folder(folder)) {
        size_t found = 0;
        for (size_t i = 0; i < landmarks->count; i++)
            found += path_exists(path_join(folder, landmarks->at[i]));
        best = found > most ? folder : best;
        most = found > most ? found : most;
    }
    return best;
}

/* A link names no source, and may run outside the project. It follows the last compile. */
static const char *by_landmarks(const struct strings *landmarks, const struct cmdline *cmdline)
{
    const char *last = path_resource("last-root"), *root = NULL;
    if (cmdline->sources.count && cmdline->sources.at[0][0] == '/')
        root = above_landmarks(path_folder(cmdline->sources.at[0]), landmarks);
    char known[PATH_MAX] = "";
    bool remembered = readlink(last, known, sizeof known - 1) > 0;
    if (root && !text_equal(root, known)) {
        unlink(last);
        (void)!symlink(root, last);
    }
    root = root ? root : above_landmarks(path_absolute("."), landmarks);
    return root || !remembered ? root : text_format("%s", known);
}

/* The outermost folder from which gcc would find counts for the command's first source. */
static const char *by_counts(const char *counts, const struct cmdline *cmdline)
{
    const char *root = NULL;
    for (const char *folder = path_absolute("."); !text_equal(folder, "/");) {
        folder = path_real(folder);
        if (!folder)
            break;
        if (gcda_fits(counts, folder, cmdline))
            root = folder;
        folder = path_folder(folder);
    }
    return root;
}

const char *root_find(const char *kit, const struct cmdline *cmdline)
{
    const char *root = NULL, *counts = path_join(kit, KIT_DATA "/materials/gcda");
    struct buffer text = {0};
    if (path_is_folder(counts)) {
        root = by_counts(counts, cmdline);
    } else if (file_read(path_join(kit, KIT_LANDMARKS), &text)) {
        struct strings landmarks = strings_split(buffer_finish(&text), "\r\n");
        root = by_landmarks(&landmarks, cmdline);
    }
    root = root ? root : path_real(".");
    return root ? root : "/";
}
