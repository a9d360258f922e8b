#include "engine/workspace/bazel.h"

#include "base/io/file.h"
#include "base/io/folder.h"
#include "base/io/path.h"

#include <stdlib.h>
#include <string.h>

static const char OPTIONS[] = "\n# temper: a sandbox would keep the launcher from its own files.\n"
                              "build --spawn_strategy=local\n"
                              "# A cache cannot see the recipe, so it would mix builds up.\n"
                              "build --disk_cache= --remote_cache=\n"
                              "# Bazel would refuse the built-in headers of another compiler.\n"
                              "build --copt=-MMD --host_copt=-MMD\n";

bool bazel_builds(const char *root, const char *command)
{
    for (const char *const *name = LIST("WORKSPACE", "WORKSPACE.bazel", "MODULE.bazel"); *name;
         name++)
        if (path_is_file(path_join(root, *name)))
            return strstr(command, "bazel") != NULL;
    return false;
}

struct strings bazel_output_roots(void)
{
    const char *home = getenv("HOME");
    /* Only newer versions heed the first. */
    const char *caches[] = {getenv("XDG_CACHE_HOME"), home ? path_join(home, ".cache") : NULL};
    struct strings roots = {0};
    for (size_t i = 0; i < COUNT(caches); i++)
        if (caches[i] && caches[i][0] == '/' && folder_make(path_join(caches[i], "bazel")))
            strings_extend(&roots, LIST(path_real(path_join(caches[i], "bazel"))));
    return roots;
}

bool bazel_configure(const char *tree)
{
    const char *path = path_join(tree, ".bazelrc");
    struct buffer text = {0};
    bool ok = !path_exists(path) || file_read(path, &text);
    buffer_add_text(&text, OPTIONS);
    /* It may be a link to a file that is not the build's own. */
    ok = ok && folder_remove(path) && file_write(path, text.bytes, text.size, OUTPUT_CACHED);
    buffer_free(&text);
    return ok;
}
