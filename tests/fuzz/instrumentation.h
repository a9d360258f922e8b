/* The harness of the raw, indexed and text parsers. Whatever is accepted is merged with itself,
 * shown and written, and what is written must be accepted in turn. */
#pragma once

#include "base/text.h"
#include "profile/commands/order.h"
#include "profile/commands/overlap.h"
#include "profile/commands/show.h"
#include "profile/merge.h"
#include "profile/read.h"
#include "profile/write.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

static void require(bool ok)
{
    if (!ok)
        __builtin_trap();
}

/* The path of a file in memory that holds the bytes. */
static const char *store(const uint8_t *bytes, size_t size)
{
    static int fd;
    static const char *path;
    if (!path)
        path = text_format("/proc/self/fd/%d", fd = memfd_create("input", 0));
    require(ftruncate(fd, 0) == 0 && pwrite(fd, bytes, size, 0) == (ssize_t)size);
    return path;
}

static void write_and_read(const struct profile *profile, unsigned version)
{
    static int fd;
    static const char *path;
    if (!path)
        path = text_format("/proc/self/fd/%d", fd = memfd_create("output", 0));
    require(ftruncate(fd, 0) == 0 && lseek(fd, 0, SEEK_SET) == 0 && dup2(fd, STDOUT_FILENO) >= 0);
    if (!profile_write(profile, "-",
                       &(struct write_options){.version = version, .vtable_names = true}))
        return;
    struct profile again = {0};
    require(profile_read_verbatim(&again, path));
    require(again.records.count == profile->records.count &&
            profile_total(&again) == profile_total(profile));
    profile_free(&again);
}

static void query(const char *path, size_t choice)
{
    struct show_options options = {
        .all_functions = true,
        .counts = true,
        .values = {true, true, true},
        .top = 3,
        .hot_functions = true,
        .detailed_summary = true,
        .binary_ids = true,
        .traces = true,
        .json = choice == 0,
    };
    if (choice < 2)
        profile_show(path, "/dev/null", &options);
    else if (choice == 2)
        profile_overlap(
            &(struct overlap_options){.base = path, .test = path, .output = "/dev/null"});
    else
        profile_order(path, "/dev/null", 0);
}

static int fuzz_format(enum profile_format format, const uint8_t *bytes, size_t size)
{
    if (profile_format_of(&(struct input){.bytes = bytes, .size = size}) != format)
        return -1;
    const char *path = store(bytes, size);
    struct merger *merger = merger_new(&(struct merge_options){0});
    if (merger_add(merger, path, 1).outcome <= MERGE_PARTIAL) {
        require(merger_add(merger, path, 3).outcome <= MERGE_PARTIAL);
        const struct profile *sum = merger_profile(merger);
        size_t choice = profile_total(sum) % 64 + size / 8;
        write_and_read(sum, choice % 9 ? INDEXED_OLDEST_WRITTEN - 1 + choice % 9 : 0);
        require(
            profile_write_text(sum, "/dev/null", &(struct write_options){.sparse = choice % 2}));
        query(path, choice % 4);
    }
    merger_free(merger);
    return 0;
}
