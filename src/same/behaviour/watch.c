#include "same/behaviour/watch.h"

#include "base/io/elf.h"
#include "base/io/path.h"

#include <fcntl.h>
#include <fts.h>
#include <time.h>
#include <unistd.h>

enum { MOST_IN_NAMED_FOLDER = 10000 };

struct status {
    uint64_t inode, size;
    int64_t changed;
};

void watch_add_command(struct watch *watch, const char *command)
{
    struct strings words = strings_split(command, " \t\n'\"<>|;&()=,");
    for (size_t i = 0; i < words.count; i++) {
        const char *path = words.at[i];
        /* Other programs write into folders such as /tmp. */
        bool shared = path_is_folder(path) && strings_split(path, "/").count < 2;
        if (path[0] == '/' && !shared &&
            !text_matches(path, LIST("/dev/*", "/proc/*", "/sys/*", "/var/tmp", "/var/tmp/")))
            strings_add(&watch->named, path);
    }
}

static int64_t nanoseconds(struct timespec time)
{
    return time.tv_sec * 1000000000 + time.tv_nsec;
}

typedef void visitor(struct watch *watch, const char *path, const struct stat *now, void *context);

static void walk_named(struct watch *watch, const char *path, visitor *visit, void *context)
{
    FTS *tree =
        fts_open((char *[]){(char *)path, NULL}, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, NULL);
    FTSENT *entry;
    for (size_t seen = 0; tree && seen < MOST_IN_NAMED_FOLDER && (entry = fts_read(tree)); seen++) {
        if (entry->fts_info == FTS_F)
            visit(watch, entry->fts_path, entry->fts_statp, context);
        else if (entry->fts_info == FTS_D && text_equal(entry->fts_path, watch->ignored))
            fts_set(tree, entry, FTS_SKIP);
    }
    if (tree)
        fts_close(tree);
}

static void walk_all(struct watch *watch, const struct strings *files, visitor *visit,
                     void *context)
{
    struct stat now;
    for (size_t i = 0; i < files->count; i++)
        if (lstat(files->at[i], &now) == 0 && S_ISREG(now.st_mode))
            visit(watch, files->at[i], &now, context);
    for (size_t i = 0; i < watch->named.count; i++)
        walk_named(watch, watch->named.at[i], visit, context);
}

/* Stores the file's status, and returns the one that it had. */
static struct status exchange_status(struct watch *watch, const char *path, const struct stat *now)
{
    size_t length = strlen(path);
    if (!map_get(&watch->before, path, length))
        map_put(&watch->before, arena_copy(&watch->arena, path, length), length)->pointer =
            arena_calloc(&watch->arena, 1, sizeof(struct status));
    struct status *stored = map_get(&watch->before, path, length)->pointer, old = *stored;
    *stored = (struct status){now->st_ino, (uint64_t)now->st_size, nanoseconds(now->st_ctim)};
    return old;
}

static void note_status(struct watch *watch, const char *path, const struct stat *now,
                        void *context)
{
    int64_t *newest = context, changed = nanoseconds(now->st_ctim);
    exchange_status(watch, path, now);
    *newest = changed > *newest ? changed : *newest;
}

void watch_begin(struct watch *watch, const struct strings *files)
{
    watch_free(watch);
    int64_t newest = 0;
    walk_all(watch, files, note_status, &newest);
    /* Files are stamped by a clock that ticks every few milliseconds. */
    struct timespec now, tick;
    clock_getres(CLOCK_REALTIME_COARSE, &tick);
    clock_gettime(CLOCK_REALTIME_COARSE, &now);
    if (nanoseconds(now) <= newest)
        nanosleep(&tick, NULL);
}

/* A workload such as "make check" builds programs, and does so with the candidate's recipe. */
static bool is_made_by_tools(const char *path)
{
    if (text_matches(path_name(path), LIST("*.gcda", "*.gcno", "*.profraw", "*.fdata", "gmon.out",
                                           "*.a", "*.gch", "*.pch", "*.o.d", "*.Po", "*.Plo",
                                           ".ninja_log", ".ninja_deps", "config.log")))
        return true;
    struct elf_file file = elf_file_open(path, O_RDONLY);
    struct cursor comment = section_bytes(file.elf, ".comment");
    bool compiled = comment.at && (memmem(comment.at, cursor_left(&comment), "GCC:", 4) ||
                                   memmem(comment.at, cursor_left(&comment), "clang", 5));
    elf_file_close(&file);
    return compiled;
}

static void note_change(struct watch *watch, const char *path, const struct stat *now,
                        void *context)
{
    struct status old = exchange_status(watch, path, now);
    bool same_file = old.inode == now->st_ino;
    uint64_t size = (uint64_t)now->st_size;
    if (same_file && old.size == size && old.changed == nanoseconds(now->st_ctim))
        return;
    if (access(path, R_OK) != 0 || is_made_by_tools(path))
        return;
    vec_push((written_list *)context,
             (struct written){arena_copy(&watch->arena, path, strlen(path)),
                              same_file && old.size < size ? old.size : 0,
                              nanoseconds(now->st_ctim)});
}

static int by_path(const void *a, const void *b)
{
    return strcmp(((const struct written *)a)->path, ((const struct written *)b)->path);
}

written_list watch_end(struct watch *watch, const struct strings *files)
{
    written_list written = {0};
    walk_all(watch, files, note_change, &written);
    vec_sort(&written, by_path);
    return written;
}

void watch_free(struct watch *watch)
{
    map_free(&watch->before);
    arena_free(&watch->arena);
    watch->before = (struct map){0};
}
