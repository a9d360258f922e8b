/* Every process writes a raw file of its own, which is merged in memory as soon as it is closed,
 * and deleted once its batch is saved.
 *
 * Pools of files (%4m) would need no merger, but lose counts: a writer that is killed destroys its
 * pool, two programs of the same shape get the same pool, and call targets are addresses that mean
 * nothing to the next process. */
#include "collect/collect.h"

#include "base/io/folder.h"
#include "base/io/path.h"
#include "base/units.h"
#include "collect/spool.h"
#include "collect/throttle.h"
#include "collect/writers.h"
#include "profile/merge.h"
#include "profile/write.h"

#include <inttypes.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>
#include <xxhash.h>

enum { BATCH_MAX_FILES = 20000 };

/* Between looks at the folder: while the command is paused, after a find, and at most. */
static const double PAUSED_NAP = 0.002, BUSY_NAP = 0.01, IDLE_NAP = 0.1;
/* For a command that was told to end, and for a writer that is not the command's. */
static const double PATIENCE_SECONDS = 5;

struct collector {
    struct spool spool;
    struct merger *merger;
    struct throttle *throttle; /* NULL unless the command runs */
    struct collect_result *result;
    uint64_t cap;
    size_t found, busy; /* files, in the last round */
};

static void note_peak(struct collector *collector)
{
    uint64_t used = collector->spool.held_bytes + disk_used(collector->spool.raw);
    if (used > collector->result->peak_disk)
        collector->result->peak_disk = used;
}

static void tell_throttle(struct collector *collector)
{
    if (collector->throttle)
        collector->throttle->held_bytes = collector->spool.held_bytes;
}

static bool save_batch(struct collector *collector)
{
    struct spool *spool = &collector->spool;
    const struct profile *sum = merger_profile(collector->merger);
    const struct write_options options = {
        .version = INDEXED_NEWEST, .vtable_names = true, .durability = OUTPUT_SYNCED};
    spool->tally.raw_versions |= sum->raw_versions;
    if (!spool_restore(spool))
        return false;
    if (spool->tally.raw_bytes &&
        !profile_write(sum, spool_counts(spool, spool->tally.batch + 1), &options))
        return false;
    note_peak(collector); /* Disk use only falls here. */
    bool ok = spool_commit(spool);
    tell_throttle(collector);
    return ok;
}

static void count_damage(struct collector *collector, const char *cause)
{
    collector->spool.tally.damaged++;
    if (!collector->result->damage)
        collector->result->damage = text_copy(cause, strlen(cause));
}

static void merge_file(struct collector *collector, const struct raw_file *file)
{
    struct tally *tally = &collector->spool.tally;
    if (file->fd < 0) {
        count_damage(collector, strerror(file->error));
        return;
    }
    struct collect_result *result = collector->result;
    uint64_t lost_before = merger_totals(collector->merger).lost_bytes;
    struct merge_verdict verdict = merger_add_fd(collector->merger, file->fd, file->path, 1);
    if (verdict.outcome == MERGE_EMPTY) {
        tally->empty++;
        result->empty_forks += file->forked;
        return;
    }
    if (verdict.outcome != MERGE_ADDED && verdict.outcome != MERGE_PARTIAL) {
        count_damage(collector, verdict.cause);
        return;
    }
    tally->merged++;
    tally->raw_bytes += file->size;
    if (!verdict.note_count)
        return;
    result->partial++;
    result->partial_loss +=
        (double)(merger_totals(collector->merger).lost_bytes - lost_before) / (double)file->size;
    const struct merge_note *first = verdict.notes;
    if (!result->clash)
        result->clash = first->function ? text_format("'%s': %s", first->function, first->cause)
                                        : text_format("%s", first->cause);
}

static bool merge_round(struct collector *collector, enum readiness readiness)
{
    struct spool *spool = &collector->spool;
    collector->found = collector->busy = 0;
    if (!spool_restore(spool))
        return false;
    DIR *listing = opendir(spool->raw);
    if (!listing)
        return !path_exists(spool->raw) || fail("cannot read '%s': %m", spool->raw);
    bool ok = true;
    struct raw_file file;
    while (ok && spool_next(spool, listing, readiness, &file, &collector->busy)) {
        collector->found++;
        merge_file(collector, &file);
        ok = spool_hold(spool, &file);
        tell_throttle(collector);
        if (ok && spool->held_files >= BATCH_MAX_FILES)
            ok = save_batch(collector);
    }
    closedir(listing);
    return ok;
}

static bool recover(struct collector *collector)
{
    struct spool *spool = &collector->spool;
    const char *counts = spool_counts(spool, spool->tally.batch);
    if (spool->tally.batch && (spool->tally.raw_bytes || path_exists(counts))) {
        struct merge_verdict verdict = merger_add(collector->merger, counts, 1);
        if (verdict.outcome != MERGE_ADDED) {
            fail("cannot recover '%s': %s", counts,
                 verdict.cause ? verdict.cause : "it is damaged");
            return fail_hint("remove '%s' to start afresh", spool->folder);
        }
    }
    if (!merge_round(collector, READY_IF_WRITTEN) || (spool->held_files && !save_batch(collector)))
        return false;
    collector->result->recovered = spool->tally.merged;
    return true;
}

/* Saves a batch in time for the command not to be paused, or at once if it is. */
static bool make_room(struct collector *collector)
{
    bool paused = collector->throttle->paused;
    if (collector->spool.held_bytes > (paused ? 0 : collector->cap / 3) && !save_batch(collector))
        return false;
    if (paused)
        throttle_wake(collector->throttle, !collector->found);
    return true;
}

static void end_command(struct process *process)
{
    pid_t target = process->log ? -process->pid : process->pid;
    kill(target, SIGTERM);
    if (!process_wait(process, PATIENCE_SECONDS)) {
        kill(target, SIGKILL);
        process_wait(process, -1);
    }
}

static bool merge_until_exit(struct collector *collector, struct process *process)
{
    double nap = BUSY_NAP;
    while (!process_wait(process, collector->throttle->paused ? PAUSED_NAP : nap)) {
        if (!merge_round(collector, READY_IF_WRITTEN) || !make_room(collector)) {
            /* Stopped processes cannot act on a signal. */
            kill(collector->throttle->pid, SIGTERM);
            end_command(process);
            return false;
        }
        nap = collector->found ? BUSY_NAP : nap * 2 < IDLE_NAP ? nap * 2 : IDLE_NAP;
    }
    return true;
}

/* The folder as LLVM_PROFILE_FILE can name it: that has no way to escape a percent sign. */
static const char *plain_path(const char *folder, const char **scratch)
{
    if (!strchr(folder, '%'))
        return folder;
    if (!(*scratch = folder_make_temporary()))
        return NULL;
    const char *link = path_join(*scratch, "raw");
    if (symlink(folder, link) == 0)
        return link;
    fail("cannot write '%s': %m", link);
    return NULL;
}

static bool supervise(struct collector *collector, struct process *process, const char *folder)
{
    if (!(collector->throttle = throttle_start(collector->spool.raw, collector->cap)))
        return false;
    tell_throttle(collector);

    /* With %m, clang's runtime locks the file, and each shared library has a file of its own. */
    const char *const *given = process->env;
    struct strings env = {0};
    strings_extend(&env, given);
    strings_add(&env, text_format("LLVM_PROFILE_FILE=%s/%%p-%%m" COLLECTED_SUFFIX, folder));
    process->env = env.at;
    process->supervised = true;
    bool ok = process_start(process) && merge_until_exit(collector, process);
    process->env = given;

    collector->result->paused_seconds = throttle_end(collector->throttle);
    collector->throttle = NULL;
    return ok;
}

static bool run_command(struct collector *collector, struct process *process)
{
    const char *scratch = NULL, *folder = plain_path(collector->spool.raw, &scratch);
    bool ok = folder && supervise(collector, process, folder);
    return (!scratch || folder_remove(scratch)) && ok;
}

static bool merge_the_rest(struct collector *collector)
{
    double deadline = clock_seconds() + PATIENCE_SECONDS;
    do {
        if (!merge_round(collector, clock_seconds() < deadline ? READY_IF_CLOSED : READY_ALWAYS))
            return false;
    } while (collector->busy && usleep(10000) <= 0);
    note_peak(collector);
    collector->result->values_dropped =
        path_exists(path_join(collector->spool.raw, VALUES_DROPPED));
    return true;
}

static bool write_sum(struct collector *collector, const char *path, unsigned llvm)
{
    struct profile *sum = merger_profile(collector->merger);
    /* The version of recovered counts says nothing of the compiler. */
    sum->raw_versions |= (uint32_t)collector->spool.tally.raw_versions;
    sum->indexed_versions = 0;
    const char *doubt = NULL;
    const struct write_options format = {.version = llvm ? indexed_version_for_llvm(llvm)
                                                         : indexed_version_for_inputs(sum, &doubt),
                                         .vtable_names = true,
                                         .durability = OUTPUT_SYNCED};
    collector->result->doubt = doubt;
    return profile_write(sum, path, &format);
}

static bool write_output(struct collector *collector, const struct collect_options *options)
{
    /* On a full disk, programs leave empty files or none. */
    if (!merger_profile(collector->merger)->records.count)
        return output_check(options->output);
    collector->result->written = write_sum(collector, options->output, options->llvm);
    return collector->result->written;
}

static bool set_aside(struct collector *collector, const struct collect_options *options)
{
    const char *path = text_format("%s.unfinished", options->output);
    for (int number = 2; path_exists(path); number++)
        path = text_format("%s.unfinished-%d", options->output, number);
    if (merger_profile(collector->merger)->records.count) {
        if (!write_sum(collector, path, options->llvm))
            return false;
        note("this command did not finish last time, so it is counted afresh; what was gathered "
             "then is in '%s'",
             path);
    }
    merger_free(collector->merger);
    collector->merger = merger_new(&(struct merge_options){.threads = 1});
    *collector->result = (struct collect_result){0};
    return spool_restart(&collector->spool);
}

/* Recovers what an unfinished run left, without letting a repeated command count twice. */
static bool take_over(struct collector *collector, const struct process *process,
                      const struct collect_options *options)
{
    const char *command = shell_command(process->argv);
    const char *text = text_format("%s\n%s", path_absolute("."), command);
    uint64_t digest = XXH3_64bits(text, strlen(text));
    if (!recover(collector))
        return false;
    bool repeated = !options->resume && spool_has_command(&collector->spool, digest);
    if (repeated && !set_aside(collector, options))
        return false;
    return spool_add_command(&collector->spool, digest);
}

/* Raw files get at most half of the free space, since the command needs some too. */
static uint64_t choose_cap(const struct collect_options *options, int folder)
{
    uint64_t cap = options->max_disk ? options->max_disk : COLLECT_DEFAULT_MAX_DISK;
    struct statvfs disk;
    if (fstatvfs(folder, &disk) == 0 && disk.f_blocks && disk.f_bavail * disk.f_frsize / 2 < cap)
        return disk.f_bavail * disk.f_frsize / 2;
    return cap;
}

static bool collect(struct collector *collector, struct process *process,
                    const struct collect_options *options)
{
    if (!output_check(options->output) || !take_over(collector, process, options))
        return false;
    if (!run_command(collector, process) || !merge_the_rest(collector))
        return false;
    return write_output(collector, options);
}

bool collect_run(struct process *process, const struct collect_options *options,
                 struct collect_result *result)
{
    *result = (struct collect_result){0};
    struct stat status;
    if (!*options->output || text_equal(options->output, "-") || text_ends(options->output, "/") ||
        (stat(options->output, &status) == 0 && !S_ISREG(status.st_mode)))
        return fail("cannot collect into '%s': it is not a regular file", options->output);
    struct collector collector = {.result = result};
    if (!spool_open(&collector.spool, options->output, options->fresh))
        return false;
    collector.cap = choose_cap(options, collector.spool.lock);
    collector.merger = merger_new(&(struct merge_options){.threads = 1});

    bool ok = collect(&collector, process, options);
    merger_free(collector.merger);
    const struct tally *tally = &collector.spool.tally;
    result->merged = tally->merged;
    result->empty = tally->empty;
    result->damaged = tally->damaged;
    result->raw_bytes = tally->raw_bytes;
    if (ok)
        return spool_finish(&collector.spool);
    spool_close(&collector.spool);
    if (tally->merged)
        fail_hint("what was gathered is kept in '%s'; to recover it, run 'temper collect --output "
                  "%s -- true'",
                  collector.spool.folder, text_shell_word(options->output));
    return false;
}

double collect_lost_share(const struct collect_result *result)
{
    uint64_t lost = result->empty - result->empty_forks + result->damaged;
    uint64_t all = lost + result->merged;
    return all ? ((double)lost + result->partial_loss) / (double)all : 0;
}

void collect_warn(const struct collect_result *result)
{
    uint64_t all = result->merged + result->empty + result->damaged;
    if (result->empty)
        warn("lost %" PRIu64 " of %" PRIu64 " raw profiles: empty, as a program leaves its file "
             "when it crashes or is killed",
             result->empty, all);
    if (result->damaged)
        warn("lost %" PRIu64 " of %" PRIu64 " raw profiles: damaged%s%s", result->damaged, all,
             result->damage ? "; the first: " : " in an earlier run",
             result->damage ? result->damage : "");
    if (result->clash)
        warn("lost a part of %" PRIu64 " of %" PRIu64 " raw profiles: damaged; the first: %s",
             result->partial, all, result->clash);
    if (result->values_dropped)
        warn("a program ran out of value-profile counters, so some call targets are missing");
    if (result->doubt)
        warn("%s", result->doubt);
}
