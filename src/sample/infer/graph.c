#include "sample/infer/graph.h"

enum { LONGEST_TABLE = 1 << 16 };

/* An instruction that an indirect jump may reach. */
struct label {
    uint64_t table; /* 0 if it is known only that its address is taken */
    uint32_t instruction;
};

struct builder {
    struct graph *graph;
    const struct program *program;
    struct routine *routine;
    VEC(struct label) labels; /* by table */
    struct table hubs;        /* from a table to the node that stands for its targets */
    uint32_t unknown_hub;     /* for the jumps whose table was not found, or 0 */
};

static bool add_label(struct builder *builder, uint64_t table, uint64_t address)
{
    const struct instruction *target = routine_instruction(builder->routine, address);
    if (target)
        vec_push(&builder->labels, (struct label){table, target - builder->routine->code.at});
    return target;
}

/* A table has no stated length: it ends with the first entry that is no label, or at other data. */
static void read_table(struct builder *builder, uint64_t table, uint64_t limit)
{
    const uint8_t *entry = program_bytes(builder->program, table, 8);
    bool absolute = entry && routine_instruction(builder->routine, load64(entry));
    size_t size = absolute ? 8 : 4;
    for (uint64_t at = table; at < limit && at - table < LONGEST_TABLE * size; at += size) {
        if (!(entry = program_bytes(builder->program, at, size)))
            break;
        uint64_t address = absolute ? load64(entry) : table + (int32_t)load32(entry);
        /* gcc sends the cases that it thinks cold to another routine, clang impossible ones to
         * the end. */
        if (!add_label(builder, table, address) && address != builder->routine->end) {
            const struct routine *other = program_routine(builder->program, address);
            if (!other || !routine_is_cold_part(other))
                break;
        }
    }
}

static void find_labels(struct builder *builder)
{
    const struct routine *routine = builder->routine;
    for (size_t i = 0; i < routine->tables.count; i++) {
        uint64_t table = routine->tables.at[i];
        uint64_t limit = i + 1 < routine->tables.count ? routine->tables.at[i + 1] : UINT64_MAX;
        if (table == routine->start || !add_label(builder, 0, table))
            read_table(builder, table, limit);
    }
    const struct program *program = builder->program;
    for (size_t i = vec_first_from(&program->pointed_at, routine->start + 1);
         i < program->pointed_at.count && program->pointed_at.at[i] < routine->end; i++)
        add_label(builder, 0, program->pointed_at.at[i]);
}

static uint32_t add_node(struct graph *graph, uint32_t first)
{
    vec_push(&graph->nodes, (struct node){first, 0});
    return graph->nodes.count - 1;
}

static void add_edge(struct graph *graph, uint32_t from, uint32_t to, enum edge_kind kind)
{
    vec_push(&graph->edges, (struct edge){from, to, kind});
}

static bool is_direct_jump(const struct instruction *instruction)
{
    return instruction->operation == OP_BRANCH || instruction->operation == OP_JUMP;
}

static void add_blocks(struct builder *builder)
{
    struct routine *routine = builder->routine;
    struct instruction *code = routine->code.at;
    bool *is_target = xcalloc(routine->code.count, sizeof *is_target);
    for (size_t i = 0; i < builder->labels.count; i++)
        is_target[builder->labels.at[i].instruction] = true;
    for (size_t i = 0; i < routine->code.count; i++) {
        const struct instruction *target =
            is_direct_jump(&code[i]) ? routine_instruction(routine, code[i].target) : NULL;
        if (target)
            is_target[target - code] = true;
    }
    add_node(builder->graph, 0);
    for (size_t i = 0; i < routine->code.count; i++) {
        bool reached =
            !i || is_target[i] || (code[i - 1].block != WORLD && code[i - 1].operation < OP_JUMP);
        if (!reached && (code[i].operation == OP_NOP || code[i].operation == OP_TRAP))
            code[i].block = WORLD;
        else if (!i || !reached || is_target[i] || code[i - 1].operation == OP_BRANCH)
            code[i].block = add_node(builder->graph, i);
        else
            code[i].block = code[i - 1].block;
        builder->graph->nodes.at[code[i].block].count += code[i].block != WORLD;
    }
    free(is_target);
}

static uint32_t block_at(const struct builder *builder, uint64_t address)
{
    const struct instruction *instruction = routine_instruction(builder->routine, address);
    return instruction ? instruction->block : WORLD;
}

static uint32_t hub_of(struct builder *builder, uint64_t table)
{
    uint32_t hub = table ? table_get(&builder->hubs, table).number : 0;
    if (!hub && !builder->unknown_hub)
        builder->unknown_hub = add_node(builder->graph, 0);
    return hub ? hub : builder->unknown_hub;
}

static void add_block_edges(struct builder *builder, uint32_t block)
{
    struct graph *graph = builder->graph;
    struct node node = graph->nodes.at[block];
    const struct instruction *last = &builder->routine->code.at[node.first + node.count - 1];
    uint32_t next = block_at(builder, last->address + last->size);
    switch (last->operation) {
    case OP_BRANCH:
        add_edge(graph, block, next, EDGE_FALL);
        add_edge(graph, block, block_at(builder, last->target),
                 last->target <= last->address && last->target >= builder->routine->start
                     ? EDGE_BACK
                     : EDGE_TAKEN);
        break;
    case OP_JUMP:
        add_edge(graph, block, block_at(builder, last->target), EDGE_ONLY);
        break;
    case OP_INDIRECT_JUMP:
        add_edge(graph, block, hub_of(builder, last->target), EDGE_ONLY);
        break;
    case OP_RETURN:
        add_edge(graph, block, WORLD, EDGE_ONLY);
        break;
    default:
        if (last->operation == OP_TRAP || next == WORLD)
            add_edge(graph, block, WORLD, EDGE_UNSEEN);
        else
            add_edge(graph, block, next, EDGE_ONLY);
    }
}

/* Gives a node to each table that a jump is known to use. */
static void add_hubs(struct builder *builder)
{
    struct table with_labels = {0};
    for (size_t i = 0; i < builder->labels.count; i++)
        table_put(&with_labels, builder->labels.at[i].table)->number = 1;
    for (size_t i = 0; i < builder->routine->code.count; i++) {
        const struct instruction *jump = &builder->routine->code.at[i];
        if (jump->operation == OP_INDIRECT_JUMP && jump->target &&
            table_get(&with_labels, jump->target).number &&
            !table_get(&builder->hubs, jump->target).number)
            table_put(&builder->hubs, jump->target)->number = add_node(builder->graph, 0);
    }
    table_free(&with_labels);
}

static void add_cases(struct builder *builder)
{
    struct table added = {0};
    bool computed = false;
    for (size_t i = 0; i < builder->labels.count; i++) {
        struct label label = builder->labels.at[i];
        uint32_t hub = table_get(&builder->hubs, label.table).number;
        uint32_t block = builder->routine->code.at[label.instruction].block;
        computed |= !hub;
        if ((hub || (hub = builder->unknown_hub)) &&
            !table_put(&added, table_pair(hub, block))->number++)
            add_edge(builder->graph, hub, block, EDGE_CASE);
    }
    table_free(&added);
    /* With nowhere to go inside the routine, the jump is a tail call. */
    if (builder->unknown_hub)
        add_edge(builder->graph, builder->unknown_hub, WORLD, computed ? EDGE_UNSEEN : EDGE_ONLY);
}

/* Adds unseen edges until the world reaches every node, or, going backward, is reached by each. */
static void connect(struct graph *graph, bool backward, uint32_t likely_source)
{
    size_t nodes = graph->nodes.count, edges = graph->edges.count, depth = 0;
    uint32_t *first = xcalloc(nodes, sizeof *first), *next = xcalloc(edges + 1, sizeof *next);
    uint32_t *stack = xcalloc(nodes, sizeof *stack);
    bool *seen = xcalloc(nodes, sizeof *seen);
    for (uint32_t i = 0; i < edges; i++) {
        uint32_t source = backward ? graph->edges.at[i].to : graph->edges.at[i].from;
        next[i + 1] = first[source];
        first[source] = i + 1;
    }
    for (size_t turn = 0; turn < nodes; turn++) {
        uint32_t start = backward && turn ? nodes - turn : turn;
        if (seen[start])
            continue;
        if (start && backward)
            add_edge(graph, start, WORLD, EDGE_UNSEEN);
        else if (start && likely_source && seen[likely_source])
            add_edge(graph, likely_source, start, EDGE_CASE);
        else if (start)
            add_edge(graph, WORLD, start, EDGE_UNSEEN);
        seen[stack[depth++] = start] = true;
        while (depth) {
            for (uint32_t i = first[stack[--depth]]; i; i = next[i]) {
                uint32_t end = backward ? graph->edges.at[i - 1].from : graph->edges.at[i - 1].to;
                if (!seen[end])
                    seen[stack[depth++] = end] = true;
            }
        }
    }
    free(first);
    free(next);
    free(stack);
    free(seen);
}

void graph_build(struct graph *graph, const struct program *program, struct routine *routine)
{
    struct builder builder = {.graph = graph, .program = program, .routine = routine};
    *graph = (struct graph){0};
    for (size_t i = 0; i < routine->code.count; i++) {
        if (routine->code.at[i].operation == OP_INDIRECT_JUMP) {
            find_labels(&builder);
            break;
        }
    }
    add_blocks(&builder);
    uint32_t blocks_end = graph->nodes.count;
    add_hubs(&builder);
    add_edge(graph, WORLD, 1, EDGE_ONLY);
    for (uint32_t block = 1; block < blocks_end; block++)
        add_block_edges(&builder, block);
    add_cases(&builder);
    connect(graph, false, builder.unknown_hub);
    connect(graph, true, 0);
    vec_free(&builder.labels);
    table_free(&builder.hubs);
}

void graph_free(struct graph *graph)
{
    vec_free(&graph->nodes);
    vec_free(&graph->edges);
}
