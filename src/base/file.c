#include "base/file.h"

#include "base/memory.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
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

bool write_all(int fd, const void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t written = write(fd, (const char *)bytes + done, size - done);
        if (written < 0 && errno != EINTR)
            return false;
        done += written > 0 ? (size_t)written : 0;
    }
    return true;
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

bool output_open(struct output *output, const char *path)
{
    *output = (struct output){.fd = -1, .path = path};
    struct stat old;
    bool exists = stat(path, &old) == 0;
    if (text_equal(path, "-") || text_equal(path, "/dev/stdout")) {
        output->fd = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
    } else if (exists && !S_ISREG(old.st_mode)) {
        output->fd = open(path, O_WRONLY | O_CLOEXEC);
    } else {
        output->target = exists ? realpath(path, NULL) : strdup(path);
        if (!output->target)
            return cannot_write(output);
        output->fd = open_folder_of(output->target, O_TMPFILE | O_RDWR);
        if (output->fd < 0 && errno == EOPNOTSUPP) { /* NFS has no nameless files. */
            output->temporary = temporary_name(output->target);
            output->fd = open(output->temporary, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        }
        if (output->fd >= 0 && exists)
            fchmod(output->fd, old.st_mode & 0777);
    }
    return output->fd >= 0 || cannot_write(output);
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

static bool sync_folder_of(const char *path)
{
    int folder = open_folder_of(path, O_RDONLY | O_DIRECTORY);
    return folder >= 0 && (fsync(folder) | close(folder)) == 0;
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
        (sync && !sync_folder_of(output->target)))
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
