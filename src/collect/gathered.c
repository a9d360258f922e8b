#include "collect/gathered.h"

#include "base/io/file.h"
#include "base/io/folder.h"
#include "base/io/path.h"
#include "base/memory.h"
#include "recipe/steps/bolt/profiles.h"
#include "runtime/gcda.h"
#include "runtime/names.h"

#include <inttypes.h>
#include <unistd.h>

static bool set_mode(const char *path, mode_t mode)
{
    return geteuid() != 0 || chmod(path, mode) == 0 || fail("cannot change '%s': %m", path);
}

bool gathered_prepare(const char *folder)
{
    return folder_make(folder) && set_mode(folder, SHARED_FOLDER_MODE);
}

static bool is_empty(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && status.st_size == 0;
}

static bool is_lost(const char *path)
{
    return text_ends(path, ".fdata") ? !bolt_profile_is_whole(path) : is_empty(path);
}

bool gathered_finish(const char *folder, struct gathered_tally *tally)
{
    *tally = (struct gathered_tally){0};
    struct strings files = {0};
    if (!set_mode(folder, 0755) || !folder_files(folder, &files))
        return false;
    for (size_t i = 0; i < files.count; i++) {
        const char *path = files.at[i];
        bool lost = is_lost(path);
        bool has_counts = !lost && !text_ends(path, RUNNING_SUFFIX);
        tally->lost += lost;
        tally->files += has_counts;
        if (!(has_counts ? set_mode(path, 0644) : folder_remove(path)))
            return false;
    }
    return true;
}

const char *gathered_loss(const struct gathered_tally *tally)
{
    if (!tally->lost)
        return NULL;
    return text_format("the counts of %" PRIu64 " run%s were lost, as when a process crashes or is "
                       "killed with SIGKILL",
                       tally->lost, tally->lost == 1 ? "" : "s");
}

void gathered_warn(const char *folder)
{
    struct gathered_tally tally = {0};
    struct strings files = {0};
    if (!path_is_folder(folder) || !folder_files(folder, &files))
        return;
    for (size_t i = 0; i < files.count; i++)
        tally.lost += is_lost(files.at[i]);
    if (tally.lost)
        warn("'%s': %s", folder, gathered_loss(&tally));
}

static struct gcda words_of(const struct buffer *file)
{
    return (struct gcda){(const uint32_t *)file->bytes, file->size / sizeof(uint32_t)};
}

static bool write_sum(const char *path, struct gcda earlier, struct gcda more, uint64_t weight)
{
    uint32_t *sum = xcalloc(earlier.count + more.count + 1, sizeof *sum);
    size_t count = temper_gcda_add(sum, earlier, more, weight);
    bool ok = count ? file_write(path, sum, count * sizeof *sum, OUTPUT_CACHED)
                    : fail("it is damaged, or from another build than '%s'", path);
    free(sum);
    return ok;
}

static bool add_file(const char *sum, const char *path, uint64_t weight)
{
    struct buffer earlier = {0}, more = {0};
    bool ok = path_exists(sum) ? file_read(sum, &earlier) : folder_make(path_folder(sum));
    ok = ok && file_read(path, &more);
    ok = ok && write_sum(sum, words_of(&earlier), words_of(&more), weight);
    buffer_free(&earlier);
    buffer_free(&more);
    return ok || fail_context("cannot add '%s'", path);
}

bool gathered_add(const char *sum, const char *folder, uint64_t weight)
{
    struct strings files = {0};
    if (!folder_make(sum) || !folder_files(folder, &files))
        return false;
    for (size_t i = 0; i < files.count; i++) {
        const char *path = files.at[i];
        if (text_ends(path, ".gcda") &&
            !add_file(path_join(sum, path_inside(path, folder)), path, weight))
            return false;
    }
    return true;
}
