/* The parameters, the single-precision arithmetic and the order of ties are those of LLVM's
 * implementation, so that `order` prints the same list. */
#include "profile/commands/partition.h"

#include "base/memory.h"
#include "base/system/threads.h"
#include "profile/sort.h"
#include "profile/twister.h"
#include "profile/vector.h"

#include <math.h>
#include <stdbool.h>
#include <string.h>

enum { LEVELS = 18, ROUNDS = 40, WORTH_THREADS = 2048, BLOCK = 16 };
enum side { LEFT, RIGHT };
static const float skip_chance = 0.1F;

/* A run of nodes to halve. Its number is its place in the tree of halvings, from 1. */
struct range {
    size_t start, count, group_count;
    uint32_t number;
};

struct partition {
    struct node *nodes;
    float *spreads; /* n * log2(n + 1), for n up to the number of nodes */
    struct range *ranges, *halves;
};

/* Which of a block of nodes are in a group, as bits. No bits end the block's list. */
struct membership {
    uint32_t group;
    int32_t nodes;
};

/* The work of halving one range. */
struct split {
    const float *spreads;
    struct node *nodes;
    size_t count, group_count;
    uint8_t *sides;
    uint32_t (*members)[2]; /* of each group, on each side */
    float *gains[2];        /* for each group, of moving one member away from this side */
    VEC(struct membership) memberships;
    struct keyed *candidates;
    struct twister twister;
};

/* Groups that hold one node, or all, cannot be split better or worse. This drops them and numbers
 * the others from 0. */
static void drop_settled_groups(struct split *split, size_t old_count)
{
    uint32_t *sizes = xcalloc(old_count, sizeof *sizes);
    for (size_t i = 0; i < split->count; i++)
        for (size_t j = 0; j < split->nodes[i].group_count; j++)
            sizes[split->nodes[i].groups[j]]++;
    uint32_t *numbers = sizes; /* from 1; 0 if dropped */
    for (size_t i = 0; i < old_count; i++)
        numbers[i] = sizes[i] > 1 && sizes[i] < split->count ? (uint32_t)++split->group_count : 0;
    for (size_t i = 0; i < split->count; i++) {
        struct node *node = &split->nodes[i];
        uint32_t kept = 0;
        for (size_t j = 0, count = node->group_count; j < count; j++) {
            uint32_t number = numbers[node->groups[j]];
            node->groups[kept] = number - 1;
            kept += number != 0;
        }
        node->group_count = kept;
    }
    free(sizes);
}

static float cost(const float *spreads, uint32_t left, uint32_t right)
{
    return -(spreads[left] + spreads[right]);
}

static void update_gains(struct split *split)
{
    for (size_t i = 0; i < split->group_count; i++) {
        uint32_t left = split->members[i][LEFT], right = split->members[i][RIGHT];
        float now = cost(split->spreads, left, right);
        split->gains[LEFT][i] = left ? now - cost(split->spreads, left - 1, right + 1) : 0;
        split->gains[RIGHT][i] = right ? now - cost(split->spreads, left + 1, right - 1) : 0;
    }
}

/* Keys that rise as the gain falls, and back. */
static uint32_t flip(uint32_t bits)
{
    return bits >> 31 ? bits : bits ^ INT32_MAX;
}

static uint64_t key_of(float gain)
{
    uint32_t bits;
    memcpy(&bits, &gain, sizeof bits);
    return flip(bits);
}

static float gain_of(const struct keyed *candidate)
{
    float gain;
    uint32_t bits = flip((uint32_t)candidate->key);
    memcpy(&gain, &bits, sizeof gain);
    return gain;
}

/* Lists the groups of each block, in rising order as each node does. */
static void find_memberships(struct split *split)
{
    uint32_t *masks = xcalloc(split->group_count, sizeof *masks);
    uint64_t *present = xcalloc(split->group_count / 64 + 1, sizeof *present);
    for (size_t first = 0; first < split->count; first += BLOCK) {
        for (size_t lane = 0; lane < BLOCK && first + lane < split->count; lane++) {
            const struct node *node = &split->nodes[first + lane];
            for (size_t j = 0, count = node->group_count; j < count; j++) {
                uint32_t group = node->groups[j];
                if (!masks[group])
                    present[group / 64] |= 1ULL << group % 64;
                masks[group] |= 1U << lane;
            }
        }
        for (size_t word = 0; word <= split->group_count / 64; word++) {
            for (; present[word]; present[word] &= present[word] - 1) {
                uint32_t group = (uint32_t)(64 * word) + (uint32_t)__builtin_ctzll(present[word]);
                vec_push(&split->memberships, (struct membership){group, (int32_t)masks[group]});
                masks[group] = 0;
            }
        }
        vec_push(&split->memberships, (struct membership){0});
    }
    free(present);
    free(masks);
}

/* A node's gain is the sum over its groups, taken in order. Neighbours share most groups, so a
 * block of them is summed side by side, with zeros for those that are not members. */
VECTORIZED static void score_nodes(struct split *split)
{
    typedef int32_t bit_lanes __attribute__((vector_size(4 * BLOCK)));
    typedef float float_lanes __attribute__((vector_size(4 * BLOCK)));
    const bit_lanes own_bit =
        1 << (bit_lanes){0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    const struct membership *member = split->memberships.at;
    for (size_t first = 0; first < split->count; first += BLOCK, member++) {
        size_t count = split->count - first < BLOCK ? split->count - first : BLOCK;
        int32_t rights = 0;
        for (size_t lane = 0; lane < count; lane++)
            rights |= split->sides[first + lane] << lane;
        bit_lanes on_right = -(rights & own_bit) >> 31;
        float_lanes sums = {0};
        for (; member->nodes; member++) {
            int32_t gains[2];
            memcpy(&gains[LEFT], &split->gains[LEFT][member->group], sizeof(float));
            memcpy(&gains[RIGHT], &split->gains[RIGHT][member->group], sizeof(float));
            bit_lanes gain = (gains[RIGHT] & on_right) | (gains[LEFT] & ~on_right);
            sums += (float_lanes)(gain & -(member->nodes & own_bit) >> 31);
        }
        float_lanes totals = sums;
        for (size_t lane = 0; lane < count; lane++)
            split->candidates[first + lane] = (struct keyed){key_of(totals[lane]), {first + lane}};
    }
}

/* Moves the left side's candidates to the front, and returns how many they are. */
static size_t separate_sides(struct split *split)
{
    struct keyed *candidates = split->candidates;
    for (size_t front = 0, back = split->count;; front++) {
        while (front < back && split->sides[candidates[front].item.number] == LEFT)
            front++;
        while (front < back && split->sides[candidates[back - 1].item.number] == RIGHT)
            back--;
        if (front == back)
            return front;
        struct keyed held = candidates[front];
        candidates[front] = candidates[--back];
        candidates[back] = held;
    }
}

/* Now and then it does not, which gets the search out of a cycle. */
static bool move_node(struct split *split, size_t position)
{
    if ((float)twister_next(&split->twister) * 0x1p-32F <= skip_chance)
        return false;
    const struct node *node = &split->nodes[position];
    unsigned from = split->sides[position];
    split->sides[position] = !from;
    for (size_t j = 0, count = node->group_count; j < count; j++) {
        split->members[node->groups[j]][from]--;
        split->members[node->groups[j]][!from]++;
    }
    return true;
}

/* Drops the candidates that gain nothing even beside `best` of the other side, and sorts the rest.
 */
static size_t rank_side(struct keyed *candidates, size_t count, float best)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        candidates[kept] = candidates[i];
        kept += gain_of(&candidates[i]) + best > 0;
    }
    sort_keyed(candidates, kept);
    return kept;
}

static float best_gain(const struct keyed *candidates, size_t count)
{
    struct keyed best = {.key = key_of(-INFINITY)};
    for (size_t i = 0; i < count; i++)
        best.key = candidates[i].key < best.key ? candidates[i].key : best.key;
    return gain_of(&best);
}

static bool swap_best_pairs(struct split *split)
{
    update_gains(split);
    score_nodes(split);
    size_t lefts = separate_sides(split), rights = split->count - lefts, moved = 0;
    struct keyed *left = split->candidates, *right = left + lefts;
    float best_left = best_gain(left, lefts), best_right = best_gain(right, rights);
    lefts = rank_side(left, lefts, best_right);
    rights = rank_side(right, rights, best_left);
    for (size_t i = 0; i < lefts && i < rights && gain_of(&left[i]) + gain_of(&right[i]) > 0; i++) {
        moved += move_node(split, left[i].item.number);
        moved += move_node(split, right[i].item.number);
    }
    return moved;
}

static void choose_sides(struct split *split)
{
    split->members = xcalloc(split->group_count, sizeof *split->members);
    split->gains[LEFT] = xmalloc(2 * split->group_count * sizeof(float));
    split->gains[RIGHT] = split->gains[LEFT] + split->group_count;
    split->candidates = xmalloc(split->count * sizeof *split->candidates);
    for (size_t i = 0; i < split->count; i++) {
        unsigned side = split->sides[i] = i >= (split->count + 1) / 2;
        for (size_t j = 0, count = split->nodes[i].group_count; j < count; j++)
            split->members[split->nodes[i].groups[j]][side]++;
    }
    find_memberships(split);
    for (size_t round = 0; round < ROUNDS && swap_best_pairs(split);)
        round++;
    free(split->members);
    vec_free(&split->memberships);
    free(split->gains[LEFT]);
    free(split->candidates);
}

/* Keeps the order within each side. Returns the size of the left one. */
static size_t gather_sides(struct split *split)
{
    struct node *right = xmalloc(split->count * sizeof *right);
    size_t lefts = 0, rights = 0;
    for (size_t i = 0; i < split->count; i++)
        *(split->sides[i] == LEFT ? &split->nodes[lefts++] : &right[rights++]) = split->nodes[i];
    memcpy(split->nodes + lefts, right, rights * sizeof *right);
    free(right);
    return lefts;
}

static void halve(void *context, size_t item, unsigned worker)
{
    (void)worker;
    struct partition *partition = context;
    struct range range = partition->ranges[item], *halves = &partition->halves[2 * item];
    struct split split = {.spreads = partition->spreads,
                          .nodes = partition->nodes + range.start,
                          .count = range.count};
    drop_settled_groups(&split, range.group_count);
    if (!split.group_count)
        return;
    twister_seed(&split.twister, range.number);
    split.sides = xmalloc(range.count);
    choose_sides(&split);
    size_t lefts = gather_sides(&split);
    free(split.sides);
    halves[LEFT] = (struct range){range.start, lefts, split.group_count, 2 * range.number};
    halves[RIGHT] = (struct range){range.start + lefts, range.count - lefts, split.group_count,
                                   2 * range.number + 1};
}

void partition_nodes(struct node *nodes, size_t count, size_t group_count)
{
    struct partition partition = {nodes, xcalloc(count + 2, sizeof(float)),
                                  xmalloc(sizeof(struct range)), NULL};
    for (size_t i = 1; i < count + 2; i++)
        partition.spreads[i] = (float)i * (float)log2((double)i + 1);
    partition.ranges[0] = (struct range){0, count, group_count, 1};
    for (size_t level = 0, ranges = 1; level < LEVELS && ranges; level++) {
        partition.halves = xcalloc(2 * ranges, sizeof *partition.halves);
        parallel_for(ranges, count >= WORTH_THREADS ? processor_count() : 1, halve, &partition);
        free(partition.ranges);
        partition.ranges = partition.halves;
        size_t halves = 2 * ranges;
        for (size_t i = ranges = 0; i < halves; i++)
            if (partition.ranges[i].count > 1)
                partition.ranges[ranges++] = partition.ranges[i];
    }
    free(partition.ranges);
    free(partition.spreads);
}
