#include "plugin/repo/session.h"

#include "base/io/path.h"
#include "base/memory.h"
#include "base/units.h"
#include "repo/layout.h"
#include "repo/store.h"

#include <link.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

struct session {
    const char *folder, *source;
    struct options options;
    struct key key;
    struct key file_stamps; /* of options.files, from before they were hashed */
    uint32_t origin;
    struct store *store;
    struct counters counters;
};

static void add_stamp(struct buffer *fields, const char *path)
{
    struct stat status = {0};
    stat(path, &status);
    int64_t stamp[] = {(int64_t)status.st_ino, status.st_size, status.st_ctim.tv_sec,
                       status.st_ctim.tv_nsec};
    key_add(fields, "stamp", stamp, sizeof stamp);
}

static bool add_build_id(struct buffer *fields, const char *notes, size_t size, size_t alignment)
{
    size_t pad = alignment == 8 ? 7 : 3;
    for (size_t at = 0; at + sizeof(ElfW(Nhdr)) <= size;) {
        const ElfW(Nhdr) *header = (const void *)(notes + at);
        size_t content = (at + sizeof *header + header->n_namesz + pad) & ~pad;
        if (header->n_type == NT_GNU_BUILD_ID && content + header->n_descsz <= size) {
            key_add(fields, "build", notes + content, header->n_descsz);
            return true;
        }
        at = (content + header->n_descsz + pad) & ~pad;
    }
    return false;
}

/* Everything in the process counts as the compiler: even libm folds constants. */
static int add_loaded_file(struct dl_phdr_info *file, size_t size, void *fields)
{
    (void)size;
    if (text_starts(file->dlpi_name, "linux-vdso"))
        return 0;
    for (size_t i = 0; i < file->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &file->dlpi_phdr[i];
        const char *notes = (const char *)(file->dlpi_addr + segment->p_vaddr);
        if (segment->p_type == PT_NOTE &&
            add_build_id(fields, notes, segment->p_memsz, segment->p_align))
            return 0;
    }
    add_stamp(fields, *file->dlpi_name ? file->dlpi_name : "/proc/self/exe");
    return 0;
}

static struct key finish_key(struct key parent, struct buffer *fields)
{
    struct key key = key_derive(parent, fields->bytes, fields->size);
    buffer_free(fields);
    return key;
}

bool session_wanted(void)
{
    const char *folder = getenv(REPO_VARIABLE);
    return folder && *folder;
}

void session_count_other_compiler(void)
{
    counters_add_declined(getenv(REPO_VARIABLE), REASON_COMPILER);
}

struct session *session_begin(const char *const *words, const char *source)
{
    const char *folder = getenv(REPO_VARIABLE);
    struct session *session = xcalloc(1, sizeof *session);
    session->folder = folder;
    session->source = path_absolute(source);
    session->origin = (uint32_t)key_derive((struct key){0}, source, strlen(source)).low;
    session->options = options_read(words);
    dl_iterate_phdr(add_loaded_file, &session->options.fields);
    session->key = finish_key((struct key){0}, &session->options.fields);
    session->store = store_open(folder);
    return session;
}

void session_end(struct session *session)
{
    session_count(session, COUNT_COMPILES);
    session_count(session, session->options.reason);
    store_close(session->store, &session->counters);
    counters_add(session->folder, &session->counters);
    free(session);
}

bool session_uses(const struct session *session, unsigned levels)
{
    return levels & ~session->options.barred;
}

void session_bar(struct session *session, unsigned levels, enum counter reason)
{
    options_bar(&session->options, levels, reason);
}

void session_count(struct session *session, enum counter counter)
{
    session->counters.of[counter]++;
}

struct key session_key(const struct session *session)
{
    return session->key;
}

static struct key stamp_files(const struct strings *files)
{
    struct buffer fields = {0};
    for (size_t i = 0; i < files->count; i++)
        add_stamp(&fields, files->at[i]);
    return finish_key((struct key){0}, &fields);
}

struct key session_module_key(struct session *session)
{
    const struct strings *files = &session->options.files;
    struct buffer *fields = &session->options.module_fields;
    session->file_stamps = stamp_files(files);
    for (size_t i = 0; i < files->count; i++)
        if (!key_add_file(fields, "file", files->at[i]))
            session_bar(session, LEVEL_MODULE, REASON_OTHER_FILES);
    return finish_key(session->key, fields);
}

/* Not the wall clock, which a busy machine would stretch. But this one takes a system call, so the
 * wall clock stands in for it over spans in which the process has hardly lost the processor. */
static double cpu_seconds(void)
{
    static const double short_span = 0.002;
    static double cpu_then, wall_then;
    double wall = clock_seconds();
    if (wall - wall_then > short_span) {
        struct timespec now;
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
        cpu_then = (double)now.tv_sec + (double)now.tv_nsec / 1e9;
        wall_then = wall;
    }
    return cpu_then + (wall - wall_then);
}

bool session_find(struct session *session, struct lookup *lookup, enum entry_kind kind,
                  struct key key)
{
    *lookup = (struct lookup){
        .entry = {.key = key, .kind = kind},
        .started = cpu_seconds(),
        .saved_before = session->counters.of[COUNT_MICROSECONDS_SAVED],
    };
    return store_get(session->store, &lookup->entry);
}

static uint64_t microseconds_since(double start)
{
    double seconds = cpu_seconds() - start;
    return seconds > 0 ? (uint64_t)(seconds * 1e6) : 0;
}

static const struct {
    enum counter hit, miss;
} outcomes[ENTRY_KINDS] = {
    [ENTRY_MODULE] = {COUNT_MODULE_HITS, COUNT_MODULE_MISSES},
    [ENTRY_OPTIMISED] = {COUNT_OPTIMISER_HITS, COUNT_OPTIMISER_MISSES},
    [ENTRY_CODE] = {COUNT_CODE_HITS, COUNT_CODE_MISSES},
};

void session_hit(struct session *session, const struct lookup *lookup)
{
    const struct entry *entry = &lookup->entry;
    uint64_t spent = microseconds_since(lookup->started);
    if (entry->microseconds > spent)
        session->counters.of[COUNT_MICROSECONDS_SAVED] += entry->microseconds - spent;
    session_count(session, outcomes[entry->kind].hit);
    if (entry->kind == ENTRY_CODE && entry->origin != session->origin)
        session_count(session, COUNT_DUPLICATES);
}

/* A profile that was replaced after it was hashed may not be the one that LLVM read. */
static bool files_changed(const struct session *session)
{
    return !key_equal(stamp_files(&session->options.files), session->file_stamps);
}

void session_miss(struct session *session, struct lookup *lookup, enum counter refusal,
                  const void *result, size_t size)
{
    struct entry *entry = &lookup->entry;
    if (!refusal && entry->kind == ENTRY_MODULE && files_changed(session))
        refusal = REASON_OTHER_FILES;
    session_count(session, outcomes[entry->kind].miss);
    session_count(session, refusal);
    if (refusal)
        return;

    /* A module is worth the time that its functions' hits saved, too. */
    uint64_t cost = microseconds_since(lookup->started) +
                    session->counters.of[COUNT_MICROSECONDS_SAVED] - lookup->saved_before;
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    entry->microseconds = cost < UINT32_MAX ? (uint32_t)cost : UINT32_MAX;
    entry->time = now.tv_sec * 1000000 + now.tv_nsec / 1000;
    entry->origin = session->origin;

    struct buffer content = {0};
    if (entry->kind == ENTRY_MODULE) {
        buffer_add(&content, session->source, strlen(session->source) + 1);
        buffer_add(&content, result, size);
        result = content.bytes;
        size = content.size;
    }
    entry->bytes = result;
    entry->size = size;
    store_put(session->store, entry);
    buffer_free(&content);
}
