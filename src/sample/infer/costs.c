/* A model of where a processor's time goes, in units of one simple instruction.
 *
 * The figures were fitted to exact counts of Lua, PCRE2 and SQLite on Zen 5. Typical costs are
 * alike, since many instructions retire at once. What differs is how far they stray: a load may
 * miss the cache, and the first instruction of a block bears any wrong guess of the branch before
 * it. Each of those is weak evidence of its own; the rest of a block is summed.
 */
#include "sample/infer/costs.h"

#include <math.h>

static const double COSTS[OPERATIONS] = {
    [OP_SIMPLE] = 1,    [OP_NOP] = 0.5,
    [OP_LOAD] = 0.9,    [OP_STORE] = 0.45,
    [OP_PUSH] = 1,      [OP_POP] = 1,
    [OP_MULTIPLY] = 2,  [OP_SLOW] = 20,
    [OP_CALL] = 1,      [OP_INDIRECT_CALL] = 1,
    [OP_BRANCH] = 0.45, [OP_JUMP] = 0.4,
    [OP_RETURN] = 0.45, [OP_INDIRECT_JUMP] = 0.45,
    [OP_TRAP] = 1000,
};

/* Added to a block's first instruction, for the dearest way to reach it. */
static const double ARRIVAL_COSTS[] = {
    [EDGE_ONLY] = 0.3,  [EDGE_FALL] = 0.15, [EDGE_TAKEN] = 0.45,
    [EDGE_BACK] = 0.45, [EDGE_CASE] = 3,    [EDGE_UNSEEN] = 0.3,
};
static const double ENTRY_COST = 4;

static const double FIRST_TRUST = 0.7, FIRST_LOAD_TRUST = 0.9, LOAD_TRUST = 0.5, SLOW_TRUST = 0.05;

/* Errors partly cancel in a longer block. */
static double trust_in_sum(double cost)
{
    return 1.25 * pow(cost, 0.7);
}

struct arrival {
    double cost;
    uint32_t ways;
    struct node source; /* of one of them */
};

static struct arrival *find_arrivals(const struct graph *graph)
{
    struct arrival *arrivals = xcalloc(graph->nodes.count, sizeof *arrivals);
    for (size_t i = 0; i < graph->edges.count; i++) {
        struct edge edge = graph->edges.at[i];
        struct arrival *arrival = &arrivals[edge.to];
        arrival->cost = fmax(arrival->cost, i ? ARRIVAL_COSTS[edge.kind] : ENTRY_COST);
        arrival->ways++;
        arrival->source = graph->nodes.at[edge.from];
    }
    return arrivals;
}

/* Gives each instruction the samples that it caused: an interrupt lets the instruction that the
 * processor is waiting for finish, and reports the next. */
static double *undo_skid(const struct routine *routine, const struct graph *graph,
                         const struct arrival *arrivals)
{
    double *samples = xcalloc(routine->code.count, sizeof *samples);
    for (size_t i = 0; i < routine->code.count; i++) {
        const struct instruction *instruction = &routine->code.at[i];
        const struct arrival *arrival = &arrivals[instruction->block];
        if (instruction->block == WORLD)
            continue;
        if (graph->nodes.at[instruction->block].first != i)
            samples[i - 1] += instruction->hits;
        else if (arrival->ways == 1 && arrival->source.count)
            samples[arrival->source.first + arrival->source.count - 1] += instruction->hits;
        else
            samples[i] += instruction->hits;
    }
    return samples;
}

/* 0 for an instruction that is summed with the rest of its block. */
static double trust_alone(enum operation operation, bool first)
{
    if (operation == OP_SLOW)
        return SLOW_TRUST;
    if (operation == OP_LOAD)
        return first ? FIRST_LOAD_TRUST : LOAD_TRUST;
    return first ? FIRST_TRUST : 0;
}

void gather_evidence(const struct routine *routine, const struct graph *graph, enum event_use use,
                     evidence_vec *evidence)
{
    struct arrival *arrivals = find_arrivals(graph);
    double *samples = undo_skid(routine, graph, arrivals);
    for (uint32_t n = 0; n < graph->nodes.count; n++) {
        struct node node = graph->nodes.at[n];
        struct evidence rest = {.node = n};
        for (uint32_t i = node.first; i < node.first + node.count; i++) {
            enum operation operation = routine->code.at[i].operation;
            bool first = i == node.first;
            /* A counter of instructions skids towards the slow ones too, but charges all alike. */
            double cost =
                use == USE_INSTRUCTIONS ? 1 : COSTS[operation] + (first ? arrivals[n].cost : 0);
            struct evidence own = {n, samples[i], cost, trust_alone(operation, first)};
            if (own.trust) {
                vec_push(evidence, own);
            } else {
                rest.samples += own.samples;
                rest.cost += own.cost;
            }
        }
        rest.trust = trust_in_sum(rest.cost);
        if (rest.cost)
            vec_push(evidence, rest);
    }
    free(arrivals);
    free(samples);
}
