#include "collect/spool.h"

#include "base/io/file.h"
#include "base/io/folder.h"
#include "base/io/path.h"
#include "base/io/settings.h"
#include "base/units.h"
#include "collect/writers.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define CLAIMED "claimed-"

/* After this long, the empty file of a process that is gone is taken as lost. */
enum { ABANDONED_SECONDS = 5 };
/* The time that an `rm -r` of the folder gets to finish. New files in it would make that fail. */
enum { REMOVAL_MICROSECONDS = 200000 };

static const char *const journal_keys[] = {"batch",     "merged",       "empty", "damaged",
                                           "raw-bytes", "raw-versions", NULL};
static const struct settings_format journal_format = {"temper-collect", 1, journal_keys, NULL};

static uint64_t *tally_field(struct tally *tally, size_t key)
{
    uint64_t *fields[] = {&tally->batch,   &tally->merged,    &tally->empty,
                          &tally->damaged, &tally->raw_bytes, &tally->raw_versions};
    return fields[key];
}

/* A path in the folder, in a buffer that the next call reuses: a collector runs for hours. */
static const char *inside(const struct spool *spool, const char *name)
{
    static char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", spool->folder, name);
    return path;
}

const char *spool_counts(const struct spool *spool, uint64_t batch)
{
    char name[32];
    snprintf(name, sizeof name, "counts-%" PRIu64, batch);
    return inside(spool, name);
}

static bool lock_folder(struct spool *spool)
{
    /* A collector that is finishing removes the folder while it has the lock. */
    for (;;) {
        if (!folder_make(path_folder(spool->folder)))
            return false;
        if (mkdir(spool->folder, 0711) != 0 && errno != EEXIST)
            return fail("cannot make '%s': %m", spool->folder);
        int fd = open(spool->folder, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
        if (fd < 0 && errno == ENOENT)
            continue;
        if (fd < 0)
            return fail("cannot open '%s': %m", spool->folder);
        if (flock(fd, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
            close(fd);
            fail("cannot use '%s': another collector has the same output", spool->folder);
            return fail_hint("give each collector an output of its own, and merge them afterwards");
        }
        if (file_is_at(fd, spool->folder)) {
            spool->lock = fd;
            return true;
        }
        close(fd);
    }
}

static bool list_folder(const struct spool *spool, struct strings *names)
{
    const char *const *own = LIST("raw-??????", "held", "counts-[0-9]*", "journal", "finished",
                                  "command-*", ".probe", ".temper-*", ".nfs*");
    DIR *listing = opendir(spool->folder);
    if (!listing)
        return fail("cannot read '%s': %m", spool->folder);
    bool ok = true;
    for (const char *name; ok && (name = folder_next(listing));) {
        strings_add(names, text_copy(name, strlen(name)));
        ok = text_matches(name, own) ||
             fail("cannot use '%s': it holds '%s', which is not temper's", spool->folder, name);
    }
    closedir(listing);
    return ok;
}

static bool clear_folder(const struct spool *spool)
{
    struct strings names = {0};
    if (!list_folder(spool, &names))
        return false;
    int mark = openat(spool->lock, "finished", O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    if (mark < 0)
        return fail("cannot write '%s': %m", inside(spool, "finished"));
    close(mark);
    for (size_t i = 0; i < names.count; i++)
        if (!text_equal(names.at[i], "finished") && !folder_remove(inside(spool, names.at[i])))
            return false;
    return folder_remove(inside(spool, "finished"));
}

static bool read_journal(struct spool *spool)
{
    const char *path = path_join(spool->folder, "journal");
    struct settings journal;
    if (!path_exists(path))
        return true;
    if (!settings_read(path, &journal_format, &journal))
        return false;
    for (size_t key = 0; journal_keys[key]; key++) {
        const struct setting *setting = settings_find(&journal, journal_keys[key]);
        if (!setting)
            return fail("cannot read '%s': it has no '%s'", path, journal_keys[key]);
        if (!parse_count(setting->value, tally_field(&spool->tally, key)))
            return settings_blame(&journal, setting);
    }
    return true;
}

static bool write_journal(const struct spool *spool, struct tally tally)
{
    struct buffer text = {0};
    buffer_printf(&text, "%s %u\n", journal_format.name, journal_format.version);
    for (size_t key = 0; journal_keys[key]; key++)
        buffer_printf(&text, "%s %" PRIu64 "\n", journal_keys[key], *tally_field(&tally, key));
    bool ok = file_write(inside(spool, "journal"), text.bytes, text.size, OUTPUT_SYNCED);
    buffer_free(&text);
    return ok;
}

static void name_claim(struct spool *spool, char path[PATH_MAX])
{
    snprintf(path, PATH_MAX, "%s/" CLAIMED "%" PRIx64, spool->raw, spool->serial++);
}

/* Deletes the held files of saved batches, and puts the rest back to be merged again. */
static bool release_held(struct spool *spool)
{
    DIR *listing = opendir(inside(spool, "held"));
    bool ok = listing != NULL;
    for (const char *name; ok && (name = folder_next(listing));) {
        char claim[PATH_MAX];
        name_claim(spool, claim);
        ok = (strtoull(name, NULL, 10) <= spool->tally.batch
                  ? unlinkat(dirfd(listing), name, 0)
                  : renameat(dirfd(listing), name, AT_FDCWD, claim)) == 0;
    }
    if (!ok)
        fail("cannot clear '%s': %m", inside(spool, "held"));
    if (listing)
        closedir(listing);
    spool->held_files = spool->held_bytes = 0;
    return ok;
}

static bool make_subfolders(struct spool *spool)
{
    if (!spool->raw) {
        char *raw = path_join(spool->folder, "raw-XXXXXX");
        if (!(spool->raw = mkdtemp(raw)))
            return fail("cannot write in '%s': %m", spool->folder);
    }
    if (!folder_make(spool->raw) || !folder_make(inside(spool, "held")))
        return false;
    /* A server started by root writes as another user. Others cannot list the folder above, so
     * only the command learns this one's name. */
    if (geteuid() == 0 && fchmod(spool->lock, 0711) == 0)
        chmod(spool->raw, SHARED_FOLDER_MODE);
    return true;
}

/* NFS refuses every lease, and in the same words as for a file that is in use. */
static bool grants_leases(const struct spool *spool)
{
    int fd = openat(spool->lock, ".probe", O_RDONLY | O_CREAT | O_CLOEXEC, 0600);
    if (fd < 0)
        return false;
    bool granted = try_lease(fd) == 0;
    close(fd);
    unlinkat(spool->lock, ".probe", 0);
    return granted;
}

static bool recover(struct spool *spool, bool fresh)
{
    struct strings names = {0};
    if ((fresh || path_exists(inside(spool, "finished"))) && !clear_folder(spool))
        return false;
    if (!list_folder(spool, &names) || !read_journal(spool))
        return false;
    for (size_t i = 0; i < names.count; i++)
        if (text_starts(names.at[i], "raw-"))
            spool->raw = path_join(spool->folder, names.at[i]);
    if (spool->tally.batch)
        unlink(spool_counts(spool, spool->tally.batch - 1));
    return make_subfolders(spool) && release_held(spool);
}

bool spool_open(struct spool *spool, const char *output, bool fresh)
{
    *spool = (struct spool){.folder = text_format("%s.collect", path_absolute(output))};
    if (getrandom(&spool->serial, sizeof spool->serial, 0) < 0)
        return fail("cannot name files in '%s': %m", spool->folder);
    if (!lock_folder(spool))
        return false;
    if (!recover(spool, fresh)) {
        spool_close(spool);
        return false;
    }
    spool->leases = grants_leases(spool);
    return true;
}

bool spool_restore(struct spool *spool)
{
    if (file_is_at(spool->lock, spool->folder) && path_exists(spool->raw))
        return true;
    usleep(REMOVAL_MICROSECONDS);
    if (file_is_at(spool->lock, spool->folder))
        return make_subfolders(spool);
    warn("'%s' was removed, with any raw profiles that had not been merged", spool->folder);
    int old = spool->lock;
    if (!lock_folder(spool))
        return false;
    close(old);
    spool->held_bytes = 0;
    return make_subfolders(spool);
}

static const char *command_file(const struct spool *spool, uint64_t digest)
{
    return text_format("%s/command-%016" PRIx64, spool->folder, digest);
}

bool spool_has_command(const struct spool *spool, uint64_t digest)
{
    return path_exists(command_file(spool, digest));
}

bool spool_add_command(struct spool *spool, uint64_t digest)
{
    spool->command = command_file(spool, digest);
    return file_write(spool->command, "", 0, OUTPUT_SYNCED);
}

/* The raw folder gets a new name, which any process that outlived the last run does not know. */
bool spool_restart(struct spool *spool)
{
    if (!clear_folder(spool))
        return false;
    spool->tally = (struct tally){0};
    spool->raw = NULL;
    return make_subfolders(spool);
}

static bool remove_if_empty(const char *folder)
{
    return !folder || rmdir(folder) == 0 || errno == ENOENT;
}

void spool_close(struct spool *spool)
{
    if (!spool->tally.batch && remove_if_empty(inside(spool, "held")) &&
        remove_if_empty(spool->raw)) {
        if (spool->command)
            unlink(spool->command);
        rmdir(spool->folder);
    }
    close(spool->lock);
}

bool spool_finish(struct spool *spool)
{
    bool ok = clear_folder(spool);
    rmdir(spool->folder);
    close(spool->lock);
    return ok;
}

static bool is_being_written(const struct spool *spool, int fd)
{
    int refusal = spool->leases ? try_lease(fd) : EINVAL;
    return refusal == EAGAIN || (refusal && lock_holder(fd));
}

static bool is_abandoned(const char *name, const struct stat *status)
{
    pid_t writer = (pid_t)strtol(name, NULL, 10);
    return time(NULL) - status->st_mtime > ABANDONED_SECONDS &&
           (writer <= 0 || (kill(writer, 0) != 0 && errno == ESRCH));
}

/* Renaming comes first, so that no other writer can find the file once it is seen to be closed. */
static bool claim(struct spool *spool, DIR *listing, const char *name, enum readiness readiness,
                  struct raw_file *file)
{
    struct stat status;
    if (text_equal(name, VALUES_DROPPED) ||
        fstatat(dirfd(listing), name, &status, AT_SYMLINK_NOFOLLOW) != 0 ||
        !S_ISREG(status.st_mode))
        return false;
    if (text_starts(name, CLAIMED))
        return snprintf(file->path, sizeof file->path, "%s/%s", spool->raw, name) > 0;
    if (status.st_size == 0 && readiness == READY_IF_WRITTEN && !is_abandoned(name, &status))
        return false;
    name_claim(spool, file->path);
    /* On a full disk there may be no room for the new name. At the end, the old one will do. */
    return renameat(dirfd(listing), name, AT_FDCWD, file->path) == 0 ||
           (readiness != READY_IF_WRITTEN &&
            snprintf(file->path, sizeof file->path, "%s/%s", spool->raw, name) > 0);
}

bool spool_next(struct spool *spool, DIR *listing, enum readiness readiness, struct raw_file *file,
                size_t *busy)
{
    for (const char *name; (name = folder_next(listing));) {
        if (!claim(spool, listing, name, readiness, file))
            continue;
        file->fd = open(file->path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
        file->error = errno;
        file->forked = text_ends(name, FORKED_SUFFIX);
        if (file->fd >= 0 && readiness != READY_ALWAYS && is_being_written(spool, file->fd)) {
            close(file->fd);
            ++*busy;
            continue;
        }
        struct stat status = {0};
        lstat(file->path, &status);
        file->size = (uint64_t)status.st_size;
        file->disk = disk_of(&status);
        return true;
    }
    return false;
}

bool spool_hold(struct spool *spool, struct raw_file *file)
{
    char name[64];
    snprintf(name, sizeof name, "held/%" PRIu64 "-%" PRIx64, spool->tally.batch + 1,
             spool->serial++);
    if (file->fd >= 0)
        close(file->fd);
    spool->held_files++;
    spool->held_bytes += file->disk;
    return renameat(AT_FDCWD, file->path, spool->lock, name) == 0 || errno == ENOENT ||
           fail("cannot write in '%s': %m", spool->folder);
}

bool spool_commit(struct spool *spool)
{
    struct tally saved = spool->tally;
    saved.batch++;
    /* After a power cut, a file that had its old name back would be counted again. */
    if (!file_sync_name(inside(spool, "held/.")) || !write_journal(spool, saved))
        return false;
    unlink(spool_counts(spool, spool->tally.batch));
    spool->tally = saved;
    return release_held(spool);
}
