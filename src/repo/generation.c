#include "repo/generation.h"

#include "base/path.h"
#include "base/text.h"
#include "repo/entry.h"
#include "repo/layout.h"

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <lmdb.h>
#include <setjmp.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>

/* The guard. Its handlers are in place while any generation is in use, and pass a fault outside
 * LMDB on to the handlers that were there before: inside clang, those write the crash report. */

static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE};
static struct sigaction earlier[COUNT(faults)];
static bool handlers_set;
static sigjmp_buf *volatile recovery;

static void restore_handlers(void)
{
    for (size_t i = 0; handlers_set && i < COUNT(faults); i++)
        sigaction(faults[i], &earlier[i], NULL);
    handlers_set = false;
}

static void on_fault(int number)
{
    if (recovery)
        siglongjmp(*recovery, 1);
    restore_handlers();
    raise(number);
}

static void on_assertion(MDB_env *env, const char *message)
{
    (void)env, (void)message;
    siglongjmp(*recovery, 1);
}

static void set_handlers(void)
{
    struct sigaction action = {.sa_handler = on_fault, .sa_flags = SA_NODEFER | SA_ONSTACK};
    for (size_t i = 0; !handlers_set && i < COUNT(faults); i++)
        sigaction(faults[i], &action, &earlier[i]);
    handlers_set = true;
}

/* Runs `work`, which returns one of LMDB's codes. */
static enum store_status guarded(struct generation *generation,
                                 int (*work)(struct generation *, void *), void *context)
{
    sigjmp_buf here;
    sigjmp_buf *outer = recovery;
    set_handlers();
    int code = MDB_CORRUPTED;
    if (sigsetjmp(here, 0) == 0) {
        recovery = &here;
        code = work(generation, context);
    } else {
        /* LMDB's state is unknown, so it is not even closed. */
        generation->env = NULL;
        generation->broken = true;
        code = MDB_CORRUPTED;
    }
    recovery = outer;
    if (code == MDB_SUCCESS)
        return STORE_OK;
    if (code == MDB_NOTFOUND || code == ENOENT)
        return STORE_ABSENT;
    fail("cannot use '%s': %s", generation->path, mdb_strerror(code));
    return code < 0 || code == EINVAL ? STORE_DAMAGED : STORE_FAILED;
}

static int compare_newest_first(const void *left, const void *right)
{
    const struct generation *a = left, *b = right;
    return (a->number < b->number) - (a->number > b->number);
}

static struct generation generation_numbered(const char *folder, uint64_t number)
{
    const char *path = repo_path(folder, text_format("%" PRIu64 ".mdb", number));
    return (struct generation){.number = number, .path = path};
}

static void measure(struct generation *generation)
{
    struct stat status;
    generation->bytes = stat(generation->path, &status) == 0 ? (uint64_t)status.st_size : 0;
}

generation_list generations_find(const char *folder)
{
    generation_list list = {0};
    DIR *listing = opendir(repo_path(folder, ""));
    for (struct dirent *file; listing && (file = readdir(listing));) {
        char *rest;
        uint64_t number = strtoull(file->d_name, &rest, 10);
        if (*file->d_name < '1' || *file->d_name > '9' || !text_equal(rest, ".mdb"))
            continue;
        vec_push(&list, generation_numbered(folder, number));
        measure(&list.at[list.count - 1]);
    }
    if (listing)
        closedir(listing);
    vec_sort(&list, compare_newest_first);
    return list;
}

struct generation generation_next(const char *folder, const generation_list *existing)
{
    return generation_numbered(folder, existing->count ? existing->at[0].number + 1 : 1);
}

static void close_env(struct generation *generation)
{
    mdb_env_close(generation->env);
    generation->env = NULL;
}

void generations_free(generation_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        close_env(&list->at[i]);
    vec_free(list);
    restore_handlers();
}

static bool address_space_has(size_t size)
{
    void *space = mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return space != MAP_FAILED && munmap(space, size) == 0;
}

/* `room` is how much the file may grow. */
static int open_env(struct generation *generation, unsigned flags, size_t room)
{
    int code = mdb_env_create(&generation->env);
    if (code)
        return code;
    measure(generation);
    mdb_env_set_assert(generation->env, on_assertion);
    mdb_env_set_mapsize(generation->env, generation->bytes + room);
    code = mdb_env_open(generation->env, generation->path,
                        flags | MDB_NOSUBDIR | MDB_NOLOCK | MDB_NORDAHEAD, 0666);
    if (code)
        close_env(generation);
    /* LMDB maps as much as the file claims to hold, which may be nonsense. */
    return code == ENOMEM && address_space_has(generation->bytes + room) ? MDB_CORRUPTED : code;
}

static int begin(MDB_env *env, unsigned flags, MDB_txn **txn, MDB_dbi *table)
{
    int code = mdb_txn_begin(env, NULL, flags, txn);
    if (!code && (code = mdb_dbi_open(*txn, NULL, 0, table)))
        mdb_txn_abort(*txn);
    return code;
}

static int begin_reading(struct generation *generation, MDB_txn **txn, MDB_dbi *table)
{
    int code = generation->env ? begin(generation->env, MDB_RDONLY, txn, table) : MDB_MAP_RESIZED;
    if (code != MDB_MAP_RESIZED)
        return code;
    close_env(generation);
    code = open_env(generation, MDB_RDONLY, 16 << 20);
    generation->broken = code != 0;
    if (code)
        return generation->bytes ? code : ENOENT;
    return begin(generation->env, MDB_RDONLY, txn, table);
}

static int copy_value(const MDB_val *value, struct buffer *packed)
{
    if (value->mv_size > ENTRY_MAX_BYTES + 4096)
        return MDB_CORRUPTED;
    /* A wrong size faults here, before memory is allocated for it. */
    if (value->mv_size)
        (void)((const volatile char *)value->mv_data)[value->mv_size - 1];
    packed->size = 0;
    buffer_add(packed, value->mv_data, value->mv_size);
    return MDB_SUCCESS;
}

struct lookup {
    struct key key;
    struct buffer *packed;
};

static int get(struct generation *generation, void *context)
{
    struct lookup *lookup = context;
    MDB_txn *txn;
    MDB_dbi table;
    int code = begin_reading(generation, &txn, &table);
    if (code)
        return code;
    MDB_val key = {sizeof lookup->key, &lookup->key}, value;
    if (!(code = mdb_get(txn, table, &key, &value)))
        code = copy_value(&value, lookup->packed);
    mdb_txn_abort(txn);
    return code;
}

enum store_status generation_get(struct generation *generation, struct key key,
                                 struct buffer *packed)
{
    if (generation->broken)
        return STORE_ABSENT;
    return guarded(generation, get, &(struct lookup){key, packed});
}

struct scan {
    void (*visit)(void *context, struct key key, const struct buffer *packed);
    void *context;
    struct buffer packed;
};

static int scan_table(MDB_cursor *cursor, struct scan *scan)
{
    MDB_val key, value;
    struct key last = {0};
    int code;
    while (!(code = mdb_cursor_get(cursor, &key, &value, MDB_NEXT))) {
        /* Keys that do not rise mean crossed pages, which could be walked for ever. */
        if (key.mv_size != sizeof last || memcmp(key.mv_data, &last, sizeof last) <= 0)
            return MDB_CORRUPTED;
        memcpy(&last, key.mv_data, sizeof last);
        if ((code = copy_value(&value, &scan->packed)))
            return code;
        scan->visit(scan->context, last, &scan->packed);
    }
    return code == MDB_NOTFOUND ? MDB_SUCCESS : code;
}

static int scan_all(struct generation *generation, void *scan)
{
    MDB_txn *txn;
    MDB_dbi table;
    MDB_cursor *cursor;
    int code = begin_reading(generation, &txn, &table);
    if (code)
        return code;
    if (!(code = mdb_cursor_open(txn, table, &cursor))) {
        code = scan_table(cursor, scan);
        mdb_cursor_close(cursor);
    }
    mdb_txn_abort(txn);
    return code;
}

enum store_status generation_scan(struct generation *generation,
                                  void (*visit)(void *context, struct key key,
                                                const struct buffer *packed),
                                  void *context)
{
    struct scan scan = {.visit = visit, .context = context};
    enum store_status status = guarded(generation, scan_all, &scan);
    buffer_free(&scan.packed);
    return status;
}

void batch_end_item(struct batch *batch, struct key key)
{
    const struct batch_item *last =
        batch->items.count ? &batch->items.at[batch->items.count - 1] : NULL;
    size_t start = last ? last->start + last->size : 0;
    vec_push(&batch->items, (struct batch_item){key, start, batch->packed.size - start});
}

void batch_free(struct batch *batch)
{
    buffer_free(&batch->packed);
    vec_free(&batch->items);
}

static int put_all(MDB_env *env, const struct batch *batch)
{
    MDB_txn *txn;
    MDB_dbi table;
    int code = begin(env, 0, &txn, &table);
    if (code)
        return code;
    for (size_t i = 0; !code && i < batch->items.count; i++) {
        struct batch_item item = batch->items.at[i];
        MDB_val key = {sizeof item.key, &item.key};
        MDB_val value = {item.size, batch->packed.bytes + item.start};
        code = mdb_put(txn, table, &key, &value, 0);
    }
    if (!code)
        return mdb_txn_commit(txn);
    mdb_txn_abort(txn);
    return code;
}

static int write_batch(struct generation *generation, void *context)
{
    const struct batch *batch = context;
    /* An item may copy a page at each level of the tree. This is address space, not disk. */
    size_t room = batch->packed.size + batch->items.count * (32 << 10) + (16 << 20);
    close_env(generation);
    /* Unsynced: what a power cut tears is found by the checksums, like any other damage. */
    int code = open_env(generation, MDB_NOSYNC, room);
    if (!code)
        code = put_all(generation->env, batch);
    close_env(generation);
    measure(generation);
    return code;
}

enum store_status generation_write(struct generation *generation, const struct batch *batch)
{
    return guarded(generation, write_batch, (void *)batch);
}
