/* The counters of the step's training build. Each linked file has a copy of this. */
#define __TEMPER_LIBC_COUNT 1
#include "../wrap.h"

#include "counts.h"

#include <dlfcn.h>
#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

/* Counting then stops, since threads fight over the counters. */
enum { ENOUGH_CALLS = 50000000 };

enum owner { OWNER_NOT_ASKED, OWNER_LIBRARY, OWNER_OTHER };

static const char *const names[] = {
#define __TEMPER_ROW(name, how, gain) #name,
#include "../include/temper/rows.h"
#undef __TEMPER_ROW
};

static volatile char path[LIBC_COUNTS_PATH_ROOM] = LIBC_COUNTS_PLACEHOLDER;
static struct libc_tally *tallies;
static enum owner owners[__temper_rows];

__attribute__((constructor(101))) static void map_tallies(void)
{
    int saved = errno, file = open((const char *)path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    size_t size = __temper_rows * sizeof *tallies;
    if (file >= 0 && ftruncate(file, (off_t)size) == 0) {
        void *mapped = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
        tallies = mapped == MAP_FAILED ? NULL : mapped;
    }
    if (file >= 0)
        close(file);
    errno = saved;
}

static bool file_starts(const char *file, const char *prefix)
{
    const char *name = file;
    for (; *file; file++)
        name = *file == '/' ? file + 1 : name;
    for (; *prefix && *name == *prefix; name++)
        prefix++;
    return !*prefix;
}

/* It calls no string function, since the project's own may come back here. */
static enum owner owner_of(void *function)
{
    Dl_info place;
    const Elf64_Sym *symbol = NULL;
    if (!dladdr1(function, &place, (void **)&symbol, RTLD_DL_SYMENT))
        return OWNER_OTHER; /* A static program cannot tell its own functions from the library's. */
    /* A program that is not position-independent has a stub stand for the function. */
    if (symbol && symbol->st_shndx == SHN_UNDEF)
        return OWNER_LIBRARY;
    const char *file = place.dli_fname;
    return file_starts(file, "libc.so") || file_starts(file, "libm.so") ||
                   file_starts(file, "libstdc++.so")
               ? OWNER_LIBRARY
               : OWNER_OTHER;
}

int __temper_may(int row, void (*address)(void))
{
    if (!tallies || tallies[row].calls >= ENOUGH_CALLS)
        return false;
    if (owners[row] == OWNER_NOT_ASKED) {
        int saved = errno;
        owners[row] = OWNER_OTHER; /* while asking */
        owners[row] = owner_of(address ? (void *)address : dlsym(RTLD_DEFAULT, names[row]));
        tallies[row].foreign |= owners[row] == OWNER_OTHER;
        errno = saved;
    }
    tallies[row].calls++;
    return owners[row] == OWNER_LIBRARY;
}

void __temper_hit(int row)
{
    tallies[row].hits++;
}
