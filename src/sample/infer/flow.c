/* Each node is an arc from its entry junction to its exit junction, and each edge an arc from an
 * exit to an entry. An arc's flow f has the penalty push * f - pull * log f, least at pull / push,
 * which is the Poisson likelihood of its samples. Each round takes a Newton step towards the least
 * total penalty among flows that conserve; that step is the current in a network of resistors. */
#include "sample/infer/flow.h"

#include <math.h>

enum { MOST_ROUNDS = 30 };

/* Imagined samples, which decide a branch where real ones do not. */
static const double PRIORS[] = {
    [EDGE_ONLY] = 0.02, [EDGE_FALL] = 0.15, [EDGE_TAKEN] = 0.05,
    [EDGE_BACK] = 0.09, [EDGE_CASE] = 0.03, [EDGE_UNSEEN] = 0.002,
};

/* Evidence loses weight as its samples, seen or expected, pass its trust. So however far it is from
 * the estimate, its pull is bounded. This is how much the seen ones count for that. */
static const double SEEN_SHARE = 0.45;

/* Flows stay positive: a round changes one by no more than this factor. */
static const double LARGEST_STEP = 4;
static const double SETTLED = 0.02, NEGLIGIBLE = 1e-3, LEAST_FLOW = 1e-9;

struct arc {
    uint32_t from, to, link;
    double flow;
    double prior; /* of an edge; for a node, the sum of its edges' */
    double push, pull;
    double wish, give; /* the step that it would take alone, and how easily it takes another */
};

static size_t arc_count(const struct flow *flow)
{
    return flow->graph->nodes.count + flow->graph->edges.count;
}

void flow_open(struct flow *flow, const struct graph *graph)
{
    *flow = (struct flow){.graph = graph};
    flow->arcs = xcalloc(arc_count(flow), sizeof *flow->arcs);
    for (uint32_t i = 0; i < graph->nodes.count; i++)
        flow->arcs[i] = (struct arc){.from = 2 * i, .to = 2 * i + 1};
    for (size_t i = 0; i < graph->edges.count; i++) {
        struct edge edge = graph->edges.at[i];
        flow->arcs[graph->nodes.count + i] =
            (struct arc){.from = 2 * edge.from + 1, .to = 2 * edge.to, .prior = PRIORS[edge.kind]};
        flow->arcs[edge.from].prior += PRIORS[edge.kind];
    }
    network_open(&flow->network, 2 * graph->nodes.count, arc_count(flow));
    for (struct arc *arc = flow->arcs; arc < flow->arcs + arc_count(flow); arc++)
        arc->link = network_link(&flow->network, arc->from, arc->to);
    flow->solvable = network_prepare(&flow->network);
}

/* From each block's own samples, drawn a little towards the routine's mean. */
static void guess(struct flow *flow, const struct evidence *evidence, size_t count)
{
    const struct graph *graph = flow->graph;
    double samples = NEGLIGIBLE, cost = NEGLIGIBLE;
    for (const struct evidence *seen = evidence; seen < evidence + count; seen++) {
        flow->arcs[seen->node].pull += seen->samples;
        flow->arcs[seen->node].push += seen->cost;
        samples += seen->samples;
        cost += seen->cost;
    }
    double drawn = fmin(1, samples / graph->nodes.count);
    for (struct arc *arc = flow->arcs; arc < flow->arcs + graph->nodes.count; arc++)
        arc->flow = (arc->pull + drawn) / (arc->push + drawn * cost / samples);
    for (size_t i = 0; i < graph->edges.count; i++)
        flow->arcs[graph->nodes.count + i].flow =
            fmin(flow->arcs[graph->edges.at[i].from].flow, flow->arcs[graph->edges.at[i].to].flow);
}

static void weigh(struct flow *flow, const struct evidence *evidence, size_t count)
{
    /* The edges' priors pull on their shares of a node's flow, not on its size. */
    for (size_t i = 0; i < arc_count(flow); i++) {
        struct arc *arc = &flow->arcs[i];
        bool is_node = i < flow->graph->nodes.count;
        arc->push = is_node ? arc->prior / arc->flow : 0;
        arc->pull = is_node ? 0 : arc->prior;
    }
    for (const struct evidence *seen = evidence; seen < evidence + count; seen++) {
        struct arc *arc = &flow->arcs[seen->node];
        double expected = seen->cost * arc->flow;
        double weight = seen->trust / (seen->trust + SEEN_SHARE * seen->samples + expected);
        arc->push += weight * seen->cost;
        arc->pull += weight * seen->samples;
    }
}

/* Returns whether the flows have settled. */
static bool step(struct flow *flow, double *conductances, double *voltages)
{
    struct arc *end = flow->arcs + arc_count(flow);
    memset(conductances, 0, flow->network.links * sizeof *conductances);
    memset(voltages, 0, flow->network.junctions * sizeof *voltages);
    for (struct arc *arc = flow->arcs; arc < end; arc++) {
        /* The larger of the observed and the expected curvature keeps steps from overshooting. */
        double expected = arc->push * arc->flow;
        double ease = arc->flow / (expected > arc->pull ? expected : arc->pull);
        arc->give = ease * arc->flow;
        arc->wish = ease * (arc->pull - expected);
        conductances[arc->link] += arc->give;
        voltages[arc->to] += arc->flow + arc->wish;
        voltages[arc->from] -= arc->flow + arc->wish;
    }
    network_solve(&flow->network, conductances, voltages);
    bool settled = true;
    for (struct arc *arc = flow->arcs; arc < end; arc++) {
        double old = arc->flow;
        double new = old + arc->wish + arc->give * (voltages[arc->from] - voltages[arc->to]);
        double least = old / LARGEST_STEP + LEAST_FLOW, most = old * LARGEST_STEP;
        arc->flow = !(new > least) ? least : new < most ? new : most;
        settled &= fabs(arc->flow - old) < SETTLED * old + NEGLIGIBLE;
    }
    return settled;
}

void flow_estimate(struct flow *flow, const struct evidence *evidence, size_t count)
{
    if (!flow->started)
        guess(flow, evidence, count);
    flow->started = true;
    /* In a graph too tangled to solve, each block keeps its own estimate. */
    if (!flow->solvable)
        return;
    double *conductances = xcalloc(flow->network.links, sizeof *conductances);
    double *voltages = xcalloc(flow->network.junctions, sizeof *voltages);
    for (int round = 0; round < MOST_ROUNDS; round++) {
        weigh(flow, evidence, count);
        if (step(flow, conductances, voltages))
            break;
    }
    free(conductances);
    free(voltages);
}

double flow_count(const struct flow *flow, uint32_t node)
{
    return flow->arcs[node].flow;
}

void flow_close(struct flow *flow)
{
    network_free(&flow->network);
    free(flow->arcs);
}
