#include "repo/store_file.h"

#include "base/io/file.h"
#include "repo/entry.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static enum store_status refused(const struct store_file *file)
{
    fail("cannot use '%s': %m", file->path);
    return STORE_FAILED;
}

enum store_status store_file_damaged(const struct store_file *file)
{
    fail("cannot use '%s': it is damaged", file->path);
    return STORE_DAMAGED;
}

static void measure(struct store_file *file)
{
    struct stat status;
    file->size = fstat(file->fd, &status) == 0 ? (uint64_t)status.st_size : 0;
}

static enum store_status open_with(struct store_file *file, const char *path, int flags)
{
    *file = (struct store_file){open(path, flags | O_CLOEXEC | O_NONBLOCK, 0666), .path = path};
    if (file->fd < 0)
        return errno == ENOENT && !(flags & O_CREAT) ? STORE_ABSENT : refused(file);
    measure(file);
    return STORE_OK;
}

enum store_status store_file_open(struct store_file *file, const char *path)
{
    return open_with(file, path, O_RDONLY);
}

enum store_status store_file_open_to_write(struct store_file *file, const char *path)
{
    enum store_status status = open_with(file, path, O_RDWR | O_CREAT);
    struct rlimit limit = {0};
    getrlimit(RLIMIT_FSIZE, &limit);
    file->size_limit = limit.rlim_cur;
    return status;
}

void store_file_close(struct store_file *file)
{
    if (file->fd >= 0)
        close(file->fd);
    file->fd = -1;
}

static bool ends_by(uint64_t start, uint64_t size, uint64_t end)
{
    return start <= end && size <= end - start;
}

bool store_file_holds(struct store_file *file, uint64_t start, uint64_t size)
{
    if (!ends_by(start, size, file->size))
        measure(file);
    return ends_by(start, size, file->size);
}

enum store_status store_file_read(struct store_file *file, uint64_t start, void *bytes, size_t size)
{
    if (!store_file_holds(file, start, size))
        return store_file_damaged(file);
    ssize_t got = read_up_to(file->fd, bytes, size, (off_t)start);
    if (got < 0 && errno != EIO)
        return refused(file);
    return got == (ssize_t)size ? STORE_OK : store_file_damaged(file);
}

enum store_status store_file_read_entry(struct store_file *file, const struct place *place,
                                        struct buffer *packed)
{
    packed->size = 0;
    if (place->size > ENTRY_HEADER_BYTES + ENTRY_MAX_BYTES ||
        !store_file_holds(file, place->start, place->size))
        return store_file_damaged(file);
    return store_file_read(file, place->start, buffer_extend(packed, place->size), place->size);
}

enum store_status store_file_write(struct store_file *file, uint64_t start, const void *bytes,
                                   size_t size)
{
    /* clang takes SIGXFSZ for a crash, and deletes the object. */
    if (!ends_by(start, size, file->size_limit)) {
        errno = EFBIG;
        return refused(file);
    }
    for (size_t done = 0; done < size;) {
        ssize_t written = TEMP_FAILURE_RETRY(
            pwrite(file->fd, (const char *)bytes + done, size - done, (off_t)(start + done)));
        if (written <= 0)
            return refused(file);
        done += (size_t)written;
    }
    if (start + size > file->size)
        file->size = start + size;
    return STORE_OK;
}

void store_file_cut(struct store_file *file, uint64_t size)
{
    if (ftruncate(file->fd, (off_t)size) == 0)
        file->size = size;
}
