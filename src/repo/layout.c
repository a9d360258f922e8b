#include "repo/layout.h"

#include "base/io/file.h"
#include "base/io/folder.h"
#include "base/io/path.h"
#include "base/io/settings.h"
#include "base/units.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

static const uint64_t default_limit = (uint64_t)5 << 30;

const char *repo_default_folder(void)
{
    const char *named = getenv(REPO_VARIABLE), *cache = getenv("XDG_CACHE_HOME");
    const char *home = getenv("HOME");
    if (named && *named)
        return named;
    if (cache && *cache == '/')
        return path_join(cache, "temper/repo");
    if (home && *home == '/')
        return path_join(home, ".cache/temper/repo");
    fail("cannot find a cache folder: HOME is not set");
    return NULL;
}

const char *repo_path(const char *folder, const char *name)
{
    return text_format("%s/v1/%s", folder, name);
}

bool repo_exists(const char *folder)
{
    return path_is_folder(repo_path(folder, ""));
}

bool repo_create(const char *folder)
{
    /* The tag is the convention by which backup tools pass over a cache. */
    return repo_exists(folder) ||
           (folder_make(repo_path(folder, "")) &&
            file_write_text(repo_path(folder, "CACHEDIR.TAG"),
                            "Signature: 8a477f597d28d172789f06886806bc55\n"));
}

bool repo_limit(const char *folder, uint64_t *bytes)
{
    const struct settings_format format = {"temper-repo", 1, LIST("max-size"), NULL};
    const char *path = repo_path(folder, "settings");
    struct settings settings;
    *bytes = default_limit;
    if (!path_exists(path))
        return true;
    if (!settings_read(path, &format, &settings))
        return false;
    const struct setting *setting = settings_find(&settings, "max-size");
    uint64_t limit = default_limit;
    if (setting && !parse_size(setting->value, &limit))
        return settings_blame(&settings, setting);
    *bytes = limit < REPO_SMALLEST_LIMIT ? REPO_SMALLEST_LIMIT : limit;
    return true;
}

bool repo_set_limit(const char *folder, uint64_t bytes)
{
    return file_write_text(repo_path(folder, "settings"),
                           text_format("temper-repo 1\nmax-size %" PRIu64 "\n", bytes));
}

int repo_lock(const char *folder, const char *name, double seconds)
{
    /* Polling, because a holder that was stopped must not stop every other compile. */
    const char *path = repo_path(folder, name);
    double deadline = clock_seconds() + seconds;
    int fd;
    while ((fd = file_lock(path)) < 0 && errno == EWOULDBLOCK && clock_seconds() < deadline)
        usleep(500);
    return fd;
}
