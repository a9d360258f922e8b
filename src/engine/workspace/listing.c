#include "engine/workspace/listing.h"

#include "base/io/file.h"
#include "base/io/path.h"
#include "base/map.h"
#include "base/system/process.h"
#include "base/system/threads.h"
#include "base/text.h"
#include "base/units.h"
#include "engine/record.h"
#include "toolchain/intercept/intercept.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/fs.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/sendfile.h>
#include <sys/xattr.h>
#include <unistd.h>

/* On an overlay's upper folder that hides the lower one of its name. */
static const char OPAQUE[] = "user.overlay.opaque";

static bool is_deletion_mark(const struct stat *status)
{
    return S_ISCHR(status->st_mode) && status->st_rdev == 0;
}

static bool is_listed(const FTSENT *found)
{
    if (found->fts_info == FTS_DEFAULT)
        return is_deletion_mark(found->fts_statp);
    return found->fts_info == FTS_D || found->fts_info == FTS_F || found->fts_info == FTS_SL;
}

static struct entry describe(struct listing *listing, const FTSENT *found)
{
    const struct stat *status = found->fts_statp;
    size_t root = strlen(listing->root);
    struct entry entry = {
        .name = arena_copy(&listing->names, found->fts_path + root, found->fts_pathlen - root),
        .mode = status->st_mode,
        .role = is_deletion_mark(status) ? ENTRY_HIDDEN : ENTRY_AS_IS,
        .size = status->st_size,
        .modified = status->st_mtim,
    };
    if (S_ISLNK(entry.mode)) {
        char target[PATH_MAX];
        ssize_t length = readlink(found->fts_path, target, sizeof target);
        entry.text = arena_copy(&listing->names, target, length > 0 ? (size_t)length : 0);
    }
    return entry;
}

bool listing_read(struct listing *listing,
                  void (*judge)(void *context, const FTSENT *found, struct entry *entry),
                  void *context)
{
    FTS *walk = fts_open((char *[]){(char *)listing->root, NULL}, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
    bool ok = walk || fail("cannot list '%s': %m", listing->root);
    for (FTSENT *found; ok && (found = fts_read(walk));) {
        if (is_listed(found)) {
            struct entry entry = describe(listing, found);
            if (judge)
                judge(context, found, &entry);
            if (entry.role == ENTRY_HIDDEN)
                fts_set(walk, found, FTS_SKIP);
            vec_push(&listing->entries, entry);
        } else if (found->fts_errno &&
                   (found->fts_level == FTS_ROOTLEVEL ||
                    (found->fts_errno != EACCES && found->fts_errno != ENOENT))) {
            ok = fail("cannot list '%s': %s", found->fts_path, strerror(found->fts_errno));
        }
    }
    if (walk)
        fts_close(walk);
    return ok;
}

void listing_free(struct listing *listing)
{
    vec_free(&listing->entries);
    arena_free(&listing->names);
}

bool files_since(const char *stored, const char *seen, struct timespec since, struct strings *files)
{
    struct listing listing = {.root = stored};
    bool ok = listing_read(&listing, NULL, NULL);
    for (size_t i = 0; i < listing.entries.count; i++) {
        const struct entry *entry = &listing.entries.at[i];
        if (S_ISREG(entry->mode) && !time_is_before(entry->modified, since))
            strings_add(files, text_format("%s%s", seen, entry->name));
    }
    listing_free(&listing);
    return ok;
}

static bool copy_content(int in, int out, off_t size)
{
    if (!size || ioctl(out, FICLONE, in) == 0)
        return true;
    off_t at = 0, end = 0;
    while (end < size && (at = lseek(in, end, SEEK_DATA)) >= 0) {
        end = lseek(in, at, SEEK_HOLE);
        if (end < 0 || lseek(out, at, SEEK_SET) < 0)
            return false;
        for (ssize_t sent = 1; at < end && sent;)
            if ((sent = sendfile(out, in, &at, (size_t)(end - at))) < 0)
                return false;
    }
    return end >= size || (errno == ENXIO && ftruncate(out, size) == 0);
}

static bool copy_file(const struct entry *entry, const char *from, const char *to)
{
    if (entry->role == ENTRY_SHARED && link(from, to) == 0)
        return true;
    int in = open(from, O_RDONLY | O_CLOEXEC);
    if (in < 0)
        return errno == ENOENT || (errno == EACCES && mknod(to, S_IFREG, 0) == 0);
    int out = open(to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, (entry->mode & 0777) | S_IWUSR);
    bool ok = out >= 0;
    if (ok && entry->role == ENTRY_REPLACED)
        ok = write_all(out, entry->text, strlen(entry->text));
    else if (ok)
        ok = copy_content(in, out, entry->size);
    ok = ok && futimens(out, (struct timespec[]){{0, UTIME_OMIT}, entry->modified}) == 0;
    if (ok && entry->role == ENTRY_OUTDATED)
        mark_outdated(to);
    int cause = errno;
    close(in);
    if (close(out) != 0 && ok)
        return false;
    errno = cause;
    return ok;
}

static bool is_opaque(const char *folder)
{
    char value;
    return getxattr(folder, OPAQUE, &value, 1) == 1 && value == 'y';
}

struct copy {
    const struct listing *listing;
    const char *to;
    bool for_overlay; /* it gets the marks of deletion and of opaque folders */
    _Atomic(const char *) failure;
};

static bool make_entry(const struct copy *copy, const struct entry *entry, const char *from,
                       const char *to)
{
    if (entry->role == ENTRY_HIDDEN)
        return !copy->for_overlay || mknod(to, S_IFCHR, 0) == 0;
    if (S_ISLNK(entry->mode))
        return symlink(entry->text, to) == 0;
    if (!S_ISDIR(entry->mode))
        return copy_file(entry, from, to);
    if (mkdir(to, (entry->mode & 0777) | S_IRWXU) != 0 && errno != EEXIST)
        return false;
    return !copy->for_overlay || !is_opaque(from) || setxattr(to, OPAQUE, "y", 1, 0) == 0;
}

static void copy_entry(struct copy *copy, const struct entry *entry)
{
    char from[PATH_MAX], to[PATH_MAX];
    if (copy->failure || process_interrupted())
        return;
    snprintf(from, sizeof from, "%s%s", copy->listing->root, entry->name);
    errno = ENAMETOOLONG;
    if (snprintf(to, sizeof to, "%s%s", copy->to, entry->name) >= PATH_MAX ||
        !make_entry(copy, entry, from, to))
        copy->failure = text_format("cannot copy '%s' to '%s': %m", from, to);
}

/* Threads take runs of entries, because two that work in one folder wait for each other. */
enum { RUN_LENGTH = 256 };

static void copy_run(void *context, size_t run, unsigned worker)
{
    (void)worker;
    struct copy *copy = context;
    const struct listing *listing = copy->listing;
    for (size_t i = run * RUN_LENGTH; i < (run + 1) * RUN_LENGTH && i < listing->entries.count; i++)
        if (!S_ISDIR(listing->entries.at[i].mode))
            copy_entry(copy, &listing->entries.at[i]);
}

static bool copy_all(const struct listing *listing, const char *to, bool for_overlay)
{
    struct copy copy = {listing, to, for_overlay, NULL};
    for (size_t i = 0; i < listing->entries.count; i++)
        if (S_ISDIR(listing->entries.at[i].mode))
            copy_entry(&copy, &listing->entries.at[i]);
    parallel_for(listing->entries.count / RUN_LENGTH + 1, processor_count(), copy_run, &copy);
    if (copy.failure)
        return fail("%s", copy.failure);
    return !process_interrupted() || fail("interrupted");
}

bool listing_copy(const struct listing *listing, const char *to)
{
    return copy_all(listing, to, false);
}

bool is_git_object(const struct entry *entry)
{
    return strstr(entry->name, "/.git/objects/") != NULL;
}

static void share_git_objects(void *unused, const FTSENT *found, struct entry *entry)
{
    (void)unused, (void)found;
    if (S_ISREG(entry->mode) && is_git_object(entry))
        entry->role = ENTRY_SHARED;
}

bool folder_copy(const char *from, const char *to)
{
    struct listing listing = {.root = from};
    bool ok = listing_read(&listing, share_git_objects, NULL) && copy_all(&listing, to, true);
    listing_free(&listing);
    return ok;
}

bool folder_link(const char *from, const char *to)
{
    struct listing listing = {.root = from};
    bool ok = listing_read(&listing, NULL, NULL);
    for (size_t i = 0; i < listing.entries.count; i++)
        listing.entries.at[i].role = ENTRY_SHARED;
    ok = ok && listing_copy(&listing, to);
    listing_free(&listing);
    return ok;
}

bool listing_prepare_overlay(const struct listing *listing, const char *upper)
{
    /* From the end, so that a folder is needed if the entry taken last is in it. */
    size_t count = listing->entries.count, first = count;
    struct entry *needed = xcalloc(count, sizeof *needed);
    for (size_t i = count; i-- > 0;) {
        const struct entry *entry = &listing->entries.at[i];
        bool special = entry->role != ENTRY_AS_IS && entry->role != ENTRY_SHARED;
        if (special || i == 0 || (first < count && path_inside(needed[first].name, entry->name)))
            needed[--first] = *entry;
    }
    struct listing part = {listing->root, .entries = {needed + first, count - first, 0}};
    bool ok = copy_all(&part, upper, true);
    free(needed);
    return ok;
}

void listing_add_uncovered(struct listing *rest, const struct listing *lower,
                           const struct listing *upper)
{
    enum { MERGED, COVERED };
    struct map names = {0};
    for (size_t i = 0; i < upper->entries.count; i++) {
        const struct entry *entry = &upper->entries.at[i];
        bool merges =
            S_ISDIR(entry->mode) && !is_opaque(text_format("%s%s", upper->root, entry->name));
        map_put(&names, entry->name, strlen(entry->name) + 1)->number = merges ? MERGED : COVERED;
    }
    const char *covered = NULL;
    for (size_t i = 0; i < lower->entries.count; i++) {
        const struct entry *entry = &lower->entries.at[i];
        if (covered && path_inside(entry->name, covered))
            continue;
        const union map_value *above = map_get(&names, entry->name, strlen(entry->name) + 1);
        if (!above)
            vec_push(&rest->entries, *entry);
        else if (above->number == COVERED)
            covered = entry->name;
    }
    map_free(&names);
}
