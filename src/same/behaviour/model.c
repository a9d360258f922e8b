#include "same/behaviour/model.h"

#include "base/io/path.h"
#include "same/behaviour/output.h"

#include <string.h>

enum { SHORT_BYTES = 4096 };

/* One stream or file in each run, the candidate's last. */
typedef const struct product *product_set[MAX_RUNS];

struct judgement {
    const struct model *model;
    const struct observation *runs[MAX_RUNS]; /* the candidate's last */
    struct behaviour_verdict *verdict;
};

static const char *file_name(const struct model *model, const char *path)
{
    const char *inside = path_inside(path, model->root);
    char *name = text_format("the file '%s'", inside ? inside : path);
    for (char *at = name; *at; at++)
        *at = (uint8_t)*at < ' ' ? '?' : *at;
    return name;
}

/* Whether the file is a log: a later run of the baseline has added to what an earlier one left. */
static bool is_appended(const struct model *model, const product_set products)
{
    struct content earlier = products[0]->content, start;
    const struct product *later = products[model->count - 1];
    if (!earlier.size || later->file.size_before < earlier.size)
        return false;
    return content_of(store_path(&model->store, later->content), earlier.size, &start) &&
           start.hash == earlier.hash;
}

static bool is_repeat(const product_set products, size_t run)
{
    for (size_t earlier = 0; earlier < run; earlier++)
        if (products[earlier]->content.hash == products[run]->content.hash)
            return true;
    return false;
}

static bool all_equal(const product_set products, size_t count)
{
    for (size_t run = 1; run < count; run++)
        if (products[run]->content.hash != products[0]->content.hash)
            return false;
    return true;
}

/* `stream` is its name, or NULL for a file. */
static bool compare_products(struct judgement *judgement, const product_set products,
                             const char *stream)
{
    const struct model *model = judgement->model;
    /* A short stream is read even so, since it may hold nothing but a time. */
    bool is_short = stream && products[0]->content.size < SHORT_BYTES;
    if (!is_short && all_equal(products, model->count + 1)) {
        judgement->verdict->compared += products[0]->content.size > 0;
        return true;
    }
    bool appended = is_appended(model, products), ok = true;
    struct runs *runs = xcalloc(1, sizeof *runs);
    size_t opened = 0;
    for (size_t run = 0; ok && run <= model->count; run++) {
        if (run < model->count && is_repeat(products, run))
            continue;
        ok = reader_open(&runs->readers[opened], store_path(&model->store, products[run]->content),
                         appended ? products[run]->file.size_before : 0);
        opened += ok;
    }
    if (ok) {
        runs->baselines = opened - 1;
        runs->known = &model->known;
        const char *name = stream ? stream : file_name(model, products[model->count]->file.path);
        struct output_verdict verdict =
            is_binary(runs->readers) ? binary_compare(runs, name) : text_compare(runs, name);
        judgement->verdict->difference = verdict.difference;
        judgement->verdict->compared += verdict.compared;
    }
    for (size_t i = 0; i < opened; i++)
        reader_close(&runs->readers[i]);
    free(runs);
    return ok;
}

static int path_order(const void *path, const void *product)
{
    return strcmp(path, ((const struct product *)product)->file.path);
}

static const struct product *find_file(const struct observation *run, const char *path)
{
    return bsearch(path, run->products.at + STREAMS, run->products.count - STREAMS,
                   sizeof(struct product), path_order);
}

static bool is_written_by_every_baseline(const struct model *model, const char *path)
{
    for (size_t run = 0; run < model->count; run++)
        if (!find_file(model->runs[run], path))
            return false;
    return true;
}

static bool compare_steady_names(struct judgement *judgement)
{
    const struct model *model = judgement->model;
    const struct observation *first = model->runs[0];
    for (size_t i = STREAMS; i < first->products.count && !judgement->verdict->difference; i++) {
        const char *path = first->products.at[i].file.path;
        if (!is_written_by_every_baseline(model, path))
            continue;
        product_set products;
        for (size_t run = 0; run <= model->count; run++)
            products[run] = find_file(judgement->runs[run], path);
        if (!products[model->count])
            judgement->verdict->difference = text_format(
                "%s is not written, and the baseline writes it", file_name(model, path));
        else if (!compare_products(judgement, products, NULL))
            return false;
    }
    return true;
}

typedef VEC(const struct product *) product_list;

static int by_time(const void *a, const void *b)
{
    const struct written *x = &(*(const struct product *const *)a)->file;
    const struct written *y = &(*(const struct product *const *)b)->file;
    return x->changed != y->changed ? (x->changed > y->changed) - (x->changed < y->changed)
                                    : strverscmp(x->path, y->path);
}

static int by_hash(const void *a, const void *b)
{
    uint64_t x = (*(const struct product *const *)a)->content.hash;
    uint64_t y = (*(const struct product *const *)b)->content.hash;
    return (x > y) - (x < y);
}

/* Files with names such as "out.PID" are paired by their content if that is steady, and else by the
 * order in which they were written. Each run of the baseline must have equally many. */
static bool compare_varying_names(struct judgement *judgement, product_list *lists)
{
    const struct model *model = judgement->model;
    uint64_t sums[MAX_RUNS] = {0};
    bool steady_content = true;
    for (size_t run = 0; run < model->count; run++) {
        if (lists[run].count != lists[0].count)
            return true;
        for (size_t i = 0; i < lists[run].count; i++)
            sums[run] += lists[run].at[i]->content.hash;
        steady_content &= sums[run] == sums[0];
    }
    const product_list *candidate = &lists[model->count];
    if (candidate->count != lists[0].count) {
        judgement->verdict->difference =
            lists[0].count
                ? text_format(
                      "%zu files with varying names are written, and the baseline writes %zu",
                      candidate->count, lists[0].count)
                : text_format("%s is written, and the baseline does not write it",
                              file_name(model, candidate->at[0]->file.path));
        return true;
    }
    for (size_t i = 0; i < candidate->count; i++)
        sums[model->count] += candidate->at[i]->content.hash;
    bool equal = steady_content && sums[model->count] == sums[0];
    for (size_t run = 0; run <= model->count; run++)
        vec_sort(&lists[run], equal ? by_hash : by_time);
    for (size_t i = 0; i < candidate->count && !judgement->verdict->difference; i++) {
        product_set products;
        for (size_t run = 0; run <= model->count; run++)
            products[run] = lists[run].at[i];
        if (!compare_products(judgement, products, NULL))
            return false;
    }
    return true;
}

static bool compare_files(struct judgement *judgement)
{
    const struct model *model = judgement->model;
    if (!compare_steady_names(judgement))
        return false;
    if (judgement->verdict->difference)
        return true;
    product_list others[MAX_RUNS] = {0};
    for (size_t run = 0; run <= model->count; run++) {
        const struct observation *observation = judgement->runs[run];
        for (size_t i = STREAMS; i < observation->products.count; i++)
            if (!is_written_by_every_baseline(model, observation->products.at[i].file.path))
                vec_push(&others[run], &observation->products.at[i]);
    }
    bool ok = compare_varying_names(judgement, others);
    for (size_t run = 0; run <= model->count; run++)
        vec_free(&others[run]);
    return ok;
}

static const char *compare_status(const struct model *model, int status)
{
    for (size_t run = 0; run < model->count; run++)
        if (model->runs[run]->status == status)
            return NULL;
    return text_format("the exit status is %d, and the baseline's is %d", status,
                       model->runs[0]->status);
}

bool model_compare(const struct model *model, const struct observation *run,
                   struct behaviour_verdict *verdict)
{
    static const char *const streams[STREAMS] = {"standard output", "standard error"};
    struct judgement judgement = {model, .verdict = verdict};
    for (size_t i = 0; i <= model->count; i++)
        judgement.runs[i] = i < model->count ? model->runs[i] : run;
    *verdict = (struct behaviour_verdict){.difference = compare_status(model, run->status)};
    for (size_t stream = 0; stream < STREAMS && !verdict->difference; stream++) {
        product_set products;
        for (size_t i = 0; i <= model->count; i++)
            products[i] = &judgement.runs[i]->products.at[stream];
        if (!compare_products(&judgement, products, streams[stream]))
            return false;
    }
    return verdict->difference || compare_files(&judgement);
}
