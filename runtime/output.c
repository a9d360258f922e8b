/* Writing one module's raw profile with system calls alone: clang's own writer takes the locks of
 * malloc and stdio, which the code that a signal interrupted may hold. */
#include "llvm.h"
#include "runtime.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* The collector knows these names too: see src/collect/spool.h. */
#define COLLECTED_SUFFIX ".collect.profraw"
#define VALUES_DROPPED "values-dropped"

static enum {
    NOWHERE,
    COLLECTED, /* every profile is a new file in the collector's folder */
    POOLED,    /* %m: the file holds one profile, to which the counts are added */
    APPENDED,
} mode;

static char path[PATH_MAX];    /* from LLVM_PROFILE_FILE */
static char sibling[PATH_MAX]; /* another file in its folder */
/* `sibling` is an empty file that awaits the counts. If they never come, it tells of the loss. */
static bool announced;
static bool recorded; /* some profile lists this module's functions already */

enum { NAME_ROOM = 64 };

static char *put_number(char *text, uint64_t number)
{
    if (number >= 10)
        text = put_number(text, number / 10);
    *text++ = (char)('0' + number % 10);
    *text = '\0';
    return text;
}

/* Puts the folder in `sibling`, and returns where the name goes. */
static char *start_sibling(void)
{
    const char *slash = strrchr(path, '/');
    return mempcpy(sibling, path, slash ? (size_t)(slash + 1 - path) : 0);
}

static int open_file(char *name, int flags)
{
    flags |= O_CREAT | O_CLOEXEC;
    int fd = open(name, flags, 0666);
    if (fd < 0 && errno == ENOENT) {
        __llvm_profile_recursive_mkdir(name);
        fd = open(name, flags, 0666);
    }
    return fd;
}

static int create_sibling(void)
{
    for (uint64_t serial = 0;; serial++) {
        char *end = stpcpy(put_number(start_sibling(), (uint64_t)getpid()), "-");
        stpcpy(put_number(end, serial), ".profraw");
        int fd = open_file(sibling, O_WRONLY | O_EXCL);
        if (fd >= 0 || errno != EEXIST)
            return fd;
    }
}

static int locked(int fd)
{
    if (fd >= 0)
        fcntl(fd, F_SETLKW, &(struct flock){.l_type = F_WRLCK});
    return fd;
}

/* Adds the file's counts to the module's, and empties it. */
static bool absorb(int fd)
{
    struct stat status;
    if (fstat(fd, &status) != 0)
        return false;
    size_t size = (size_t)status.st_size;
    if (size == 0)
        return true;
    char *profile = mmap(NULL, size, PROT_READ, MAP_SHARED, fd, 0);
    if (profile == MAP_FAILED)
        return false;
    VPMergeHook = lprofMergeValueProfData;
    bool merged = __llvm_profile_check_compatibility(profile, size) == 0 &&
                  __llvm_profile_merge_from_buffer(profile, size) == 0;
    munmap(profile, size);
    return merged && ftruncate(fd, 0) == 0;
}

static int open_output(void)
{
    if (announced) {
        announced = false;
        return locked(open_file(sibling, O_WRONLY | O_APPEND));
    }
    if (mode == APPENDED)
        return locked(open_file(path, O_WRONLY | O_APPEND));
    if (mode == POOLED) {
        int fd = locked(open_file(path, O_RDWR));
        if (fd < 0 || absorb(fd))
            return fd;
        close(fd); /* Another program with the same signature got there first. */
    }
    return locked(create_sibling());
}

static bool write_bytes(int fd, const char *bytes, size_t size)
{
    static const char zeros[256];
    while (size) {
        ssize_t done = bytes ? write(fd, bytes, size)
                             : write(fd, zeros, size < sizeof zeros ? size : sizeof zeros);
        if (done < 0)
            return false;
        bytes = bytes ? bytes + done : NULL;
        size -= (size_t)done;
    }
    return true;
}

static uint32_t write_pieces(struct llvm_writer *writer, struct llvm_piece *pieces, uint32_t count)
{
    for (const struct llvm_piece *piece = pieces; piece < pieces + count; piece++)
        if (!write_bytes(*(int *)writer->context, piece->bytes, piece->item_size * piece->items))
            return 1;
    return 0;
}

static void complain(void)
{
    const char *cause = strerrordesc_np(errno);
    const char *words[] = {"temper: cannot write '", path, "': ", cause ? cause : "failed", "\n"};
    for (size_t i = 0; i < sizeof words / sizeof *words; i++)
        write_bytes(STDERR_FILENO, words[i], strlen(words[i]));
}

static bool has_counts(void)
{
    const char *first = __llvm_profile_begin_counters();
    size_t size = (size_t)(__llvm_profile_end_counters() - first);
    return first[0] || memcmp(first, first + 1, size - 1) != 0;
}

/* Returns whether it wrote the counts. */
static bool write_profile(void)
{
    bool dumped = lprofProfileDumped(); /* the program has written them itself */
    if (announced && (dumped || mode != COLLECTED)) {
        unlink(sibling);
        announced = false;
    }
    if (mode == NOWHERE || dumped || (recorded && !has_counts()))
        return false;
    int fd = open_output();
    struct llvm_writer writer = {write_pieces, &fd};
    bool written = fd >= 0 && lprofWriteData(&writer, lprofGetVPDataReader(), 0) == 0;
    if (!written)
        complain();
    if (fd >= 0)
        close(fd);
    if (mode == COLLECTED && CurrentVNode && CurrentVNode >= EndVNode) {
        stpcpy(start_sibling(), VALUES_DROPPED);
        close(open_file(sibling, O_WRONLY));
    }
    return written;
}

void temper_output_forget(void)
{
    if (mode != NOWHERE)
        __llvm_profile_reset_counters();
    announced = false;
    recorded = true;
}

void temper_output_save(void)
{
    if (write_profile())
        temper_output_forget();
}

void temper_output_close(void)
{
    write_profile();
}

static void choose_file(const char *name)
{
    size_t length = strlen(name), suffix = strlen(COLLECTED_SUFFIX);
    char signature[NAME_ROOM];
    stpcpy(put_number(signature, lprofGetLoadModuleSignature()), "_");
    mode = NOWHERE;
    if (length == 0 || length + NAME_ROOM > sizeof path || strcmp(name, "/dev/null") == 0)
        return;
    memcpy(path, name, length + 1);
    if (length > suffix && strcmp(name + length - suffix, COLLECTED_SUFFIX) == 0)
        mode = COLLECTED;
    else
        mode = strstr(name, signature) ? POOLED : APPENDED;
}

void temper_output_follow(void)
{
    if (__llvm_profile_begin_counters() == __llvm_profile_end_counters() ||
        __llvm_profile_is_continuous_mode_enabled())
        return;
    const char *name = __llvm_profile_get_filename();
    if (strcmp(name, path) != 0)
        choose_file(name);
    if (*name)
        free((char *)name);
}

static void announce(void)
{
    int fd = create_sibling();
    announced = fd >= 0;
    if (!announced)
        return;
    if (geteuid() == 0)
        fchmod(fd, 0666); /* A server may have become another user by the time it writes. */
    close(fd);
}

bool temper_output_open(void)
{
    if (__llvm_profile_begin_counters() == __llvm_profile_end_counters())
        return false;
    __llvm_profile_initialize_file();
    temper_output_follow();
    if (mode == COLLECTED)
        announce();
    return mode != NOWHERE;
}
