// layers: base profile sample
#include "base/io/file.h"
#include "sample/record/recording.h"

#include <sys/mman.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    if (size < 8 || memcmp(bytes, "PERFILE2", 8) != 0)
        return -1;
    int fd = memfd_create("input", 0);
    if (!write_all(fd, bytes, size) || lseek(fd, 0, SEEK_SET) != 0)
        abort();
    struct recording recording = {0};
    recording_read_fd(&recording, fd);
    recording_free(&recording);
    close(fd);
    return 0;
}
