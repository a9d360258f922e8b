/* Chooses the call sites to profile apart. Each candidate is a site with a tree of functions to
 * clone, and is worth the doubt in that tree that the site accounts for. The best for their size
 * are taken. The budget is generous, because most clones fold back after training. */
#include "plugin/plan/graph.h"

#include <string.h>

enum { MAX_DEPTH = 3, MAX_TREE = 8 };
enum { LEAST_BUDGET = 30000, BUDGET_PERCENT = 25 };

/* Of the program's work. */
static const double least_worth = 0.0003;

struct tree {
    struct plan_context shape;
    double doubt, work;
    unsigned size;
};

struct candidate {
    const struct call *call;
    const struct tree *tree;
    double worth;
    size_t serial;
};

static double share_of_calls(const struct node *caller, const struct node *callee)
{
    double count = 0;
    for (size_t i = 0; i < caller->calls.count; i++)
        if (caller->calls.at[i].callee == callee && !caller->calls.at[i].indirect)
            count += caller->calls.at[i].count;
    return count / callee->calls_in;
}

/* Adds `node`, of whose runs the root accounts for `share`, and the callees that repay their size.
 * Returns the doubt that this adds. */
static double grow(struct tree *tree, struct node *node, unsigned parent, double share,
                   unsigned depth, double least_per_size)
{
    unsigned position = tree->shape.clones.count;
    double before = tree->doubt;
    node->visitor = tree;
    vec_push(&tree->shape.clones, (struct plan_clone){.function = plan_key(node->name),
                                                      .parent = parent,
                                                      .size = node->size,
                                                      .watched = node->arguments});
    tree->doubt += share * node->doubt;
    tree->work += share * node->work;
    tree->size += node->size;
    for (size_t i = 0; i < node->calls.count && depth < MAX_DEPTH; i++) {
        struct node *callee = node->calls.at[i].callee;
        if (!callee || node->calls.at[i].indirect || !callee->can_copy || callee->visitor == tree ||
            tree->shape.clones.count == MAX_TREE)
            continue;
        struct tree old = *tree;
        double gain = grow(tree, callee, position, share * share_of_calls(node, callee), depth + 1,
                           least_per_size);
        if (gain < least_per_size * (tree->size - old.size) || gain < tree->doubt / 20) {
            old.shape.clones.at = tree->shape.clones.at;
            old.shape.clones.capacity = tree->shape.clones.capacity;
            *tree = old;
        }
    }
    return tree->doubt - before;
}

/* Where a call does much work, the number of calls says little about each site's part in it. */
static double share_of_site(const struct call *call, const struct tree *tree)
{
    double by_count = (double)call->count / call->callee->calls_in;
    double even = 1.0 / call->callee->callers.count;
    return tree->work / call->callee->calls_in > 1000 && even > by_count ? even : by_count;
}

static bool has_divisor(const struct node *node)
{
    for (size_t i = 0; i < node->arguments.count; i++)
        if (node->arguments.at[i].value == INT32_MAX)
            return true;
    return false;
}

static int by_worth_for_size(const void *left, const void *right)
{
    const struct candidate *a = left, *b = right;
    double x = a->worth / a->tree->size, y = b->worth / b->tree->size;
    return x != y ? (x < y) - (x > y) : (a->serial > b->serial) - (a->serial < b->serial);
}

/* Statics of one name in files of one name cannot be told apart in a plan. */
static bool has_twins(const struct plan_context *shape)
{
    for (size_t i = 0; i < shape->clones.count; i++)
        for (size_t k = 0; k < i; k++)
            if (text_equal(shape->clones.at[i].function, shape->clones.at[k].function))
                return true;
    return false;
}

typedef VEC(struct candidate) candidate_list;

static void add_candidates(candidate_list *candidates, const struct graph *graph, struct node *root)
{
    if (!root->can_copy || root->callers.count < (has_divisor(root) ? 1 : 2))
        return;
    struct tree *tree = forever_alloc(sizeof *tree);
    grow(tree, root, 0, 1, 0, graph->work / graph->size / 20);
    for (size_t i = 0; i < root->callers.count && !has_twins(&tree->shape); i++) {
        const struct call *call = root->callers.at[i];
        double worth = tree->doubt * share_of_site(call, tree);
        if (worth >= least_worth * graph->work)
            vec_push(candidates, (struct candidate){call, tree, worth, candidates->count});
    }
}

bool choose_callsites(const struct graph *graph, const char *output)
{
    candidate_list candidates = {0};
    for (size_t i = 0; i < graph->nodes.count; i++)
        add_candidates(&candidates, graph, graph->nodes.at[i]);
    vec_sort(&candidates, by_worth_for_size);

    struct callsite_plan plan = {.program_size = graph->size};
    uint64_t budget = graph->size * BUDGET_PERCENT / 100, clones = 0;
    if (budget < LEAST_BUDGET)
        budget = LEAST_BUDGET;
    for (size_t i = 0; i < candidates.count; i++) {
        const struct candidate *candidate = &candidates.at[i];
        struct plan_context context = candidate->tree->shape;
        if (candidate->tree->size > budget || clones + context.clones.count > PLAN_MAX_CLONES)
            continue;
        budget -= candidate->tree->size;
        clones += context.clones.count;
        context.number = plan.contexts.count + 1;
        vec_push(&context.sites, (struct plan_site){plan_key(candidate->call->caller->name),
                                                    candidate->call->ordinal});
        vec_push(&plan.contexts, context);
    }
    return callsite_plan_write(output, &plan);
}
