/* Asks for huge pages for a large program's code, which must be linked at their alignment. The code
 * stays a mapping of its file, so processes share it and profilers can name it. A kernel or a file
 * system that cannot do this refuses, and nothing changes. */
#include "heap.h"

#include <errno.h>
#include <link.h>

#ifndef MADV_COLLAPSE
#define MADV_COLLAPSE 25 /* Linux 6.1 */
#endif

static int advise_program(struct dl_phdr_info *program, size_t size, void *unused)
{
    (void)size, (void)unused;
    for (size_t i = 0; i < program->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &program->dlpi_phdr[i];
        uintptr_t address = program->dlpi_addr + segment->p_vaddr;
        uintptr_t first = (address + HUGE_PAGE - 1) / HUGE_PAGE;
        uintptr_t end = (address + segment->p_filesz) / HUGE_PAGE;
        if (segment->p_type != PT_LOAD || !(segment->p_flags & PF_X) || first >= end)
            continue;
        void *start = (void *)(first * HUGE_PAGE); // NOLINT(*-no-int-to-ptr)
        if (madvise(start, (end - first) * HUGE_PAGE, MADV_HUGEPAGE) == 0)
            madvise(start, (end - first) * HUGE_PAGE, MADV_COLLAPSE);
    }
    return 1; /* The program comes first, and its libraries are left alone. */
}

__attribute__((constructor)) static void advise_text(void)
{
    int error = errno;
    dl_iterate_phdr(advise_program, NULL);
    errno = error;
}
