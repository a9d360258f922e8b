#include "distro/package/subpackage.h"

#include "base/io/folder.h"
#include "base/io/path.h"
#include "profile/merge.h"
#include "profile/write.h"

#include <sys/stat.h>
#include <unistd.h>

static bool add_profile(struct merger *merger, const char *path)
{
    struct merge_verdict verdict = merger_add(merger, path, 1);
    merge_verdict_print(&verdict);
    /* A package may well run coverage builds of its own: that must not fail it. */
    return verdict.outcome == MERGE_ADDED || verdict.outcome == MERGE_CONFLICT ||
           fail("cannot merge '%s'", path);
}

bool subpackage_place(const char *state, const char *root, const char *file, bool *placed)
{
    const char *target = text_format("%s/%s", root, file);
    struct strings files = {0};
    *placed = false;
    if (!folder_make(path_folder(target)) || (path_exists(state) && !folder_files(state, &files)))
        return false;
    struct merger *merger = merger_new(&(struct merge_options){0});
    bool ok = true;
    for (size_t i = 0; ok && i < files.count; i++)
        if (text_ends(files.at[i], ".profdata"))
            ok = *placed = add_profile(merger, files.at[i]);
    if (ok && *placed)
        ok = profile_write(merger_profile(merger), target,
                           &(struct write_options){.vtable_names = true}) &&
             (chmod(target, 0644) == 0 || fail("cannot write '%s': %m", target));
    merger_free(merger);
    for (size_t i = 0; ok && i < files.count; i++)
        if (text_ends(files.at[i], ".profdata"))
            ok = folder_remove(files.at[i]);
    rmdir(state);
    return ok;
}
