/* The folder that a module writes into, kept within reach of a server that locks itself in. After
 * chroot() or setuid() its path may lead nowhere, but a descriptor from before still does. */
#include "runtime.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* The program expects the low numbers to be its own. */
enum { FIRST_DESCRIPTOR = 200, SEARCHED_DESCRIPTORS = 8 };

static char folder[PATH_MAX]; /* ends with a slash; "" for the current one */
static bool for_all_users;    /* it has the mode SHARED_FOLDER_MODE */
static int held = -1;         /* shared with the other modules of this folder, and never closed */
static struct stat identity;

/* The program may have closed the descriptor, and its number may be another file's by now. */
static bool is_folder(int fd)
{
    struct stat status;
    if (fd < 0 || fstat(fd, &status) != 0 || status.st_nlink == 0)
        return false;
    return status.st_dev == identity.st_dev && status.st_ino == identity.st_ino;
}

void temper_folder_hold(void)
{
    const char *path = *folder ? folder : ".";
    if (is_folder(held) || stat(path, &identity) != 0)
        return;
    for (held = FIRST_DESCRIPTOR; held < FIRST_DESCRIPTOR + SEARCHED_DESCRIPTORS; held++)
        if (is_folder(held))
            return;
    int fd = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
    held = fcntl(fd, F_DUPFD_CLOEXEC, FIRST_DESCRIPTOR);
    if (fd >= 0)
        close(fd);
}

void temper_folder_choose(const char *path, size_t length)
{
    held = -1;
    *(char *)mempcpy(folder, path, length) = '\0';
    struct stat status;
    for_all_users = stat(folder, &status) == 0 && (status.st_mode & 07777) == SHARED_FOLDER_MODE;
    /* Root may lock itself in by ways that no hook sees. */
    if (*folder == '/' && geteuid() == 0)
        temper_folder_hold();
}

/* Moves `*path` to what is left of it from the returned descriptor. */
static int start_of(char **path)
{
    size_t length = strlen(folder);
    if (strncmp(*path, folder, length) != 0 || !is_folder(held))
        return AT_FDCWD;
    *path += length + strspn(*path + length, "/");
    return held;
}

static void make_parents(int start, char *path)
{
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (mkdirat(start, path, 0700) == 0)
            fchmodat(start, path, for_all_users ? SHARED_FOLDER_MODE : 0755, 0);
        *slash = '/';
    }
}

/* Whatever the umask, the next process must be able to add to the file, and temper to read it. */
static int create(int start, char *path, int flags)
{
    int fd = openat(start, path, flags | O_CREAT, 0666);
    if (fd < 0 && errno == ENOENT) {
        make_parents(start, path);
        fd = openat(start, path, flags | O_CREAT, 0666);
    }
    struct stat status;
    if (fd >= 0 && fstat(fd, &status) == 0)
        fchmod(fd, (status.st_mode & 0777) | (for_all_users ? 0666 : 0600));
    return fd;
}

int temper_file_open(char *path, int flags)
{
    int start = start_of(&path);
    flags |= O_CLOEXEC | (for_all_users ? O_NOFOLLOW : 0);
    /* In a shared folder, Linux may refuse O_CREAT on a file that another user has made. */
    int fd = flags & O_EXCL ? -1 : openat(start, path, flags);
    if (fd < 0 && (flags & O_EXCL || errno == ENOENT))
        fd = create(start, path, flags);
    if (fd >= 0)
        fcntl(fd, F_SETLKW, &(struct flock){.l_type = F_WRLCK});
    return fd;
}

int temper_file_create(char *path, char *end, const char *suffix)
{
    char *serial_at = stpcpy(temper_put_number(end, (uint64_t)getpid()), "-");
    for (uint64_t serial = 0;; serial++) {
        stpcpy(temper_put_number(serial_at, serial), suffix);
        int fd = temper_file_open(path, O_WRONLY | O_EXCL);
        if (fd >= 0 || errno != EEXIST)
            return fd;
    }
}

bool temper_file_remove(char *path)
{
    int start = start_of(&path);
    return unlinkat(start, path, 0) == 0;
}

bool temper_write(int fd, const void *bytes, size_t size)
{
    static const char zeros[256];
    while (size) {
        ssize_t done = bytes ? write(fd, bytes, size)
                             : write(fd, zeros, size < sizeof zeros ? size : sizeof zeros);
        if (done < 0)
            return false;
        bytes = bytes ? (const char *)bytes + done : NULL;
        size -= (size_t)done;
    }
    return true;
}

void temper_complain(const char *path)
{
    const char *cause = strerrordesc_np(errno);
    const char *words[] = {"temper: cannot write '", path, "': ", cause ? cause : "failed", "\n"};
    for (size_t i = 0; i < sizeof words / sizeof *words; i++)
        temper_write(STDERR_FILENO, words[i], strlen(words[i]));
}

char *temper_put_number(char *text, uint64_t number)
{
    if (number >= 10)
        text = temper_put_number(text, number / 10);
    *text++ = (char)('0' + number % 10);
    *text = '\0';
    return text;
}

void *temper_map_zeros(size_t size)
{
    void *bytes = mmap(NULL, size, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return bytes == MAP_FAILED ? NULL : bytes;
}
