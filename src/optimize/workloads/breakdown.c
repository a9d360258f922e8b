#include "optimize/workloads/breakdown.h"

#include "base/io/path.h"
#include "sample/infer/program.h"

#include <string.h>

enum { FEWEST_SAMPLES = 100 };
/* Smaller functions add up to little, and would make the lists long. */
static const double LEAST_SHARE = 0.0002;

struct spent *spent_find(const spent_list *list, const struct spent *like)
{
    for (size_t i = 0; i < list->count; i++)
        if (text_equal(list->at[i].name, like->name) && text_equal(list->at[i].file, like->file))
            return &list->at[i];
    return NULL;
}

static void add_spent(spent_list *list, struct spent spent)
{
    struct spent *known = spent_find(list, &spent);
    if (known)
        known->share += spent.share;
    else
        vec_push(list, spent);
}

static int largest_first(const void *left, const void *right)
{
    const struct spent *a = left, *b = right;
    return a->share != b->share ? (a->share < b->share ? 1 : -1) : strcmp(a->name, b->name);
}

static int by_text(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

static enum place place_of(const char *path, const struct strings *made)
{
    if (made->count && bsearch(&path, made->at, made->count, sizeof *made->at, by_text))
        return PLACE_PROJECT;
    return text_matches(path_name(path), LIST("*.so", "*.so.*", "\\[*")) ? PLACE_LIBRARY
                                                                         : PLACE_PROGRAM;
}

/* Compilers name the parts and copies of a function "f.cold" or "f.llvm.123". */
static const char *source_name(const char *symbol)
{
    return text_copy(symbol, 1 + strcspn(symbol + 1, ".@"));
}

static void add_functions(struct breakdown *breakdown, const struct module *module,
                          struct spent file, double sample_share)
{
    struct program program = {0};
    if (program_open(&program, module->path)) {
        for (size_t i = 0; i < module->hits.count; i++) {
            const struct tally_entry *hit = &module->hits.at[i];
            struct routine *routine =
                program_routine(&program, program_address(&program, hit->first));
            if (routine)
                routine->entries += hit->count;
        }
        for (size_t i = 0; i < program.routines.count; i++) {
            const struct routine *routine = &program.routines.at[i];
            double share = (double)routine->entries * sample_share;
            if (share >= LEAST_SHARE)
                add_spent(&breakdown->functions, (struct spent){source_name(routine->symbol),
                                                                file.name, file.place, share});
        }
    }
    program_close(&program);
}

struct breakdown breakdown_of(const struct recording *recording, const struct run_cost *cost,
                              const struct strings *made)
{
    struct breakdown breakdown = {.cpu_seconds = run_cpu_seconds(cost)};
    uint64_t samples = 0;
    for (size_t i = 0; i < recording->modules.count; i++)
        samples += recording->modules.at[i]->samples;
    if (samples < FEWEST_SAMPLES || cost->user_seconds <= 0)
        return (struct breakdown){0};
    double sample_share = cost->user_seconds / breakdown.cpu_seconds / (double)samples;
    for (size_t i = 0; i < recording->modules.count; i++) {
        const struct module *module = recording->modules.at[i];
        struct spent file = {text_format("%s", path_name(module->path)), "",
                             place_of(module->path, made), (double)module->samples * sample_share};
        if (file.share < LEAST_SHARE)
            continue;
        add_spent(&breakdown.files, file);
        if (file.place != PLACE_PROGRAM)
            add_functions(&breakdown, module, file, sample_share);
    }
    add_spent(&breakdown.files, (struct spent){"the kernel", "", PLACE_KERNEL,
                                               cost->system_seconds / breakdown.cpu_seconds});
    vec_sort(&breakdown.files, largest_first);
    vec_sort(&breakdown.functions, largest_first);
    return breakdown;
}

static void add_list(spent_list *total, const spent_list *part, double weight)
{
    for (size_t i = 0; i < part->count; i++) {
        struct spent spent = part->at[i];
        spent.share *= weight;
        add_spent(total, spent);
    }
    vec_sort(total, largest_first);
}

void breakdown_add(struct breakdown *total, const struct breakdown *part, double weight)
{
    total->cpu_seconds += part->cpu_seconds * weight;
    add_list(&total->files, &part->files, weight);
    add_list(&total->functions, &part->functions, weight);
}

double breakdown_share(const struct breakdown *breakdown, enum place place,
                       const char *const *patterns)
{
    double share = 0;
    for (size_t i = 0; i < breakdown->files.count; i++) {
        const struct spent *file = &breakdown->files.at[i];
        share += file->place == place && text_matches(file->name, patterns) ? file->share : 0;
    }
    return share;
}
