/* Chooses each file's group. The most frequent calls, which together make up 95% of all, are hot. A
 * file's group is the files that define what its functions reach over hot calls, as far as those
 * are small enough to inline. */
#include "base/io/path.h"
#include "plugin/plan/graph.h"
#include "recipe/steps/lipo/groups.h"

#include <string.h>

static const double hot_share = 0.95;

/* About what LLVM's inliner accepts at a hot call. */
enum { MAX_EXPORTED_SIZE = 600 };

static int by_falling_count(const void *left, const void *right)
{
    uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a < b) - (a > b);
}

static uint64_t find_hot_count(const struct graph *graph)
{
    VEC(uint64_t) counts = {0};
    double total = 0, sum = 0;
    for (size_t i = 0; i < graph->nodes.count; i++) {
        const struct node *node = graph->nodes.at[i];
        for (size_t k = 0; k < node->calls.count; k++) {
            vec_push(&counts, node->calls.at[k].count);
            total += node->calls.at[k].count;
        }
    }
    vec_sort(&counts, by_falling_count);
    uint64_t least = 1;
    for (size_t i = 0; i < counts.count && sum < hot_share * total; i++)
        sum += least = counts.at[i];
    vec_free(&counts);
    return least;
}

struct grouping {
    struct groups groups;
    const char *root;
    const char *file; /* whose group is being found */
    VEC(struct node *) reached;
};

/* NULL for a file that the groups cannot name. */
static struct group_file *entry_for(struct grouping *grouping, const char *file)
{
    const char *path = path_inside(file, grouping->root);
    return path && !strpbrk(path, "\r\n") ? groups_add(&grouping->groups, path) : NULL;
}

static void add_once(struct strings *list, const char *text)
{
    if (!strings_has(list, text))
        strings_add(list, text);
}

static void follow_hot_calls(struct grouping *grouping, const struct node *node)
{
    for (size_t i = 0; i < node->calls.count; i++) {
        struct node *callee = node->calls.at[i].callee;
        if (!callee || node->calls.at[i].count < grouping->groups.hot_count ||
            callee->visitor == grouping->file || !callee->can_export ||
            callee->size > MAX_EXPORTED_SIZE)
            continue;
        callee->visitor = grouping->file;
        struct group_file *importer = entry_for(grouping, grouping->file);
        struct group_file *exporter = importer ? entry_for(grouping, callee->file) : NULL;
        if (!exporter || exporter == importer)
            continue;
        add_once(&importer->imports, exporter->path);
        add_once(&exporter->exports, name_without_file(callee->name));
        vec_push(&grouping->reached, callee);
    }
}

static int by_file(const void *left, const void *right)
{
    const struct node *a = *(struct node *const *)left, *b = *(struct node *const *)right;
    int order = strcmp(a->file, b->file);
    return order ? order : strcmp(a->name, b->name);
}

bool choose_groups(const struct graph *graph, const char *root, const char *output)
{
    struct grouping grouping = {.groups.hot_count = find_hot_count(graph), .root = root};
    VEC(struct node *) nodes = {0};
    for (size_t i = 0; i < graph->nodes.count; i++)
        vec_push(&nodes, graph->nodes.at[i]);
    vec_sort(&nodes, by_file);
    for (size_t i = 0; i < nodes.count; i++) {
        grouping.file = nodes.at[i]->file;
        vec_push(&grouping.reached, nodes.at[i]);
        while (grouping.reached.count)
            follow_hot_calls(&grouping, grouping.reached.at[--grouping.reached.count]);
    }
    return groups_write(output, &grouping.groups);
}
