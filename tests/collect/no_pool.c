/* Preloaded, refuses the large mapping in which the runtime would keep value profiles. */
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

void *mmap(void *start, size_t size, int access, int flags, int fd, off_t offset)
{
    if (flags & MAP_NORESERVE && size > 1 << 16)
        return MAP_FAILED;
    return (void *)syscall(SYS_mmap, start, size, access, flags, fd, offset);
}
