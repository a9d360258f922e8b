/* Each thread reads and checks whole files by itself. What depends on the order of the inputs, such
 * as which of two clashing records wins, is then done in the file's turn, so the result is that of
 * one thread.
 *
 * Most files need no turn. Once a binary's functions all have their records, its further runs only
 * add numbers, in any order: each thread sums those as flat vectors beside the binary's layout, and
 * hands the sums in at the end.
 */
#include "profile/merge.h"

#include "base/system/threads.h"
#include "profile/format/load.h"
#include "profile/format/raw.h"
#include "profile/traces.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>

enum {
    MOST_THREADS = 16, /* by default; more only wait for memory */
    /* What one thread may spend on layouts, beside the last that it used. */
    LAYOUT_BYTES = 4 << 20,
    LAYOUT_BYTES_PER_RECORD = 256,
};

struct worker {
    struct raw_reader raw;

    /* The file in hand. A raw file's records are not in `file` but in `raw`. */
    bool is_raw;
    struct profile file;
    uint64_t weight, size;
    uint64_t counters, lost_counters;
    struct merge_verdict verdict;
    VEC(struct merge_note) notes;
    struct arena texts;
};

struct merger {
    struct merge_options options;
    VEC(struct worker) workers;

    pthread_mutex_t lock; /* guards all below */
    pthread_cond_t turn_passed;
    struct profile sum;
    struct trace_sampler sampler;
    struct merge_totals totals;
};

static void hire(struct merger *merger, size_t workers)
{
    while (merger->workers.count < workers)
        vec_push(&merger->workers, (struct worker){.raw.correlator = merger->options.correlator});
}

struct merger *merger_new(const struct merge_options *options)
{
    struct merger *merger = xcalloc(1, sizeof *merger);
    merger->options = *options;
    merger->sampler.max_traces = options->limit_traces ? options->max_traces : 100;
    merger->sampler.max_length = options->limit_traces ? options->max_trace_length : 10000;
    twister_seed(&merger->sampler.twister, TWISTER_DEFAULT_SEED);
    pthread_mutex_init(&merger->lock, NULL);
    pthread_cond_init(&merger->turn_passed, NULL);
    hire(merger, 1);
    return merger;
}

void merger_free(struct merger *merger)
{
    for (size_t i = 0; i < merger->workers.count; i++) {
        struct worker *worker = &merger->workers.at[i];
        raw_reader_free(&worker->raw);
        profile_free(&worker->file);
        vec_free(&worker->notes);
        arena_free(&worker->texts);
    }
    vec_free(&merger->workers);
    profile_free(&merger->sum);
    pthread_mutex_destroy(&merger->lock);
    pthread_cond_destroy(&merger->turn_passed);
    free(merger);
}

static const char *keep_text(struct worker *worker, const char *text)
{
    return text ? arena_copy(&worker->texts, text, strlen(text)) : NULL;
}

static void reject(struct worker *worker, enum merge_outcome outcome, const char *cause)
{
    worker->verdict.outcome = outcome;
    worker->verdict.cause = keep_text(worker, cause);
}

static void parse(struct worker *worker, const struct input *input)
{
    enum profile_format format = profile_format_of(input);
    worker->size = input->size;
    worker->is_raw = format == FORMAT_RAW;
    if (format == FORMAT_EMPTY) {
        worker->verdict.outcome = MERGE_EMPTY;
        return;
    }
    bool ok = worker->is_raw ? raw_read(&worker->raw, input) : profile_load(&worker->file, input);
    ok = ok && (format != FORMAT_INDEXED || indexed_check_names(&worker->file));
    if (!input_intact(input) || !ok)
        reject(worker, MERGE_DAMAGED, failure_text());
    else if (worker->is_raw && !raw_describe(&worker->raw, &worker->file, false))
        reject(worker, MERGE_CONFLICT, failure_text());
}

/* Reads from `fd`, or from the path if that is negative. It touches nothing that is shared. */
static void load(struct worker *worker, int fd, const char *path, uint64_t weight)
{
    arena_free(&worker->texts);
    worker->notes.count = worker->size = worker->counters = worker->lost_counters = 0;
    worker->weight = weight;
    worker->verdict = (struct merge_verdict){.outcome = MERGE_ADDED, .path = path};
    struct input input;
    if (fd < 0 ? input_open(&input, path) : input_open_fd(&input, fd, path)) {
        parse(worker, &input);
        input_close(&input);
    } else {
        const char *colon = strrchr(failure_text(), ':');
        reject(worker, MERGE_UNREADABLE, colon ? colon + 2 : failure_text());
    }
}

static void add_note(struct worker *worker, const char *function, const char *cause, unsigned clash)
{
    vec_push(&worker->notes, (struct merge_note){keep_text(worker, function), cause, clash});
    worker->verdict.notes = worker->notes.at;
    worker->verdict.note_count = worker->notes.count;
    if (!clash)
        worker->verdict.outcome = MERGE_PARTIAL;
}

static const char *clash_text(unsigned clash)
{
    if (clash & CLASH_COUNTERS)
        return "function basic block count change detected (counter mismatch)";
    if (clash & CLASH_BITMAP)
        return "function bitmap size change detected (bitmap size mismatch)";
    if (clash & CLASH_SITES)
        return "function value site count change detected (counter mismatch)";
    return "counter overflow";
}

static unsigned add_record(struct merger *merger, struct worker *worker,
                           const struct record *record)
{
    unsigned clash = profile_add(&merger->sum, record, worker->weight);
    if (clash)
        add_note(worker, record->name, clash_text(clash), clash);
    if (clash & CLASH_COUNTERS) {
        merger->totals.dropped_functions++;
        worker->lost_counters += record->counter_count;
    }
    merger->totals.saturated_functions += (clash & CLASH_OVERFLOW) != 0;
    return clash;
}

static void drop_function(struct merger *merger, struct worker *worker,
                          const struct raw_layout *layout, const struct raw_function *function,
                          enum raw_damage damage)
{
    char unnamed[32];
    snprintf(unnamed, sizeof unnamed, "0x%016" PRIx64, function->name_hash);
    add_note(worker, function->name ? function->name : unnamed, raw_damage_text(damage), 0);
    merger->totals.dropped_functions++;
    /* A damaged record's own number of counters cannot be trusted. */
    worker->lost_counters += function->damage ? 1 + layout->counter_count / layout->functions.count
                                              : function->counter_count;
}

/* Whether the run can go into its layout's sums, with room to spare for the file's other runs. */
static bool can_accumulate(const struct worker *worker, const struct raw_run *run)
{
    return run->layout->settled && run->counts.bound <= RAW_COUNTER_MAX &&
           run->counts.bound <= (UINT64_MAX / 4) / worker->weight / worker->raw.run_count &&
           run->layout->sums.bound <= UINT64_MAX / 2;
}

static void add_run(struct merger *merger, struct worker *worker, const struct raw_run *run)
{
    struct raw_layout *layout = run->layout;
    bool accumulated = can_accumulate(worker, run), complete = true;
    if (accumulated)
        raw_accumulate(run, worker->weight);
    if (run->values_missing)
        add_note(worker, NULL, RAW_VALUES_MISSING, 0);
    if (!merger->sum.records.count) {
        vec_reserve(&merger->sum.records, layout->functions.count);
        table_reserve(&merger->sum.positions, layout->functions.count);
    }
    worker->counters += layout->counter_count;
    for (size_t i = 0; i < layout->functions.count; i++) {
        struct raw_function *function = &layout->functions.at[i];
        if (!accumulated && i + PREFETCH_AHEAD < layout->functions.count)
            profile_expect(&merger->sum, function[PREFETCH_AHEAD].name_hash,
                           function[PREFETCH_AHEAD].hash);
        enum raw_damage damage = raw_damage(run, function);
        if (damage) {
            drop_function(merger, worker, layout, function, damage);
            complete &= damage != RAW_HUGE_COUNTER;
        } else if (!accumulated || function->clashes) {
            struct record record = raw_record(layout, function, &run->counts);
            if (add_record(merger, worker, &record) & ~(unsigned)CLASH_OVERFLOW &&
                !function->clashes) {
                function->clashes = true;
                layout->clash_count++;
            }
        }
    }
    layout->settled |= complete;
}

static void add_records(struct merger *merger, struct worker *worker)
{
    struct profile *file = &worker->file;
    if (!merger->sum.records.count && worker->weight == 1 &&
        profile_adopt_records(&merger->sum, file))
        return;
    for (size_t i = 0; i < file->records.count; i++) {
        const struct record *record = &file->records.at[i];
        if (i + PREFETCH_AHEAD < file->records.count)
            profile_expect(&merger->sum, record[PREFETCH_AHEAD].name_hash,
                           record[PREFETCH_AHEAD].hash);
        worker->counters += record->counter_count;
        add_record(merger, worker, record);
    }
}

static bool has_functions(const struct worker *worker)
{
    for (size_t i = 0; worker->is_raw && i < worker->raw.run_count; i++)
        if (worker->raw.runs.at[i].layout->functions.count)
            return true;
    return worker->file.records.count;
}

/* A profile without functions agrees with any kind, and gives way to the first that has some. */
static bool add_flags(struct profile *sum, const struct worker *worker)
{
    uint64_t flags = worker->file.flags;
    if (flags_compatible(sum->flags, flags))
        sum->flags |= flags;
    else if (!sum->records.count && (has_functions(worker) || !sum->flags))
        sum->flags = flags | (sum->flags & PROFILE_TEMPORAL);
    else
        return !has_functions(worker);
    return true;
}

static void add_file(struct merger *merger, struct worker *worker)
{
    struct profile *sum = &merger->sum, *file = &worker->file;
    if (!add_flags(sum, worker)) {
        reject(worker, MERGE_CONFLICT, failure_text());
        return;
    }
    sum->raw_versions |= file->raw_versions;
    sum->indexed_versions |= file->indexed_versions;
    name_set_extend(&sum->binary_ids, &sum->arena, &file->binary_ids);
    name_set_extend(&sum->vtable_names, &sum->arena, &file->vtable_names);
    if (worker->is_raw && file->traces.count)
        file->traces.at[0].weight = worker->weight;
    traces_sample(&merger->sampler, sum, file);
    if (!worker->is_raw)
        add_records(merger, worker);
    for (size_t i = 0; worker->is_raw && i < worker->raw.run_count; i++)
        add_run(merger, worker, &worker->raw.runs.at[i]);
}

/* Adds the file in hand to its layouts' sums, if that is all that it needs. */
static bool add_out_of_turn(struct worker *worker)
{
    if (worker->verdict.outcome != MERGE_ADDED || !worker->is_raw || worker->file.traces.count)
        return false;
    for (size_t i = 0; i < worker->raw.run_count; i++) {
        const struct raw_run *run = &worker->raw.runs.at[i];
        if (!can_accumulate(worker, run) || run->layout->damaged_count ||
            run->layout->clash_count || run->values_missing)
            return false;
    }
    for (size_t i = 0; i < worker->raw.run_count; i++)
        raw_accumulate(&worker->raw.runs.at[i], worker->weight);
    return true;
}

static void hand_in_sums(struct merger *merger, struct raw_layout *layout)
{
    for (size_t i = 0; layout->sums.counters && i < layout->functions.count; i++) {
        const struct raw_function *function = &layout->functions.at[i];
        if (!function->damage && !function->clashes) {
            struct record record = raw_record(layout, function, &layout->sums);
            merger->totals.saturated_functions += profile_add(&merger->sum, &record, 1) != 0;
        }
    }
    merger->totals.saturated_functions += layout->saturated;
    layout->saturated = false;
    layout->sums = (struct raw_counts){0};
    arena_free(&layout->sums_arena);
}

static void forget_old_layouts(struct merger *merger, struct raw_reader *raw)
{
    size_t budget = LAYOUT_BYTES + LAYOUT_BYTES_PER_RECORD * merger->sum.records.count;
    size_t old = raw->layouts.count ? raw->layouts.count - 1 : 0;
    for (size_t spent = 0; old && (spent += raw_layout_memory(raw->layouts.at[old - 1])) <= budget;)
        old--;
    for (size_t i = 0; i < old; i++) {
        hand_in_sums(merger, raw->layouts.at[i]);
        raw_layout_free(raw->layouts.at[i]);
    }
    if (old)
        memmove(raw->layouts.at, raw->layouts.at + old,
                (raw->layouts.count -= old) * sizeof *raw->layouts.at);
}

static void count_file(struct merge_totals *totals, const struct worker *worker)
{
    enum merge_outcome outcome = worker->verdict.outcome;
    totals->files++;
    totals->bytes += worker->size;
    totals->empty_files += outcome == MERGE_EMPTY;
    totals->partial_files += outcome == MERGE_PARTIAL;
    totals->skipped_files += outcome > MERGE_PARTIAL;
    if (outcome > MERGE_PARTIAL || worker->lost_counters > worker->counters)
        totals->lost_bytes += worker->size;
    else if (worker->lost_counters)
        totals->lost_bytes += (uint64_t)((double)worker->size * (double)worker->lost_counters /
                                         (double)worker->counters);
}

/* In the file's turn, unless it is `added` already. */
static void finish_file(struct merger *merger, struct worker *worker, bool added)
{
    if (!added && worker->verdict.outcome == MERGE_ADDED)
        add_file(merger, worker);
    count_file(&merger->totals, worker);
    if (!added) /* Only then can there be a new layout. */
        forget_old_layouts(merger, &worker->raw);
    profile_free(&worker->file);
}

struct merge_verdict merger_add_fd(struct merger *merger, int fd, const char *path, uint64_t weight)
{
    struct worker *worker = &merger->workers.at[0];
    load(worker, fd, path, weight);
    finish_file(merger, worker, add_out_of_turn(worker));
    return worker->verdict;
}

struct merge_verdict merger_add(struct merger *merger, const char *path, uint64_t weight)
{
    return merger_add_fd(merger, -1, path, weight);
}

struct batch {
    struct merger *merger;
    const struct merge_input *inputs;
    void (*report)(void *context, const struct merge_verdict *verdict);
    void *context;
    bool *finished; /* for each input, and one more that never is */
    size_t turn;    /* the first input that is not finished */
};

static void add_item(void *context, size_t item, unsigned worker_number)
{
    struct batch *batch = context;
    struct merger *merger = batch->merger;
    struct worker *worker = &merger->workers.at[worker_number];
    load(worker, -1, batch->inputs[item].path, batch->inputs[item].weight);
    bool added = add_out_of_turn(worker);
    pthread_mutex_lock(&merger->lock);
    while (!added && batch->turn != item)
        pthread_cond_wait(&merger->turn_passed, &merger->lock);
    finish_file(merger, worker, added);
    if (!batch->report)
        merge_verdict_print(&worker->verdict);
    else if (worker->verdict.outcome != MERGE_ADDED || worker->verdict.note_count)
        batch->report(batch->context, &worker->verdict);
    batch->finished[item] = true;
    while (batch->finished[batch->turn])
        batch->turn++;
    pthread_mutex_unlock(&merger->lock);
    pthread_cond_broadcast(&merger->turn_passed);
}

void merger_add_all(struct merger *merger, const struct merge_input *inputs, size_t count,
                    void (*report)(void *context, const struct merge_verdict *verdict),
                    void *context)
{
    size_t threads = merger->options.threads;
    if (!threads)
        threads = processor_count() < MOST_THREADS ? processor_count() : MOST_THREADS;
    threads = threads < count ? threads : count;
    hire(merger, threads);
    struct batch batch = {merger, inputs, report, context, xcalloc(count + 1, sizeof(bool)), 0};
    parallel_for(count, (unsigned)threads, add_item, &batch);
    free(batch.finished);
}

struct profile *merger_profile(struct merger *merger)
{
    for (size_t i = 0; i < merger->workers.count; i++) {
        const struct raw_reader *raw = &merger->workers.at[i].raw;
        for (size_t j = 0; j < raw->layouts.count; j++)
            hand_in_sums(merger, raw->layouts.at[j]);
    }
    return &merger->sum;
}

struct merge_totals merger_totals(const struct merger *merger)
{
    return merger->totals;
}
