/* The program's call graph, with counts: the modules that a training build saved, with the profile
 * of that build applied to them. Sizes are in IR instructions, and work is in instructions run. */
#pragma once

#include "base/table.h"
#include "plugin/ir.h"
#include "recipe/steps/callsite/plan.h"

struct call {
    struct node *caller;
    struct node *callee; /* NULL if it is not part of the program */
    uint64_t callee_hash;
    uint64_t count;
    unsigned ordinal; /* among the caller's direct calls to this callee */
    bool indirect;
};

struct node {
    const char *name; /* in profiles */
    const char *file; /* the real path of its source */
    unsigned size;
    double work;
    /* The work that might be saved if its branches, call targets and arguments never varied. */
    double doubt;
    bool odr, can_copy, can_export;
    plan_arguments arguments;   /* those worth watching */
    VEC(struct call) calls;     /* those that ran */
    VEC(struct call *) callers; /* the direct calls from other functions */
    uint64_t calls_in;          /* their sum */
    const void *visitor;        /* scratch for walks */
};

/* Lives until exit. */
struct graph {
    VEC(struct node *) nodes; /* the functions that ran */
    struct table by_hash;
    uint64_t size; /* of all functions */
    double work;
};

bool graph_read(const char *survey, const char *profile, struct graph *graph);

/* Fills in a node's size, work, doubt and arguments, from its blocks' counts. */
void node_weigh(struct node *node, LLVMValueRef function, const uint64_t *counts);

/* Each writes a plan. */
bool choose_callsites(const struct graph *graph, const char *output);
bool choose_groups(const struct graph *graph, const char *root, const char *output);
