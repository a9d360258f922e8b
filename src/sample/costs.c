#include "sample/costs.h"

#include <math.h>

extern double P[64];

/* Gives each instruction the samples that it caused: an interrupt lets the instruction that the
 * processor is waiting for finish, and reports the next. */
static double *undo_skid(const struct routine *routine, const struct graph *graph)
{
    const struct instruction *code = routine->code.at;
    double *samples = xcalloc(routine->code.count, sizeof *samples);
    /* For each block, the one instruction that leads to it, plus 1; UINT32_MAX if there are more.
     */
    uint32_t *source = xcalloc(graph->nodes.count, sizeof *source);
    for (size_t i = 0; i < graph->edges.count; i++) {
        struct edge edge = graph->edges.at[i];
        struct node from = graph->nodes.at[edge.from];
        source[edge.to] = source[edge.to] || !from.count ? UINT32_MAX : from.first + from.count;
    }
    for (size_t i = 0; i < routine->code.count; i++) {
        uint32_t block = code[i].block;
        if (block == WORLD)
            continue;
        if (graph->nodes.at[block].first != i)
            samples[i - 1] += code[i].hits;
        else if (source[block] != UINT32_MAX)
            samples[source[block] - 1] += code[i].hits;
        else
            samples[i] += P[2] * code[i].hits;
    }
    free(source);
    return samples;
}

void gather_evidence(const struct routine *routine, const struct graph *graph, enum event_use use,
                     evidence_vec *evidence)
{
    (void)use;
    const double cost[OPERATIONS] = {
        [OP_SIMPLE] = 1,           [OP_NOP] = P[3],    [OP_LOAD] = P[4],
        [OP_STORE] = P[5],         [OP_PUSH] = P[6],   [OP_POP] = P[6],
        [OP_MULTIPLY] = P[7],      [OP_SLOW] = 20,     [OP_CALL] = P[8],
        [OP_INDIRECT_CALL] = P[8], [OP_BRANCH] = P[9], [OP_JUMP] = P[10],
        [OP_INDIRECT_JUMP] = P[9], [OP_RETURN] = P[9], [OP_TRAP] = 1000};
    double *samples = undo_skid(routine, graph);
    unsigned *ways = xcalloc(graph->nodes.count, sizeof *ways);
    for (size_t i = 0; i < graph->edges.count; i++)
        ways[graph->edges.at[i].to] |= 1 << graph->edges.at[i].kind;
    for (uint32_t n = 0; n < graph->nodes.count; n++) {
        struct node node = graph->nodes.at[n];
        struct evidence rest = {.node = n};
        for (uint32_t i = node.first; i < node.first + node.count; i++) {
            enum operation operation = routine->code.at[i].operation;
            struct evidence own = {n, samples[i], cost[operation], 0};
            if (i == node.first) {
                own.cost += ways[n] & 1 << EDGE_CASE                       ? P[11]
                            : n == 1                                       ? P[12]
                            : ways[n] & (1 << EDGE_TAKEN | 1 << EDGE_BACK) ? P[13]
                            : ways[n] & 1 << EDGE_FALL                     ? P[14]
                                                                           : P[15];
                own.trust = P[16];
            }
            if (operation == OP_LOAD)
                own.trust = i == node.first ? P[17] : P[18];
            if (operation == OP_SLOW)
                own.trust = 0.05;
            if (own.trust) {
                vec_push(evidence, own);
            } else {
                rest.samples += own.samples;
                rest.cost += own.cost;
            }
        }
        rest.trust = P[19] * pow(rest.cost, P[20]);
        if (rest.cost)
            vec_push(evidence, rest);
    }
    free(ways);
    free(samples);
}
