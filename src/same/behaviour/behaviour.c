#include "same/behaviour/behaviour.h"

#include "base/io/folder.h"
#include "base/units.h"
#include "same/behaviour/model.h"

#include <math.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { RUNS_TO_TRUST = 6, CANDIDATE_RUNS = 3 };

struct behaviour {
    const char *name;
    struct model model;
    struct watch watch;
    double started;
};

static bool starts_parallel_work(const char *command)
{
    for (const char *at = command; (at = strchr(at, '&')); at += strspn(at, "&"))
        if (at[1] != '&' && at[1] != '>' && at > command && !strchr("<>", at[-1]))
            return true;
    return text_matches(command, LIST("* -j*", "* --jobs*", "*xargs* -P*", "*parallel*", "ninja*",
                                      "*meson test*", "*mpirun*"));
}

static bool add_score(struct circumstances *known, const char *pattern)
{
    regex_t regex;
    if (regcomp(&regex, pattern, REG_EXTENDED) != 0)
        return fail("'%s' is not a regular expression", pattern);
    vec_push(&known->scores, regex);
    return true;
}

struct behaviour *behaviour_open(const struct behaviour_options *options)
{
    struct behaviour *behaviour = xcalloc(1, sizeof *behaviour);
    struct model *model = &behaviour->model;
    behaviour->name = options->name;
    behaviour->watch.ignored = options->store;
    watch_add_command(&behaviour->watch, options->command);
    model->root = options->root;
    model->store.folder = options->store;
    model->known.parallel = options->threads || starts_parallel_work(options->command);
    bool ok = folder_renew(options->store);
    for (size_t i = 0; ok && i < options->scores.count; i++)
        ok = add_score(&model->known, options->scores.at[i]);
    if (ok)
        return behaviour;
    behaviour_close(behaviour);
    return NULL;
}

static void forget(struct behaviour *behaviour, struct observation *run)
{
    for (size_t i = 0; i < run->products.count; i++)
        store_drop(&behaviour->model.store, run->products.at[i].content);
    vec_free(&run->products);
    arena_free(&run->arena);
    free(run);
}

void behaviour_close(struct behaviour *behaviour)
{
    if (!behaviour)
        return;
    struct model *model = &behaviour->model;
    for (size_t i = 0; i < model->count; i++)
        forget(behaviour, model->runs[i]);
    for (size_t i = 0; i < model->known.scores.count; i++)
        regfree(&model->known.scores.at[i]);
    rmdir(model->store.folder);
    vec_free(&model->known.scores);
    table_free(&model->store.uses);
    watch_free(&behaviour->watch);
    free(behaviour);
}

void behaviour_begin(struct behaviour *behaviour, const struct strings *files)
{
    watch_begin(&behaviour->watch, files);
    behaviour->started = clock_seconds();
}

static bool add_product(struct behaviour *behaviour, struct observation *run, const char *path,
                        struct written file)
{
    struct product product = {.file = file};
    if (!store_add(&behaviour->model.store, path ? path : "/dev/null", &product.content))
        return false;
    if (file.path)
        product.file.path = arena_copy(&run->arena, file.path, strlen(file.path));
    vec_push(&run->products, product);
    return true;
}

struct observation *behaviour_end(struct behaviour *behaviour, const struct strings *files,
                                  int status, const char *out, const char *err)
{
    struct observation *run = xcalloc(1, sizeof *run);
    run->status = status;
    run->seconds = clock_seconds() - behaviour->started;
    written_list written = watch_end(&behaviour->watch, files);
    bool ok = add_product(behaviour, run, out, (struct written){0}) &&
              add_product(behaviour, run, err, (struct written){0});
    for (size_t i = 0; ok && i < written.count; i++)
        ok = add_product(behaviour, run, written.at[i].path, written.at[i]);
    vec_free(&written);
    if (ok)
        return run;
    forget(behaviour, run);
    return NULL;
}

void behaviour_learn(struct behaviour *behaviour, struct observation *run)
{
    struct model *model = &behaviour->model;
    /* The first runs and the latest stay: slow changes, such as the date's, show between them. */
    if (model->count == COUNT(model->runs))
        forget(behaviour, model->runs[--model->count]);
    model->runs[model->count++] = run;
    /* A program may round up, and may add up the times of its threads. */
    double cores = model->known.parallel ? (double)sysconf(_SC_NPROCESSORS_ONLN) : 1;
    model->known.longest_seconds = fmax(model->known.longest_seconds, 2 * cores * run->seconds + 2);
}

struct trial {
    struct behaviour *behaviour;
    behaviour_runner *run;
    void *context;
    struct observation *runs[CANDIDATE_RUNS]; /* the candidate's */
    size_t count, differing;
    struct behaviour_verdict *verdict;
};

static bool add_run(struct trial *trial, bool baseline)
{
    struct observation *run = trial->run(trial->context, baseline);
    if (run && baseline)
        behaviour_learn(trial->behaviour, run);
    else if (run)
        trial->runs[trial->count++] = run;
    return run != NULL;
}

/* Judges all of the candidate's runs by what is known now. */
static bool tally(struct trial *trial)
{
    struct model *model = &trial->behaviour->model;
    struct behaviour_verdict agreed = {0}, differed = {0};
    model->known.now = time(NULL);
    trial->differing = 0;
    for (size_t i = 0; i < trial->count; i++) {
        struct behaviour_verdict verdict;
        if (!model_compare(model, trial->runs[i], &verdict))
            return false;
        trial->differing += verdict.difference != NULL;
        *(verdict.difference ? &differed : &agreed) = verdict;
    }
    *trial->verdict = trial->differing > 1 ? differed : agreed;
    return true;
}

static bool hold_trial(struct trial *trial)
{
    const struct model *model = &trial->behaviour->model;
    while (model->count < 2)
        if (!add_run(trial, true))
            return false;
    if (!trial->count && !add_run(trial, false))
        return false;
    while (tally(trial)) {
        if (trial->differing != 1 || trial->count == CANDIDATE_RUNS)
            return true;
        bool baseline_is_known = model->count + 1 >= RUNS_TO_TRUST;
        if (baseline_is_known && !add_run(trial, false))
            return false;
        if (!add_run(trial, true))
            return false;
    }
    return false;
}

bool behaviour_judge(struct behaviour *behaviour, struct observation *first, behaviour_runner *run,
                     void *context, struct behaviour_verdict *verdict)
{
    struct trial trial = {behaviour, run, context, {first}, first != NULL, 0, verdict};
    bool ok = hold_trial(&trial);
    if (ok && verdict->difference)
        verdict->difference = text_format("%s: %s", behaviour->name, verdict->difference);
    for (size_t i = 0; i < trial.count; i++)
        forget(behaviour, trial.runs[i]);
    return ok;
}
