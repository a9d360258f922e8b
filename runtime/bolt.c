/* Writing one module's profile for BOLT. BOLT adds its counters and a writer to the linked file,
 * but calls that only from exit(), and ends the program if the profile's path leads nowhere. temper
 * unhooks that call and says where the writer is (see src/recipe/steps/bolt/takeover.c). */
#include "runtime.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* Not static, or the compiler would know that it is all zeros. */
__attribute__((section(BOLT_LINK_SECTION))) struct bolt_link temper_bolt_link;

/* BOLT 22's table of the targets of one indirect call. */
struct call_table {
    void *entries[3];
    volatile bool locked;
};

typedef void dump_function(int fd, const char *path, const void *image, uint64_t size);

static const void *image; /* the module's file, in which BOLT describes its counters */
static size_t image_size;
static char path[PATH_MAX];
static bool announced; /* `path` is an empty file that awaits the counts */

static void *linked(int64_t distance)
{
    return (void *)((uintptr_t)&temper_bolt_link + (uintptr_t)distance); // NOLINT(*-int-to-ptr)
}

/* BOLT would wait for ever for a lock that is held by the code that a signal interrupted, or by a
 * thread that a forked child does not have. */
static void unlock_call_tables(void)
{
    struct call_table *tables = *(struct call_table **)linked(temper_bolt_link.call_tables);
    for (size_t i = 0; i < temper_bolt_link.call_table_count; i++)
        if (tables[i].locked)
            tables[i].locked = false;
}

static int create_profile(void)
{
    return temper_file_create(path, stpcpy(stpcpy(path, temper_bolt_link.stem), "."), ".fdata");
}

void temper_output_announce(bool forked)
{
    (void)forked;
    int fd = create_profile();
    announced = fd >= 0;
    if (announced)
        close(fd);
}

void temper_output_close(void)
{
    int fd = announced ? temper_file_open(path, O_WRONLY) : create_profile();
    if (fd < 0) {
        temper_complain(path);
        return;
    }
    unlock_call_tables();
    ((dump_function *)linked(temper_bolt_link.dump))(fd, NULL, image, image_size);
    close(fd);
}

void temper_output_forget(void)
{
    unlock_call_tables();
    ((void (*)(void))linked(temper_bolt_link.clear))();
    announced = false;
}

void temper_output_save(void)
{
    temper_output_close();
    temper_output_forget();
}

void temper_output_follow(void)
{
}

static bool map_image(void)
{
    Dl_info info;
    struct link_map *module;
    if (!dladdr1(&temper_bolt_link, &info, (void **)&module, RTLD_DL_LINKMAP))
        return false;
    int fd = open(*module->l_name ? module->l_name : "/proc/self/exe", O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    image_size = (size_t)lseek(fd, 0, SEEK_END);
    image = mmap(NULL, image_size, PROT_READ, MAP_PRIVATE, fd, 0);
    close(fd);
    return image != MAP_FAILED;
}

bool temper_output_open(void)
{
    const char *stem = temper_bolt_link.stem;
    if (!temper_bolt_link.dump)
        return false;
    if (!map_image()) {
        temper_complain(stem);
        return false;
    }
    temper_folder_choose(stem, (size_t)(strrchr(stem, '/') + 1 - stem));
    temper_output_announce(false);
    return true;
}
