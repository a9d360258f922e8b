#include "toolchain/repository.h"

#include "base/path.h"
#include "repo/counters.h"
#include "repo/layout.h"

#include <stdlib.h>

bool repo_prepare(const char *folder, struct strings *flags)
{
    const char *plugin = path_resource("plugin/repo/temper-repo.so");
    if (!path_exists(plugin))
        return fail("cannot use the repository: '%s' is missing", plugin);
    if (!folder && !(folder = repo_default_folder()))
        return false;
    if (!repo_create(folder))
        return fail_context("cannot use the repository '%s'", folder);
    setenv(REPO_VARIABLE, path_absolute(folder), 1);
    strings_add(flags, text_format("-fpass-plugin=%s", plugin));
    return true;
}

void repo_count_unsupported(const char *folder)
{
    if (folder || (folder = repo_default_folder()))
        counters_add_declined(folder, REASON_COMPILER);
}
