#include "sample/infer/network.h"

/* A solution then takes about 20 ms. A function of 100,000 blocks needs a tenth of it. */
enum { MOST_BRIDGES = 16 << 20 };

struct junction {
    uint32_t last_end; /* of its list in `ends`, from 1; some lead to junctions that are gone */
    uint32_t degree;
    bool gone;
};

struct listed_end {
    struct network_end end;
    uint32_t previous;
};

struct network_draft {
    struct table link_numbers; /* from two junctions to their link plus 1 */
    VEC(struct listed_end) ends;
    struct junction junctions[];
};

void network_open(struct network *network, uint32_t junctions, size_t links)
{
    struct network_draft *draft = xcalloc(1, sizeof *draft + junctions * sizeof(struct junction));
    *network = (struct network){.junctions = junctions, .draft = draft};
    /* Planning about doubles the links. */
    table_reserve(&draft->link_numbers, 2 * links);
    vec_reserve(&draft->ends, 4 * links);
    vec_reserve(&network->removals, junctions);
    vec_reserve(&network->neighbours, 2 * links);
    vec_reserve(&network->bridges, 2 * links);
}

static void add_end(struct network_draft *draft, uint32_t from, struct network_end end)
{
    struct junction *junction = &draft->junctions[from];
    vec_push(&draft->ends, (struct listed_end){end, junction->last_end});
    junction->last_end = draft->ends.count;
    junction->degree++;
}

uint32_t network_link(struct network *network, uint32_t a, uint32_t b)
{
    union table_value *known =
        table_put(&network->draft->link_numbers, table_pair(a < b ? a : b, a < b ? b : a));
    if (!known->number) {
        add_end(network->draft, a, (struct network_end){b, network->links});
        add_end(network->draft, b, (struct network_end){a, network->links});
        known->number = ++network->links;
    }
    return known->number - 1;
}

static void remove_junction(struct network *network, uint32_t number)
{
    struct junction *junctions = network->draft->junctions, *junction = &junctions[number];
    const struct listed_end *ends = network->draft->ends.at;
    size_t first = network->neighbours.count;
    for (uint32_t i = junction->last_end; i; i = ends[i - 1].previous) {
        struct network_end end = ends[i - 1].end;
        if (!junctions[end.junction].gone) {
            junctions[end.junction].degree--;
            vec_push(&network->neighbours, end);
        }
    }
    junction->gone = true;
    vec_push(&network->removals, (struct network_removal){number, junction->degree});
    const struct network_end *neighbours = network->neighbours.at;
    for (size_t i = first; i < network->neighbours.count; i++)
        for (size_t j = first; j < i; j++)
            vec_push(&network->bridges,
                     network_link(network, neighbours[i].junction, neighbours[j].junction));
}

bool network_prepare(struct network *network)
{
    struct network_draft *draft = network->draft;
    const struct junction *junctions = draft->junctions;
    VEC(uint32_t) left = {0};
    for (uint32_t i = 1; i < network->junctions; i++)
        vec_push(&left, i);
    for (uint64_t limit = 2; left.count && network->bridges.count + limit * limit < MOST_BRIDGES;) {
        size_t kept = 0;
        for (size_t i = 0; i < left.count; i++) {
            if (junctions[left.at[i]].degree <= limit && network->bridges.count < MOST_BRIDGES)
                remove_junction(network, left.at[i]);
            else
                left.at[kept++] = left.at[i];
        }
        if (kept > left.count - left.count / 8 - 1)
            limit += 1 + limit / 8;
        left.count = kept;
    }
    bool done = !left.count;
    table_free(&draft->link_numbers);
    vec_free(&draft->ends);
    free(draft);
    network->draft = NULL;
    vec_free(&left);
    return done;
}

void network_solve(const struct network *network, double *conductances, double *values)
{
    const struct network_end *ends = network->neighbours.at;
    const uint32_t *bridge = network->bridges.at;
    /* A removed junction's links become the shares by which its voltage follows its neighbours'. */
    for (size_t r = 0; r < network->removals.count; r++) {
        struct network_removal removal = network->removals.at[r];
        double sum = 0, current = values[removal.junction];
        for (uint32_t i = 0; i < removal.degree; i++)
            sum += conductances[ends[i].link];
        double resistance = sum > 0 ? 1 / sum : 0;
        for (uint32_t i = 0; i < removal.degree; i++) {
            double conductance = conductances[ends[i].link];
            for (uint32_t j = 0; j < i; j++)
                conductances[*bridge++] += conductance * conductances[ends[j].link];
            conductances[ends[i].link] = conductance * resistance;
            values[ends[i].junction] += current * conductance * resistance;
        }
        values[removal.junction] = current * resistance;
        ends += removal.degree;
    }
    values[0] = 0;
    for (size_t r = network->removals.count; r--;) {
        struct network_removal removal = network->removals.at[r];
        ends -= removal.degree;
        for (uint32_t i = 0; i < removal.degree; i++)
            values[removal.junction] += conductances[ends[i].link] * values[ends[i].junction];
    }
}

void network_free(struct network *network)
{
    vec_free(&network->removals);
    vec_free(&network->neighbours);
    vec_free(&network->bridges);
}
