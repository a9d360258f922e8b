/* Estimates how often each block and edge of a graph ran, from noisy evidence about the blocks.
 *
 * A block that costs c and ran x times draws about c * x samples. The estimate is the circulation
 * that makes the samples seen most likely: what enters each block leaves it. So a block that is too
 * short to be sampled takes its count from its neighbours, and one that stalls on memory is
 * outvoted by them. */
#pragma once

#include "sample/infer/graph.h"
#include "sample/infer/network.h"

/* A node may have any number of these. The world's are about how often the routine was entered. */
struct evidence {
    uint32_t node;
    double samples, cost;
    /* How many samples it takes for chance to matter less than the error in `cost`. More do not
     * add to its weight. */
    double trust;
};

struct arc;

struct flow {
    const struct graph *graph;
    struct arc *arcs; /* nodes, then edges */
    struct network network;
    bool solvable, started;
};

/* The graph is borrowed. */
void flow_open(struct flow *flow, const struct graph *graph);
/* Starts from the last estimate, if there is one. */
void flow_estimate(struct flow *flow, const struct evidence *evidence, size_t count);
/* In samples per unit of cost. */
double flow_count(const struct flow *flow, uint32_t node);
void flow_close(struct flow *flow);
