#include "repo/store.h"

#include "repo/generation.h"
#include "repo/layout.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LOCK_SECONDS = 5, WRITER_SECONDS = 120 };

struct store {
    const char *folder;
    generation_list generations;
    struct buffer packed, scratch;
    struct batch batch;
    bool saw_damage;
};

struct store *store_open(const char *folder)
{
    struct store *store = xcalloc(1, sizeof *store);
    store->folder = folder;
    store->generations = generations_find(folder);
    return store;
}

bool store_get(struct store *store, struct entry *entry)
{
    for (size_t i = 0; i < store->generations.count; i++) {
        enum store_status status =
            generation_get(&store->generations.at[i], entry->key, &store->packed);
        if (status == STORE_OK && entry_unpack(entry, &store->packed, &store->scratch)) {
            if (i > 0) {
                buffer_add(&store->batch.packed, store->packed.bytes, store->packed.size);
                batch_end_item(&store->batch, entry->key);
            }
            return true;
        }
        store->saw_damage |= status == STORE_OK || status == STORE_DAMAGED;
    }
    return false;
}

void store_put(struct store *store, const struct entry *entry)
{
    if (entry->size > ENTRY_MAX_BYTES)
        return;
    entry_pack(entry, &store->batch.packed);
    batch_end_item(&store->batch, entry->key);
}

/* Deletes the oldest generations until they take at most `limit`. */
static void trim(const char *folder, uint64_t limit)
{
    generation_list list = generations_find(folder);
    uint64_t total = 0;
    for (size_t i = 0; i < list.count; i++)
        if ((total += list.at[i].bytes) > limit)
            unlink(list.at[i].path);
    vec_free(&list);
}

/* Keeps the last items that surely fit in `room`, at worst with half of every page empty. The
 * batch cannot be freed afterwards. */
static void fit(struct batch *batch, uint64_t room)
{
    size_t kept = 0;
    for (size_t i = batch->items.count; i-- > 0;) {
        uint64_t need = 2 * batch->items.at[i].size + 64;
        if (need <= room) {
            room -= need;
            batch->items.at[batch->items.count - ++kept] = batch->items.at[i];
        }
    }
    batch->items.at += batch->items.count - kept;
    batch->items.count = kept;
}

/* Runs in the writer process. */
static enum store_status write_queue(struct store *store)
{
    if (!repo_create(store->folder) || repo_lock(store->folder, "lock", LOCK_SECONDS) < 0)
        return STORE_FAILED;
    uint64_t limit;
    repo_limit(store->folder, &limit);
    fit(&store->batch, limit / 2);
    generation_list list = generations_find(store->folder);
    bool append = list.count && list.at[0].bytes + store->batch.packed.size <= limit / 2;
    struct generation target = append ? list.at[0] : generation_next(store->folder, &list);
    if (!append)
        trim(store->folder, limit * 3 / 4);
    enum store_status status = generation_write(&target, &store->batch);
    if (status == STORE_DAMAGED) {
        unlink(target.path);
        generation_write(&target, &store->batch);
    }
    trim(store->folder, limit);
    return status;
}

/* Writing happens in a child, so that neither a damaged file nor a limit on file size can take
 * the compiler with it. */
static enum store_status write_in_child(struct store *store)
{
    pid_t child = fork();
    if (child == 0) {
        /* clang's handlers would delete the object, or report a crash of the compiler. */
        for (int number = 1; number < NSIG; number++)
            signal(number, number == SIGXFSZ ? SIG_IGN : SIG_DFL);
        prctl(PR_SET_DUMPABLE, 0);
        dup2(open("/dev/null", O_WRONLY), STDERR_FILENO);
        alarm(WRITER_SECONDS);
        _exit(write_queue(store));
    }
    int status = 0;
    while (child > 0 && waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    if (child > 0 && WIFEXITED(status))
        return WEXITSTATUS(status);
    if (child < 0 || (WTERMSIG(status) != SIGABRT && WTERMSIG(status) != SIGSEGV))
        return STORE_FAILED;
    trim(store->folder, 0);
    return STORE_DAMAGED;
}

void store_close(struct store *store, struct counters *counters)
{
    generations_free(&store->generations);
    enum store_status status = store->batch.items.count ? write_in_child(store) : STORE_OK;
    counters->of[REASON_DAMAGED] += store->saw_damage || status == STORE_DAMAGED;
    counters->of[REASON_UNWRITABLE] += status != STORE_OK && status != STORE_DAMAGED;
    batch_free(&store->batch);
    buffer_free(&store->packed);
    buffer_free(&store->scratch);
    free(store);
}
