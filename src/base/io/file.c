#include "base/io/file.h"

#include "base/io/path.h"
#include "base/memory.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

bool file_read(const char *path, struct buffer *content)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    bool ok = (fd >= 0 && buffer_read(content, fd)) || fail("cannot read '%s': %m", path);
    if (fd >= 0)
        close(fd);
    return ok;
}

char *file_text(const char *path)
{
    struct buffer content = {0};
    bool ok = file_read(path, &content);
    char *text = buffer_finish(&content);
    return ok ? text : NULL;
}

ssize_t read_up_to(int fd, void *bytes, size_t size, off_t offset)
{
    size_t done = 0;
    while (done < size) {
        char *rest = (char *)bytes + done;
        ssize_t got =
            TEMP_FAILURE_RETRY(offset < 0 ? read(fd, rest, size - done)
                                          : pread(fd, rest, size - done, offset + (off_t)done));
        if (got <= 0)
            return got < 0 ? -1 : (ssize_t)done;
        done += (size_t)got;
    }
    return (ssize_t)done;
}

static void do_nothing(int number)
{
    (void)number;
}

/* A write past `ulimit -f` then fails instead of ending the process. Children would inherit an
 * ignored signal, but not a handler. */
static void survive_size_limit(void)
{
    struct sigaction old, action = {.sa_handler = do_nothing, .sa_flags = SA_RESTART};
    if (sigaction(SIGXFSZ, NULL, &old) == 0 && old.sa_handler == SIG_DFL)
        sigaction(SIGXFSZ, &action, NULL);
}

bool write_all(int fd, const void *bytes, size_t size)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, survive_size_limit);
    for (size_t done = 0; done < size;) {
        ssize_t written = write(fd, (const char *)bytes + done, size - done);
        if (written < 0 && errno != EINTR)
            return false;
        done += written > 0 ? (size_t)written : 0;
    }
    return true;
}

/* Where a standard stream is closed, a new file takes its number, and would get its messages. */
static int above_streams(int fd)
{
    if (fd < 0 || fd > STDERR_FILENO)
        return fd;
    int moved = fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    close(fd);
    return moved;
}

static int open_folder_of(const char *path, int flags)
{
    char copy[PATH_MAX];
    snprintf(copy, sizeof copy, "%s", path);
    return open(dirname(copy), flags | O_CLOEXEC, 0666);
}

static char *temporary_name(const char *target)
{
    unsigned long long unique = 0;
    if (getrandom(&unique, sizeof unique, 0) < 0)
        unique = (unsigned long long)gettid();
    const char *slash = strrchr(target, '/');
    struct buffer name = {0};
    buffer_printf(&name, "%.*s.temper-%016llx", slash ? (int)(slash + 1 - target) : 0, target,
                  unique);
    return buffer_text(&name);
}

static bool cannot_write(struct output *output)
{
    fail("cannot write '%s': %m", output->path);
    output_discard(output);
    return false;
}

/* The open descriptor that a path such as /dev/stderr stands for, or -1. */
static int descriptor_named(const char *path)
{
    if (text_equal(path, "-") || text_equal(path, "/dev/stdout"))
        return STDOUT_FILENO;
    if (text_equal(path, "/dev/stderr"))
        return STDERR_FILENO;
    return text_matches(path, LIST("/dev/fd/[0-9]", "/dev/fd/[0-9][0-9]"))
               ? (int)strtol(path_name(path), NULL, 10)
               : -1;
}

/* Where a link leads, even to a file that is not there yet. On the heap. The caller has ruled out a
 * loop. */
static char *follow_links(const char *path)
{
    struct buffer target = {0};
    buffer_add_text(&target, path);
    char link[PATH_MAX];
    for (ssize_t length; (length = readlink(buffer_text(&target), link, sizeof link)) > 0;) {
        target.size = link[0] == '/' ? 0 : (size_t)(path_name(target.bytes) - target.bytes);
        buffer_add(&target, link, (size_t)length);
    }
    return target.bytes;
}

/* `old` is NULL if there is no file to replace. On -1, errno says why. */
static int open_replacement(struct output *output, const struct stat *old)
{
    output->target = follow_links(output->path);
    /* Renaming asks only the folder, but a file that is read-only is meant to stay. */
    if (old && access(output->target, W_OK) != 0)
        return -1;
    /* NFS has no nameless files, and naming one takes /proc, which a chroot may lack. */
    bool nameless = path_exists("/proc/self/fd");
    int fd = nameless ? open_folder_of(output->target, O_TMPFILE | O_RDWR) : -1;
    if (!nameless || (fd < 0 && errno == EOPNOTSUPP)) {
        output->temporary = temporary_name(output->target);
        fd = open(output->temporary, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    }
    /* Only root may give a file away, but anybody may pass it to a group of their own. */
    if (fd >= 0 && old && fchown(fd, old->st_uid, old->st_gid) != 0)
        (void)!fchown(fd, (uid_t)-1, old->st_gid);
    if (fd >= 0 && old)
        fchmod(fd, old->st_mode & 0777);
    return fd;
}

bool output_open(struct output *output, const char *path)
{
    *output = (struct output){.fd = -1, .path = path};
    struct stat old;
    if (descriptor_named(path) >= 0)
        output->fd = fcntl(descriptor_named(path), F_DUPFD_CLOEXEC, 0);
    else if (stat(path, &old) == 0)
        output->fd = S_ISREG(old.st_mode) ? open_replacement(output, &old)
                                          : open(path, O_WRONLY | O_CLOEXEC);
    else if (errno == ENOENT && *path_name(path))
        output->fd = open_replacement(output, NULL);
    output->fd = above_streams(output->fd);
    return output->fd >= 0 || cannot_write(output);
}

bool output_check(const char *path)
{
    /* Closing a pipe would tell its reader that all has been written. */
    struct stat status;
    if (stat(path, &status) == 0 && S_ISFIFO(status.st_mode))
        return true;
    struct output trial;
    if (!output_open(&trial, path))
        return false;
    bool ok = !trial.target || output_write(&trial, "", 1);
    output_discard(&trial);
    return ok;
}

bool output_write(struct output *output, const void *bytes, size_t size)
{
    return write_all(output->fd, bytes, size) || fail("cannot write '%s': %m", output->path);
}

static bool give_temporary_name(struct output *output)
{
    char descriptor[32];
    snprintf(descriptor, sizeof descriptor, "/proc/self/fd/%d", output->fd);
    output->temporary = temporary_name(output->target);
    return linkat(AT_FDCWD, descriptor, AT_FDCWD, output->temporary, AT_SYMLINK_FOLLOW) == 0;
}

bool file_sync_name(const char *path)
{
    int folder = open_folder_of(path, O_RDONLY | O_DIRECTORY);
    return (folder >= 0 && (fsync(folder) | close(folder)) == 0) ||
           fail("cannot write '%s': %m", path);
}

bool output_commit(struct output *output, enum durability durability)
{
    bool sync = output->target && durability == OUTPUT_SYNCED;
    if ((sync && fsync(output->fd) != 0) ||
        (output->target && !output->temporary && !give_temporary_name(output)))
        return cannot_write(output);
    int fd = output->fd;
    output->fd = -1;
    if (close(fd) != 0 || (output->target && rename(output->temporary, output->target) != 0) ||
        (sync && !file_sync_name(output->target)))
        return cannot_write(output);
    free(output->temporary);
    output->temporary = NULL;
    output_discard(output);
    return true;
}

void output_discard(struct output *output)
{
    if (output->fd >= 0)
        close(output->fd);
    if (output->temporary)
        unlink(output->temporary);
    free(output->temporary);
    free(output->target);
    *output = (struct output){.fd = -1, .path = output->path};
}

bool file_write(const char *path, const void *bytes, size_t size, enum durability durability)
{
    struct output output;
    if (!output_open(&output, path))
        return false;
    if (output_write(&output, bytes, size))
        return output_commit(&output, durability);
    output_discard(&output);
    return false;
}

bool file_write_text(const char *path, const char *text)
{
    return file_write(path, text, strlen(text), OUTPUT_CACHED);
}

bool file_copy(const char *from, const char *to)
{
    struct buffer content = {0};
    bool ok =
        file_read(from, &content) && file_write(to, content.bytes, content.size, OUTPUT_CACHED);
    buffer_free(&content);
    return ok;
}

bool file_append(const char *path, const void *bytes, size_t size)
{
    int fd = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
    bool ok = (fd >= 0 && write_all(fd, bytes, size)) || fail("cannot write '%s': %m", path);
    if (fd >= 0)
        close(fd);
    return ok;
}

bool file_is_at(int fd, const char *path)
{
    struct stat opened;
    return fstat(fd, &opened) == 0 && path_is_this(path, &opened);
}

bool file_await_turn(const char *path)
{
    /* Not flock(): a script may hold that on the same file, to the same end. */
    for (;;) {
        int fd = above_streams(open(path, O_WRONLY | O_CLOEXEC));
        if (fd < 0)
            return fail("cannot write '%s': %m", path);
        /* Where the file system has no locks, there is nothing to wait for. */
        if (TEMP_FAILURE_RETRY(fcntl(fd, F_OFD_SETLKW, &(struct flock){.l_type = F_WRLCK})) != 0 ||
            file_is_at(fd, path))
            return true;
        close(fd);
    }
}

int file_lock(const char *path)
{
    int fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (fd >= 0 && flock(fd, LOCK_EX | LOCK_NB) == 0)
        return fd;
    int cause = errno;
    if (cause == EWOULDBLOCK)
        fail("cannot lock '%s': another temper is using it", path);
    else
        fail("cannot lock '%s': %m", path);
    if (fd >= 0)
        close(fd);
    errno = cause;
    return -1;
}

const char *file_in_memory(const void *bytes, size_t size)
{
    int fd = memfd_create("temper", 0);
    if (fd >= 0 && write_all(fd, bytes, size))
        return text_format("/proc/self/fd/%d", fd);
    fail("cannot make a file in memory: %m");
    if (fd >= 0)
        close(fd);
    return NULL;
}
