/* Prints how far block counts overlap with exact ones: first those of samples per instruction, then
 * the inferred ones. Overlap is the sum, over blocks, of the lesser of the two shares.
 *     accuracy PROGRAM PERF.DATA <EXACT        whose lines are "ADDRESS COUNT" */
#include "sample/infer/counts.h"
#include "sample/infer/graph.h"

#include <math.h>
#include <stdio.h>

enum { EXACT, SAMPLED, INFERRED, KINDS };

struct block {
    double counts[KINDS];
};

static VEC(struct block) blocks;
static double totals[KINDS];

static void add_blocks(struct program *program, struct routine *routine, const struct tally *exact)
{
    struct graph graph;
    routine_decode(program, routine);
    graph_build(&graph, program, routine);
    for (struct node *node = graph.nodes.at; node < graph.nodes.at + graph.nodes.count; node++) {
        if (!node->count)
            continue;
        const struct instruction *code = &routine->code.at[node->first];
        struct block block = {{tally_get(exact, code->address, 0), 0, code->count}};
        for (uint32_t i = 0; i < node->count; i++)
            block.counts[SAMPLED] += (double)code[i].hits / node->count;
        for (int kind = 0; kind < KINDS; kind++)
            totals[kind] += block.counts[kind];
        vec_push(&blocks, block);
    }
    graph_free(&graph);
}

static double overlap(int kind)
{
    double sum = 0;
    for (const struct block *block = blocks.at; block < blocks.at + blocks.count; block++)
        sum += fmin(block->counts[EXACT] / totals[EXACT], block->counts[kind] / totals[kind]);
    return 100 * sum;
}

int main(int argc, char **argv)
{
    struct program program;
    struct recording recording = {0};
    if (argc != 3 || !program_open(&program, argv[1]) || !recording_read(&recording, argv[2])) {
        failure_print();
        return 1;
    }
    module_vec modules = {0};
    for (size_t i = 0; i < recording.modules.count; i++)
        if (memcmp(&recording.modules.at[i]->build_id, &program.build_id, BUILD_ID_MAX) == 0)
            vec_push(&modules, recording.modules.at[i]);
    count_from_samples(&program, &modules, recording.cycles_sampled / recording.samples,
                       recording.use);
    struct tally exact = {0};
    for (char line[80], *rest; fgets(line, sizeof line, stdin);) {
        uint64_t address = strtoull(line, &rest, 16), count = strtoull(rest, NULL, 10);
        if (count)
            tally_add(&exact, address, 0, count);
    }
    for (size_t i = 0; i < program.routines.count; i++)
        add_blocks(&program, &program.routines.at[i], &exact);
    printf("%.0f%% | %.0f%%\n", overlap(SAMPLED), overlap(INFERRED));
    return 0;
}
