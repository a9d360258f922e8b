/* Programs often take a buffer of a few KiB, use it briefly and free it. The last such blocks that
 * glibc gave are noted, and one that comes back is kept for the next request of its size. Any other
 * pointer goes to glibc's free(), with all of its checks. This stops once there is a second thread,
 * whose frees a table without a lock could not check. */
#include "heap.h"

#include <sys/single_threaded.h>

enum {
    LARGEST = 64 * KIB,
    SET_BITS = 3,
    WAYS = 4,
};

struct recent_set {
    void *blocks[WAYS];
    uint32_t kept_sizes[WAYS]; /* 0 while the program has the block */
    uint32_t turn;
};

static struct recent_set sets[1 << SET_BITS];

static struct recent_set *set_for(size_t size)
{
    return &sets[(uint32_t)size * 0x9e3779b1U >> (32 - SET_BITS)];
}

static void vacate(struct recent_set *set, size_t way)
{
    if (set->kept_sizes[way])
        temper_large_discard(set->blocks[way]);
    set->blocks[way] = NULL;
    set->kept_sizes[way] = 0;
}

void *temper_recent_take(size_t wanted)
{
    if (!__libc_single_threaded || wanted > LARGEST)
        return NULL;
    size_t size = glibc_size_for(wanted);
    struct recent_set *set = set_for(size);
    for (size_t way = 0; way < WAYS; way++) {
        if (set->kept_sizes[way] == size) {
            set->kept_sizes[way] = 0;
            return set->blocks[way];
        }
    }
    return NULL;
}

/* The way that has this block, or WAYS. `set` may be NULL. */
static size_t find_in_use(const struct recent_set *set, const void *block)
{
    size_t way = set ? 0 : WAYS;
    while (way < WAYS && set->blocks[way] != block)
        way++;
    if (way < WAYS && set->kept_sizes[way])
        temper_corrupt("free(): double free detected\n");
    return way;
}

/* The set in which a block would be noted, or NULL. */
static struct recent_set *set_of(const void *block)
{
    size_t size = glibc_size(block);
    return __libc_single_threaded && size <= glibc_size_for(LARGEST) ? set_for(size) : NULL;
}

void temper_recent_note(void *block)
{
    struct recent_set *set = set_of(block);
    if (!set)
        return;
    size_t way = set->turn++ % WAYS;
    vacate(set, way);
    set->blocks[way] = block;
}

bool temper_recent_keep(void *block)
{
    struct recent_set *set = set_of(block);
    size_t way = find_in_use(set, block);
    if (way < WAYS)
        set->kept_sizes[way] = (uint32_t)glibc_size(block);
    return way < WAYS;
}

void temper_recent_forget(void *block)
{
    struct recent_set *set = set_of(block);
    size_t way = find_in_use(set, block);
    if (way < WAYS)
        set->blocks[way] = NULL;
}

void temper_recent_clear(void)
{
    for (size_t i = 0; __libc_single_threaded && i < sizeof sets / sizeof *sets; i++)
        for (size_t way = 0; way < WAYS; way++)
            vacate(&sets[i], way);
}
