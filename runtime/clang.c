/* Writing one module's raw profile with system calls alone: clang's own writer takes the locks of
 * malloc and stdio, which the code that a signal interrupted may hold. */
#include "llvm.h"
#include "runtime.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* Defining this keeps clang's library from starting itself and writing at exit. */
__attribute__((weak)) int __llvm_profile_runtime;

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

/* Puts the folder in `sibling`, and returns where the name goes. */
static char *start_sibling(void)
{
    const char *slash = strrchr(path, '/');
    return mempcpy(sibling, path, slash ? (size_t)(slash + 1 - path) : 0);
}

void temper_output_announce(bool forked)
{
    if (mode != COLLECTED)
        return;
    int fd = temper_file_create(sibling, start_sibling(), forked ? FORKED_SUFFIX : ".profraw");
    announced = fd >= 0;
    if (announced)
        close(fd);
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
        return temper_file_open(sibling, O_WRONLY | O_APPEND);
    }
    if (mode == APPENDED)
        return temper_file_open(path, O_WRONLY | O_APPEND);
    if (mode == POOLED) {
        int fd = temper_file_open(path, O_RDWR);
        if (fd < 0 || absorb(fd))
            return fd;
        close(fd); /* Another program with the same signature got there first. */
    }
    return temper_file_create(sibling, start_sibling(), ".profraw");
}

static uint32_t write_pieces(struct llvm_writer *writer, struct llvm_piece *pieces, uint32_t count)
{
    for (const struct llvm_piece *piece = pieces; piece < pieces + count; piece++)
        if (!temper_write(*(int *)writer->context, piece->bytes, piece->item_size * piece->items))
            return 1;
    return 0;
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
        temper_file_remove(sibling);
        announced = false;
    }
    if (mode == NOWHERE || dumped || (recorded && !announced && !has_counts()))
        return false;
    int fd = open_output();
    struct llvm_writer writer = {write_pieces, &fd};
    bool written = fd >= 0 && lprofWriteData(&writer, lprofGetVPDataReader(), 0) == 0;
    if (!written)
        temper_complain(path);
    if (fd >= 0)
        close(fd);
    if (mode == COLLECTED && CurrentVNode && CurrentVNode >= EndVNode) {
        stpcpy(start_sibling(), VALUES_DROPPED);
        close(temper_file_open(sibling, O_WRONLY));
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
    stpcpy(temper_put_number(signature, lprofGetLoadModuleSignature()), "_");
    mode = NOWHERE;
    if (length == 0 || length + NAME_ROOM > sizeof path || strcmp(name, "/dev/null") == 0)
        return;
    memcpy(path, name, length + 1);
    temper_folder_choose(path, (size_t)(start_sibling() - sibling));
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

/* clang reserves one node for each value site, and a site can use VPMaxNumValsPerSite of them.
 * Twice that allows for the nodes that racing threads waste. Only those in use take memory. */
static void enlarge_value_pool(void)
{
    lprofSetupValueProfiler();
    size_t nodes = (size_t)(EndVNode - CurrentVNode) * VPMaxNumValsPerSite * 2;
    struct llvm_value_node *pool = temper_map_zeros(nodes * sizeof *pool);
    if (pool) {
        CurrentVNode = pool;
        EndVNode = pool + nodes;
    }
}

bool temper_output_open(void)
{
    if (__llvm_profile_begin_counters() == __llvm_profile_end_counters())
        return false;
    enlarge_value_pool();
    __llvm_profile_initialize_file();
    temper_output_follow();
    temper_output_announce(false);
    return mode != NOWHERE;
}
