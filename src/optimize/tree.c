#include "optimize/tree.h"

#include "base/folder.h"
#include "base/memory.h"
#include "base/path.h"
#include "base/process.h"
#include "base/threads.h"
#include "toolchain/intercept.h"

#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <limits.h>
#include <linux/fs.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

struct entry {
    const char *name; /* below the root, with a leading slash; "" for the root */
    mode_t mode;
    off_t size;
    struct timespec modified;
};

struct listing {
    const char *from, *to;
    const char *place;         /* NULL for a plain copy */
    VEC(struct entry) entries; /* each folder before what it holds */
    struct arena names;
    _Atomic(const char *) failure;
};

static bool holds(const char *folder, const char *name)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    return path_exists(path);
}

/* temper's own output, when it is sent to a file in the project. */
static bool is_own_output(const struct stat *file)
{
    static struct stat streams[2];
    if (!streams[0].st_ino) {
        fstat(STDOUT_FILENO, &streams[0]);
        fstat(STDERR_FILENO, &streams[1]);
    }
    return (streams[0].st_dev == file->st_dev && streams[0].st_ino == file->st_ino) ||
           (streams[1].st_dev == file->st_dev && streams[1].st_ino == file->st_ino);
}

static bool is_left_out(const FTSENT *entry)
{
    if (entry->fts_level == FTS_ROOTLEVEL)
        return false;
    if (entry->fts_info != FTS_D)
        return text_equal(entry->fts_name, "CMakeCache.txt") || is_own_output(entry->fts_statp);
    return holds(entry->fts_path, FOLDER_MARK) || holds(entry->fts_path, "meson-private") ||
           text_equal(entry->fts_name, "CMakeFiles") ||
           (holds(entry->fts_path, "CMakeCache.txt") && !holds(entry->fts_path, "CMakeLists.txt"));
}

static bool list(struct listing *listing, bool project)
{
    FTS *walk = fts_open((char *[]){(char *)listing->from, NULL},
                         FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, NULL);
    bool ok = walk || fail("cannot list '%s': %m", listing->from);
    size_t root = strlen(listing->from);
    for (FTSENT *found; ok && (found = fts_read(walk));) {
        const struct stat *status = found->fts_statp;
        if (found->fts_info == FTS_DNR || found->fts_info == FTS_NS || found->fts_info == FTS_ERR)
            ok = fail("cannot list '%s': %s", found->fts_path, strerror(found->fts_errno));
        else if (found->fts_info == FTS_DP || found->fts_info == FTS_DEFAULT)
            continue;
        else if (project && is_left_out(found))
            fts_set(walk, found, FTS_SKIP);
        else
            vec_push(&listing->entries,
                     (struct entry){arena_copy(&listing->names, found->fts_path + root,
                                               found->fts_pathlen - root),
                                    status->st_mode, status->st_size, status->st_mtim});
    }
    if (walk)
        fts_close(walk);
    return ok;
}

static void release(struct listing *listing)
{
    vec_free(&listing->entries);
    arena_free(&listing->names);
}

bool tree_fingerprint(const char *project, uint64_t *fingerprint)
{
    struct listing listing = {.from = project};
    bool ok = list(&listing, true);
    *fingerprint = 0;
    for (size_t i = 0; i < listing.entries.count; i++) {
        const struct entry *entry = &listing.entries.at[i];
        int64_t facts[] = {entry->mode, entry->size, entry->modified.tv_sec,
                           entry->modified.tv_nsec};
        /* Merely asking git for its status rewrites its index. */
        if (!strstr(entry->name, "/.git/"))
            *fingerprint +=
                XXH3_64bits_withSeed(entry->name, strlen(entry->name),
                                     S_ISDIR(entry->mode) ? 0 : XXH3_64bits(facts, sizeof facts));
    }
    release(&listing);
    return ok;
}

/* Whether a relative link leaves the tree on its way. */
static bool climbs_out(const char *name, const char *target)
{
    long depth = (long)strings_split(name, "/").count - 1;
    struct strings parts = strings_split(target, "/");
    for (size_t i = 0; i < parts.count && depth >= 0; i++)
        depth += text_equal(parts.at[i], "..") ? -1 : !text_equal(parts.at[i], ".");
    return depth < 0;
}

static bool copy_link(const struct listing *listing, const struct entry *entry, const char *from,
                      const char *to)
{
    char text[PATH_MAX] = "";
    if (readlink(from, text, sizeof text - 1) < 0)
        return false;
    const char *target = text;
    if (listing->place && text[0] != '/' && climbs_out(entry->name, text))
        target = path_join(path_folder(from), text);
    else if (listing->place && path_inside(text, listing->from))
        target = path_join(listing->place, path_inside(text, listing->from));
    return symlink(target, to) == 0;
}

static bool is_built(const struct entry *entry, int fd)
{
    char magic[8] = "";
    if (text_matches(path_name(entry->name), LIST("*.o", "*.lo", "*.gch", "*.pch")))
        return true;
    return (entry->mode & S_IXUSR ||
            text_matches(path_name(entry->name), LIST("*.a", "*.so*", "*.os"))) &&
           pread(fd, magic, sizeof magic, 0) == sizeof magic &&
           (memcmp(magic, "\177ELF", 4) == 0 || memcmp(magic, "!<arch>\n", 8) == 0);
}

static bool copy_file(const struct listing *listing, const struct entry *entry, const char *from,
                      const char *to)
{
    /* git never changes a stored object. */
    if (strstr(entry->name, "/.git/objects/") && link(from, to) == 0)
        return true;
    int in = open(from, O_RDONLY | O_CLOEXEC);
    int out =
        in < 0 ? -1
               : open(to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, (entry->mode & 0777) | S_IWUSR);
    ssize_t sent = out < 0 ? -1 : 0;
    if (out >= 0 && entry->size && ioctl(out, FICLONE, in) != 0)
        for (off_t left = entry->size;
             left > 0 && (sent = sendfile(out, in, NULL, (size_t)left)) > 0;)
            left -= sent;
    bool ok =
        sent >= 0 && futimens(out, (struct timespec[]){{0, UTIME_OMIT}, entry->modified}) == 0;
    if (ok && listing->place && is_built(entry, in))
        mark_outdated(to);
    int cause = errno;
    close(in);
    if (close(out) != 0 && ok)
        return false;
    errno = cause;
    return ok;
}

static void copy_entry(struct listing *listing, const struct entry *entry)
{
    char from[PATH_MAX], to[PATH_MAX];
    if (listing->failure || process_interrupted())
        return;
    snprintf(from, sizeof from, "%s%s", listing->from, entry->name);
    errno = ENAMETOOLONG;
    bool ok = snprintf(to, sizeof to, "%s%s", listing->to, entry->name) < PATH_MAX &&
              (S_ISDIR(entry->mode)   ? mkdir(to, (entry->mode & 0777) | S_IRWXU) == 0
               : S_ISLNK(entry->mode) ? copy_link(listing, entry, from, to)
                                      : copy_file(listing, entry, from, to));
    if (!ok)
        listing->failure = text_format("cannot copy '%s' to '%s': %m", from, to);
}

/* Threads take runs of entries, because two that work in one folder wait for each other. */
enum { RUN_LENGTH = 256 };

static void copy_run(void *context, size_t run, unsigned worker)
{
    (void)worker;
    struct listing *listing = context;
    for (size_t i = run * RUN_LENGTH; i < (run + 1) * RUN_LENGTH && i < listing->entries.count; i++)
        if (!S_ISDIR(listing->entries.at[i].mode))
            copy_entry(listing, &listing->entries.at[i]);
}

bool tree_snapshot(const char *project, const char *to, const char *place)
{
    struct listing listing = {.from = project, .to = to, .place = place};
    bool ok = list(&listing, place != NULL);
    for (size_t i = 0; ok && i < listing.entries.count; i++)
        if (S_ISDIR(listing.entries.at[i].mode))
            copy_entry(&listing, &listing.entries.at[i]);
    if (ok)
        parallel_for(listing.entries.count / RUN_LENGTH + 1, processor_count(), copy_run, &listing);
    release(&listing);
    return ok && (!listing.failure || fail("%s", listing.failure)) &&
           (!process_interrupted() || fail("interrupted"));
}

bool tree_copy(const char *from, const char *to)
{
    return tree_snapshot(from, to, NULL);
}
