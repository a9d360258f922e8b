#include "toolchain/repository.h"

#include "base/path.h"
#include "repo/counters.h"
#include "repo/layout.h"
#include "toolchain/plugin/plugin.h"

#include <stdlib.h>

/* Returns the repository's absolute path, or NULL. */
static const char *add_plugin(const char *folder, struct strings *flags)
{
    const char *plugin = path_resource("plugin/repo/temper-repo.so");
    if (!path_exists(plugin)) {
        fail("cannot use the repository: '%s' is missing", plugin);
        return NULL;
    }
    if (!folder && !(folder = repo_default_folder()))
        return NULL;
    if (!repo_create(folder)) {
        fail_context("cannot use the repository '%s'", folder);
        return NULL;
    }
    strings_add(flags, text_format("-fpass-plugin=%s", plugin));
    return path_absolute(folder);
}

bool repo_prepare(const char *folder, struct strings *flags)
{
    folder = add_plugin(folder, flags);
    if (folder)
        setenv(REPO_VARIABLE, folder, 1);
    return folder;
}

bool repo_add_to_stage(const char *folder, struct stage *stage)
{
    plugin_load(&stage->compile); /* Keys tell which plugins were loaded. */
    stage->repository = add_plugin(folder, &stage->compile);
    return stage->repository;
}

void repo_count_unsupported(const char *folder)
{
    if (folder || (folder = repo_default_folder()))
        counters_add_declined(folder, REASON_COMPILER);
}
