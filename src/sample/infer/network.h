/* Finds the voltages in a network of resistors, given the current that enters at each junction.
 * This is also the least-squares correction that makes flows on a graph conserve.
 *
 * Junctions are removed one at a time, those with the fewest neighbours first, each replaced by
 * links between its neighbours. Control-flow graphs stay sparse under that. The order is found
 * once and replayed for each solution. */
#pragma once

#include "base/memory.h"
#include "base/table.h"

#include <stdbool.h>

struct network_end {
    uint32_t junction, link;
};

struct network_removal {
    uint32_t junction, degree;
};

struct network {
    uint32_t junctions, links;
    struct network_draft *draft; /* until network_prepare() */
    VEC(struct network_removal) removals;
    VEC(struct network_end) neighbours; /* `degree` of them for each removal */
    VEC(uint32_t) bridges;              /* for each removal, the link of each pair of those */
};

/* Starts with no links, and with room for about `links`. */
void network_open(struct network *network, uint32_t junctions, size_t links);
/* The number of the link between two different junctions, made if need be. */
uint32_t network_link(struct network *network, uint32_t a, uint32_t b);
/* Follows the last network_link(), and adds links. False if the network is too dense to solve. */
bool network_prepare(struct network *network);
/* `conductances` has an entry for each link, 0 for those that network_prepare() added, and is
 * overwritten. `values` has the currents, which sum to 0, and gets the voltages. Junction 0 is at 0
 * volts. */
void network_solve(const struct network *network, double *conductances, double *values);
void network_free(struct network *network);
