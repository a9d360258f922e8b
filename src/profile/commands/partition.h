/* Balanced partitioning (Dhulipala et al., "Compressing graphs and indexes with recursive graph
 * bisection", 2016): orders nodes so that those in the same groups end up close together. It halves
 * them again and again, each time swapping nodes between the halves while that keeps groups whole.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct node {
    uint64_t id;
    uint32_t *groups; /* those that it is in, in rising order */
    uint32_t group_count;
};

/* Reorders the nodes, and overwrites their groups, which are numbered below `group_count`. Where
 * nothing is gained, they keep their order. */
void partition_nodes(struct node *nodes, size_t count, size_t group_count);
