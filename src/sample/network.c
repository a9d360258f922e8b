#include "sample/network.h"

/* A solution then takes about 20 ms. A function of 100,000 blocks needs a tenth of it. */
enum { MOST_BRIDGES = 16 << 20 };

struct junction {
    VEC(struct network_end) ends; /* some lead to junctions that are gone */
    uint32_t degree;
    bool gone;
};

uint32_t network_link(struct network *network, uint32_t a, uint32_t b)
{
    uint32_t low = a < b ? a : b, high = a < b ? b : a;
    uint32_t known = tally_get(&network->link_numbers, low, high);
    if (known)
        return known - 1;
    if (high >= network->junctions)
        network->junctions = high + 1;
    tally_add(&network->link_numbers, low, high, network->links + 1);
    return network->links++;
}

static void attach(struct junction *junctions, uint32_t a, uint32_t b, uint32_t link)
{
    vec_push(&junctions[a].ends, (struct network_end){b, link});
    vec_push(&junctions[b].ends, (struct network_end){a, link});
    junctions[a].degree++;
    junctions[b].degree++;
}

static void remove_junction(struct network *network, struct junction *junctions, uint32_t number)
{
    struct junction *junction = &junctions[number];
    size_t first = network->neighbours.count;
    for (size_t i = 0; i < junction->ends.count; i++) {
        struct network_end end = junction->ends.at[i];
        if (!junctions[end.junction].gone) {
            junctions[end.junction].degree--;
            vec_push(&network->neighbours, end);
        }
    }
    junction->gone = true;
    vec_push(&network->removals, (struct network_removal){number, junction->degree});
    for (size_t i = first; i < network->neighbours.count; i++) {
        for (size_t j = first; j < i; j++) {
            uint32_t a = network->neighbours.at[i].junction, b = network->neighbours.at[j].junction;
            uint32_t links = network->links, link = network_link(network, a, b);
            if (link == links)
                attach(junctions, a, b, link);
            vec_push(&network->bridges, link);
        }
    }
}

bool network_plan(struct network *network)
{
    struct junction *junctions = xcalloc(network->junctions, sizeof *junctions);
    for (size_t i = 0; i < network->link_numbers.capacity; i++) {
        struct tally_slot slot = network->link_numbers.slots[i];
        if (slot.count)
            attach(junctions, slot.first, slot.second, slot.count - 1);
    }
    VEC(uint32_t) left = {0};
    for (uint32_t i = 1; i < network->junctions; i++)
        vec_push(&left, i);
    for (uint64_t limit = 2; left.count && network->bridges.count + limit * limit < MOST_BRIDGES;) {
        size_t kept = 0;
        for (size_t i = 0; i < left.count; i++) {
            if (junctions[left.at[i]].degree <= limit && network->bridges.count < MOST_BRIDGES)
                remove_junction(network, junctions, left.at[i]);
            else
                left.at[kept++] = left.at[i];
        }
        if (kept > left.count - left.count / 8 - 1)
            limit += 1 + limit / 8;
        left.count = kept;
    }
    bool done = !left.count;
    for (uint32_t i = 0; i < network->junctions; i++)
        vec_free(&junctions[i].ends);
    free(junctions);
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
    tally_free(&network->link_numbers);
    vec_free(&network->removals);
    vec_free(&network->neighbours);
    vec_free(&network->bridges);
}
