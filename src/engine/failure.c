#include "engine/failure.h"

#include "base/system/process.h"
#include "base/text.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/statvfs.h>
#include <unistd.h>

enum { TAIL_BYTES = 32 << 10, TAIL_LINES = 20, NEARLY_FULL_BYTES = 1 << 20 };

static const char *log_tail(const char *path)
{
    struct buffer tail = {0};
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd >= 0) {
        lseek(fd, -TAIL_BYTES, SEEK_END); /* A shorter file is read from its start. */
        buffer_read(&tail, fd);
        close(fd);
    }
    return buffer_finish(&tail);
}

/* A compiler deletes what it could not finish, so a little space may be free again; and a log on a
 * full disk may lack the error. */
static bool disk_is_full(const struct failure *failure, const char *folder)
{
    struct statvfs disk;
    if (text_tells_of_full_disk(failure->text))
        return true;
    if (failure->log && text_tells_of_full_disk(log_tail(failure->log)))
        return true;
    return statvfs(folder, &disk) == 0 && disk.f_blocks &&
           disk.f_bavail * disk.f_frsize < NEARLY_FULL_BYTES;
}

struct failure failure_classify(enum failure_kind kind, const char *log, const char *folder)
{
    if (process_interrupted()) {
        fail("interrupted");
        fail_hint("the same command goes on from the last finished build or training");
        return (struct failure){FAILURE_INTERRUPTED, "interrupted", NULL, 0};
    }
    struct failure failure = {kind, text_format("%s", failure_text()), log, 0};
    if (disk_is_full(&failure, folder)) {
        fail_hint("the disk that holds '%s' is full; with more room, the same command goes on",
                  folder);
        failure.kind = FAILURE_MACHINE;
    }
    return failure;
}

void failure_print_log(const char *log)
{
    struct strings lines = strings_split(log ? log_tail(log) : "", "\r\n");
    for (size_t i = lines.count > TAIL_LINES ? lines.count - TAIL_LINES : 0; i < lines.count; i++)
        fprintf(stderr, "  | %s\n", lines.at[i]);
}
