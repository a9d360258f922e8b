#include "collect/writers.h"

#include "base/io/folder.h"
#include "profile/format/raw_part.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

uint64_t disk_of(const struct stat *status)
{
    return (uint64_t)(status->st_blocks * 512 > status->st_size ? status->st_blocks * 512
                                                                : status->st_size);
}

/* The next regular file that is not empty. At the end, closes the listing and returns NULL. */
static const char *next_file(DIR *listing, struct stat *status)
{
    for (const char *name; (name = folder_next(listing));)
        if (fstatat(dirfd(listing), name, status, AT_SYMLINK_NOFOLLOW) == 0 &&
            S_ISREG(status->st_mode) && status->st_size)
            return name;
    if (listing)
        closedir(listing);
    return NULL;
}

static int open_in(DIR *listing, const char *name)
{
    return openat(dirfd(listing), name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
}

uint64_t disk_used(const char *folder)
{
    uint64_t bytes = 0;
    struct stat status;
    for (DIR *listing = opendir(folder); next_file(listing, &status);)
        bytes += disk_of(&status);
    return bytes;
}

uint64_t disk_promised(const char *folder)
{
    uint64_t bytes = 0;
    struct stat status;
    DIR *listing = opendir(folder);
    for (const char *name; (name = next_file(listing, &status));) {
        uint8_t header[RAW_HEADER_MAX];
        int fd = open_in(listing, name);
        ssize_t got = fd < 0 ? 0 : read(fd, header, sizeof header);
        uint64_t promised = got > 0 ? raw_promised_size(header, (size_t)got) : 0;
        bytes += promised > disk_of(&status) ? promised : disk_of(&status);
        if (fd >= 0)
            close(fd);
    }
    return bytes;
}

int try_lease(int fd)
{
    fcntl(fd, F_SETSIG, SIGURG); /* a broken lease sends SIGIO otherwise, which would end temper */
    if (fcntl(fd, F_SETLEASE, F_RDLCK) != 0)
        return errno;
    fcntl(fd, F_SETLEASE, F_UNLCK);
    return 0;
}

pid_t lock_holder(int fd)
{
    struct flock lock = {.l_type = F_RDLCK};
    if (fcntl(fd, F_GETLK, &lock) != 0 || lock.l_type == F_UNLCK)
        return 0;
    return lock.l_pid ? lock.l_pid : -1;
}

pid_t furthest_writer(const char *folder, const pid_list *candidates, int *file)
{
    pid_t furthest = 0;
    off_t most = 0;
    struct stat status;
    DIR *listing = opendir(folder);
    for (const char *name; (name = next_file(listing, &status));) {
        int fd = status.st_size > most ? open_in(listing, name) : -1;
        if (fd < 0)
            continue;
        pid_t writer = lock_holder(fd);
        if (!pid_listed(candidates, writer)) {
            close(fd);
            continue;
        }
        if (furthest)
            close(*file);
        *file = fd;
        furthest = writer;
        most = status.st_size;
    }
    return furthest;
}
