/* Adding one module's counts to its .gcda files with system calls alone. gcc's own writer takes the
 * locks of malloc and stdio, and finds its files only by path. So the list of objects is taken from
 * libgcov, which then has nothing to write, and only turns each object's counters into words. */
#include "gcda.h"
#include "runtime.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* What is used of libgcov, which is the same from gcc 12 to 16. Both structures go on. */
#pragma GCC visibility push(hidden)
struct gcov_info {
    uint32_t version;
    struct gcov_info *next;
};

extern struct gcov_root {
    struct gcov_info *list;
} __gcov_root;

void __gcov_reset_int(void);
void __gcov_info_to_gcda(const struct gcov_info *object, void (*name)(const char *, void *),
                         void (*write)(const void *, unsigned, void *),
                         void *(*allocate)(unsigned, void *), void *context);
#pragma GCC visibility pop

struct scratch {
    char *bytes;
    size_t size, room;
};

static struct gcov_info *objects;
static struct scratch fresh, earlier, sum;
static bool starved; /* a scratch could not grow */

static char prefix[PATH_MAX]; /* GCOV_PREFIX */
static long stripped;         /* GCOV_PREFIX_STRIP */
static char path[PATH_MAX];   /* of the object in `fresh`; "" if it is too long */
static char running[PATH_MAX];
static size_t folder_length;
static bool announced; /* `running` exists */
static bool recorded;  /* the files list this module's functions already */

static bool resize(struct scratch *scratch, size_t size)
{
    if (size > scratch->room) {
        size_t room = 2 * size + (1 << 16);
        char *bytes = scratch->bytes ? mremap(scratch->bytes, scratch->room, room, MREMAP_MAYMOVE)
                                     : temper_map_zeros(room);
        if (!bytes || bytes == MAP_FAILED) {
            starved = true;
            return false;
        }
        *scratch = (struct scratch){bytes, 0, room};
    }
    scratch->size = size;
    return true;
}

static struct gcda words_of(const struct scratch *scratch)
{
    return (struct gcda){(const uint32_t *)scratch->bytes, scratch->size / 4};
}

static void take_name(const char *name, void *unused)
{
    (void)unused;
    for (long level = 0; level < stripped && *name && strchr(name + 1, '/'); level++)
        name = strchr(name + 1, '/');
    *path = '\0';
    if (strlen(prefix) + strlen(name) + NAME_ROOM < sizeof path)
        stpcpy(stpcpy(stpcpy(path, prefix), *prefix && *name != '/' ? "/" : ""), name);
}

/* libgcov leaves the summary out. Its two numbers are filled in later. */
static void take_bytes(const void *bytes, unsigned size, void *unused)
{
    static const uint32_t summary[GCDA_SUMMARY_WORDS] = {(uint32_t)GCDA_TAG_SUMMARY, 8};
    size_t before = fresh.size;
    if (!resize(&fresh, before + size))
        return;
    memcpy(fresh.bytes + before, bytes, size);
    if (fresh.size == sizeof(uint32_t[GCDA_HEADER_WORDS]))
        take_bytes(summary, sizeof summary, unused);
}

static void *allocate(unsigned size, void *unused)
{
    (void)unused;
    return temper_map_zeros(size);
}

/* Fills `path` and `fresh`. */
static bool read_counters(const struct gcov_info *object)
{
    fresh.size = 0;
    starved = false;
    __gcov_info_to_gcda(object, take_name, take_bytes, allocate, NULL);
    return !starved;
}

static uint64_t largest_count(void)
{
    uint64_t largest = 0;
    for (const struct gcov_info *object = objects; object; object = object->next) {
        uint64_t count = read_counters(object) ? temper_gcda_largest(words_of(&fresh)) : 0;
        largest = count > largest ? count : largest;
    }
    return largest;
}

/* As with libgcov, the counts of another compile are replaced. */
static bool add_to_file(int fd)
{
    struct stat status;
    if (fstat(fd, &status) != 0 || !resize(&earlier, (size_t)status.st_size))
        return false;
    if (pread(fd, earlier.bytes, earlier.size, 0) != status.st_size ||
        !resize(&sum, earlier.size + fresh.size + sizeof(uint32_t)))
        return false;
    uint32_t *words = (uint32_t *)sum.bytes;
    size_t count = temper_gcda_add(words, words_of(&earlier), words_of(&fresh), 1);
    if (!count)
        count = temper_gcda_add(words, (struct gcda){0}, words_of(&fresh), 1);
    size_t size = count * sizeof *words;
    return temper_write(fd, words, size) &&
           (size >= earlier.size || ftruncate(fd, (off_t)size) == 0);
}

static bool write_object(const struct gcov_info *object, uint64_t largest)
{
    if (!read_counters(object))
        return false;
    uint32_t *summary = (uint32_t *)fresh.bytes + GCDA_HEADER_WORDS;
    summary[2] = 1;
    summary[3] = largest < UINT32_MAX ? (uint32_t)largest : UINT32_MAX;
    int fd = temper_file_open(path, O_RDWR);
    if (fd < 0)
        return false;
    bool written = add_to_file(fd);
    close(fd);
    return written;
}

void temper_output_announce(bool forked)
{
    (void)forked;
    int fd = temper_file_create(running, running + folder_length, RUNNING_SUFFIX);
    announced = fd >= 0;
    if (announced)
        close(fd);
}

static void withdraw(void)
{
    int fd = temper_file_remove(running) ? -1 : temper_file_open(running, O_WRONLY);
    if (fd >= 0) {
        temper_write(fd, "", 1);
        close(fd);
    }
}

void temper_output_close(void)
{
    uint64_t largest = largest_count();
    bool whole = true;
    for (struct gcov_info *object = objects; object && (largest || !recorded);
         object = object->next) {
        if (write_object(object, largest))
            continue;
        if (whole)
            temper_complain(path);
        whole = false;
    }
    if (announced && whole)
        withdraw();
}

void temper_output_forget(void)
{
    __gcov_root.list = objects;
    __gcov_reset_int();
    __gcov_root.list = NULL;
    announced = false;
    recorded = true;
}

void temper_output_save(void)
{
    temper_output_close();
    temper_output_forget();
}

void temper_output_follow(void)
{
}

static void read_environment(void)
{
    const char *given = getenv("GCOV_PREFIX"), *levels = getenv("GCOV_PREFIX_STRIP");
    stripped = levels ? strtol(levels, NULL, 10) : 0;
    if (!given || !*given)
        given = stripped > 0 ? "." : "";
    size_t length = strnlen(given, sizeof prefix - 1);
    memcpy(prefix, given, length && given[length - 1] == '/' ? length - 1 : length);
}

/* Each object's constructor has run, since gcc gives them priority 100. */
bool temper_output_open(void)
{
    read_environment();
    if (!__gcov_root.list || !read_counters(__gcov_root.list) || !strchr(path, '/'))
        return false;
    objects = __gcov_root.list;
    __gcov_root.list = NULL;
    /* gcc puts an object's absolute path after the folder as it is, and flattens any other. */
    const char *absolute = strstr(path, "//");
    folder_length = (size_t)((absolute ? absolute : strrchr(path, '/')) + 1 - path);
    memcpy(running, path, folder_length);
    temper_folder_choose(path, folder_length);
    temper_output_announce(false);
    return true;
}
