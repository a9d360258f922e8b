#include "toolchain/repository.h"

#include "base/io/path.h"
#include "repo/counters.h"
#include "repo/layout.h"

bool repo_add_to_stage(const char *folder, struct stage *stage)
{
    const char *plugin = path_resource(REPO_PLUGIN);
    if (!path_exists(plugin))
        return fail("cannot use the repository: '%s' is missing", plugin);
    if (!folder && !(folder = repo_default_folder()))
        return false;
    if (!repo_create(folder))
        return fail_context("cannot use the repository '%s'", folder);
    stage->repository = path_absolute(folder);
    return true;
}

void repo_count_unsupported(const char *folder)
{
    if (folder || (folder = repo_default_folder()))
        counters_add_declined(folder, REASON_COMPILER);
}
