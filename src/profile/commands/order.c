/* Each trace gives a few groups: the functions that it has entered by step 1, 2, 4, 8 and so on.
 * Partitioning then puts functions that share groups next to each other. */
#include "profile/commands/order.h"

#include "base/io/printer.h"
#include "profile/commands/partition.h"
#include "profile/read.h"
#include "profile/sort.h"

enum { FUNCTIONS_PER_PAGE = 32 };

struct function {
    uint64_t name_hash;
    size_t earliest;   /* step, in any trace */
    size_t last_trace; /* that it was seen in, from 1 */
    VEC(uint32_t) groups;
};

struct graph {
    VEC(struct function) functions;
    struct table positions; /* plus 1 */
    uint32_t group_count;
};

/* A trace is cut into periods, each twice as long as the one before. */
static size_t period_of(size_t step)
{
    return step ? 64 - (size_t)__builtin_clzll(step) : 0;
}

static void find_functions(struct graph *graph, const struct trace *trace)
{
    for (size_t step = 0; step < trace->count; step++) {
        union table_value *position = table_put(&graph->positions, trace->name_hashes[step]);
        if (!position->number) {
            vec_push(&graph->functions,
                     (struct function){.name_hash = trace->name_hashes[step], .earliest = step});
            position->number = graph->functions.count;
        }
        struct function *function = &graph->functions.at[position->number - 1];
        function->earliest = step < function->earliest ? step : function->earliest;
    }
}

/* A group of one function, or of more than half of all, says nothing about where each belongs. */
static void add_groups(struct graph *graph, const struct trace *trace, size_t number)
{
    VEC(struct function *) entered = {0};
    for (size_t step = 0; step < trace->count; step++) {
        struct function *function =
            &graph->functions.at[table_get(&graph->positions, trace->name_hashes[step]).number - 1];
        if (function->last_trace != number)
            vec_push(&entered, function);
        function->last_trace = number;
        if (2 * entered.count > graph->functions.count)
            break;
        if (entered.count > 1 &&
            (step + 1 == trace->count || period_of(step + 1) != period_of(step))) {
            for (size_t i = 0; i < entered.count; i++)
                vec_push(&entered.at[i]->groups, graph->group_count);
            graph->group_count++;
        }
    }
    vec_free(&entered);
}

/* By the earliest step, and then by hash. */
static struct node *first_order(const struct graph *graph)
{
    size_t count = graph->functions.count;
    struct keyed *items = xmalloc(count * sizeof *items);
    for (size_t i = 0; i < count; i++)
        items[i] = (struct keyed){graph->functions.at[i].name_hash, {i}};
    sort_keyed(items, count);
    for (size_t i = 0; i < count; i++)
        items[i].key = graph->functions.at[items[i].item.number].earliest;
    sort_keyed(items, count);
    struct node *nodes = xmalloc(count * sizeof *nodes);
    for (size_t i = 0; i < count; i++) {
        const struct function *function = &graph->functions.at[items[i].item.number];
        nodes[i] = (struct node){function->name_hash, function->groups.at,
                                 (uint32_t)function->groups.count};
    }
    free(items);
    return nodes;
}

/* The pages touched so far, summed over each step of each trace. */
static uint64_t page_fault_area(const struct node *nodes, size_t count, const struct trace *traces,
                                size_t trace_count)
{
    struct table pages = {0};
    for (size_t i = 0; i < count; i++)
        table_put(&pages, nodes[i].id)->number = i / FUNCTIONS_PER_PAGE + 1;
    size_t *touched_by = xcalloc(count / FUNCTIONS_PER_PAGE + 2, sizeof *touched_by);
    uint64_t area = 0;
    for (size_t i = 0; i < trace_count; i++) {
        for (size_t step = 0, touched = 0; step < traces[i].count; step++) {
            uint64_t page = table_get(&pages, traces[i].name_hashes[step]).number;
            touched += page && touched_by[page] != i + 1;
            touched_by[page] = i + 1;
            area += page ? touched : 0;
        }
    }
    free(touched_by);
    table_free(&pages);
    return area;
}

static void print_order(struct printer *out, const struct profile *profile,
                        const struct node *nodes, size_t count)
{
    print_text(out,
               "# Warning: Mach-O may prefix symbols with \"_\" depending on the linkage and this "
               "output does not take that into account. Some post-processing may be required "
               "before passing to the linker via -order_file.\n");
    struct table symbols = profile_symbols(profile);
    for (size_t i = 0; i < count; i++) {
        const char *name = symbol_find(&symbols, nodes[i].id),
                   *separator = name ? strchr(name, ';') : NULL;
        if (separator && separator[1]) {
            if (separator > name)
                print_format(out, "# %.*s\n", (int)(separator - name), name);
            name = separator + 1;
        }
        print_text(out, name ? name : "");
        print_char(out, '\n');
    }
    table_free(&symbols);
}

static void order_functions(struct printer *out, const struct profile *profile, size_t test_traces)
{
    size_t used = profile->traces.count - test_traces;
    struct graph graph = {0};
    for (size_t i = 0; i < used; i++)
        find_functions(&graph, &profile->traces.at[i]);
    for (size_t i = 0; i < used; i++)
        add_groups(&graph, &profile->traces.at[i], i + 1);
    size_t count = graph.functions.count;
    struct node *nodes = first_order(&graph);
    partition_nodes(nodes, count, graph.group_count);
    print_format(out, "# Ordered %zu functions\n", count);
    if (test_traces)
        print_format(out, "# Total area under the page fault curve: %e\n",
                     (float)page_fault_area(nodes, count, profile->traces.at + used, test_traces));
    print_order(out, profile, nodes, count);
    free(nodes);
    for (size_t i = 0; i < count; i++)
        vec_free(&graph.functions.at[i].groups);
    vec_free(&graph.functions);
    table_free(&graph.positions);
}

bool profile_order(const char *path, const char *output, uint64_t test_traces)
{
    struct profile profile = {0};
    struct printer out;
    bool ok =
        profile_read_verbatim(&profile, path) &&
        (!test_traces || test_traces < profile.traces.count ||
         fail("--num-test-traces must be smaller than the total number of traces: '%s' has %zu",
              path, profile.traces.count)) &&
        printer_open(&out, output);
    if (ok && !profile.traces.count)
        warn("'%s' has no temporal traces; they come from -mllvm -pgo-temporal-instrumentation",
             path);
    if (ok)
        order_functions(&out, &profile, test_traces);
    profile_free(&profile);
    return ok && printer_close(&out, OUTPUT_CACHED);
}
