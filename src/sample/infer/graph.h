/* A routine's control-flow graph, closed into a circulation: node 0 is the outside world, from
 * which the routine is entered and to which it returns. Every node lies on a cycle through it. */
#pragma once

#include "sample/infer/program.h"

enum { WORLD = 0 };

/* A basic block, or, with no instructions, the world or the targets of an indirect jump. */
struct node {
    uint32_t first, count; /* its instructions */
};

enum edge_kind {
    EDGE_ONLY,   /* the one way on */
    EDGE_FALL,   /* a branch that is not taken */
    EDGE_TAKEN,  /* forward */
    EDGE_BACK,   /* a taken branch to an earlier address */
    EDGE_CASE,   /* to a target of an indirect jump */
    EDGE_UNSEEN, /* not in the code: an exception, a longjmp, the program's end */
};

struct edge {
    uint32_t from, to;
    enum edge_kind kind;
};

struct graph {
    VEC(struct node) nodes; /* the entry is node 1 */
    VEC(struct edge) edges; /* the first enters the routine */
};

/* Sets each instruction's `block` to its node, or to WORLD for padding that never runs. */
void graph_build(struct graph *graph, const struct program *program, struct routine *routine);
void graph_free(struct graph *graph);
