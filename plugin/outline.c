/* The parts of a warm function that never ran: an interpreter's unused opcodes, a parser's errors.
 * They are often most of it, and the optimiser's time grows faster than a function's size. Each
 * large one is moved into a function of its own, which is left unoptimised. */
#include "base/table.h"
#include "plugin/passes.h"

/* A smaller part costs more as a function than it saves. */
enum { LEAST_REGION = 12 };

struct block {
    LLVMBasicBlockRef llvm;
    bool ran;
    struct block *first_below, *next_beside; /* in the dominator tree */
};

struct flow {
    struct block *blocks;
    size_t count;
    struct table by_llvm;
};

static struct block *find(const struct flow *flow, LLVMBasicBlockRef block)
{
    return (struct block *)table_get(&flow->by_llvm, (uintptr_t)block).pointer;
}

/* Frequencies cannot tell "rarely" from "never", but the branches' own weights can. */
static void mark_blocks_that_ran(struct flow *flow)
{
    VEC(struct block *) pending = {0};
    flow->blocks->ran = true;
    vec_push(&pending, flow->blocks);
    while (pending.count) {
        LLVMValueRef branch = LLVMGetBasicBlockTerminator(pending.at[--pending.count]->llvm);
        for (unsigned i = 0; i < LLVMGetNumSuccessors(branch); i++) {
            struct block *next = find(flow, LLVMGetSuccessor(branch, i));
            uint64_t weight;
            if (!next->ran && (!ir_weight(branch, i, &weight) || weight > 0)) {
                next->ran = true;
                vec_push(&pending, next);
            }
        }
    }
    vec_free(&pending);
}

static struct flow read_flow(LLVMValueRef function)
{
    struct flow flow = {.blocks = xcalloc(LLVMCountBasicBlocks(function), sizeof *flow.blocks)};
    for (LLVMBasicBlockRef at = LLVMGetFirstBasicBlock(function); at;
         at = LLVMGetNextBasicBlock(at)) {
        flow.blocks[flow.count].llvm = at;
        table_put(&flow.by_llvm, (uintptr_t)at)->pointer = &flow.blocks[flow.count++];
    }
    LLVMBasicBlockRef *dominators = shim_dominators(function);
    for (size_t i = flow.count; i-- > 0;) {
        struct block *above = dominators[i] ? find(&flow, dominators[i]) : NULL;
        if (above) {
            flow.blocks[i].next_beside = above->first_below;
            above->first_below = &flow.blocks[i];
        }
    }
    free(dominators);
    mark_blocks_that_ran(&flow);
    return flow;
}

/* Whether it would mean something else in another function's frame. */
static bool needs_its_frame(LLVMValueRef instruction)
{
    if (LLVMIsATerminatorInst(instruction))
        return !LLVMIsABranchInst(instruction) && !LLVMIsASwitchInst(instruction) &&
               !LLVMIsAUnreachableInst(instruction);
    if (LLVMIsAIntrinsicInst(instruction))
        return text_matches(ir_name(LLVMGetCalledValue(instruction)),
                            LIST("llvm.*address*", "llvm.stack*", "llvm.va_*", "llvm.eh.*",
                                 "llvm.local*", "llvm.sponentry*", "llvm.type.*",
                                 "llvm.public.type.*", "llvm.objectsize.*", "llvm.is.constant.*"));
    if (LLVMIsACallInst(instruction)) {
        LLVMValueRef callee = LLVMGetCalledValue(instruction);
        return LLVMIsAInlineAsm(callee) || ir_is_musttail(instruction) ||
               (LLVMIsAFunction(callee) && ir_has(callee, "returns_twice"));
    }
    return LLVMIsAAllocaInst(instruction) || LLVMIsALandingPadInst(instruction);
}

static bool can_move(const struct block *block)
{
    for (LLVMValueRef at = LLVMGetFirstInstruction(block->llvm); at;
         at = LLVMGetNextInstruction(at))
        if (needs_its_frame(at))
            return false;
    return true;
}

static unsigned size_of(LLVMBasicBlockRef block)
{
    unsigned size = 0;
    for (LLVMValueRef at = LLVMGetFirstInstruction(block); at; at = LLVMGetNextInstruction(at))
        size++;
    return size;
}

struct subtree {
    bool movable;
    unsigned size;
};

/* Children before parents. */
static struct subtree *weigh_subtrees(const struct flow *flow, struct block *const *order,
                                      size_t count)
{
    struct subtree *subtrees = xcalloc(flow->count, sizeof *subtrees);
    for (size_t i = count; i-- > 0;) {
        const struct block *block = order[i];
        struct subtree *subtree = &subtrees[block - flow->blocks];
        if (block->ran || !can_move(block))
            continue;
        *subtree = (struct subtree){true, size_of(block->llvm)};
        for (const struct block *below = block->first_below; below; below = below->next_beside) {
            subtree->movable &= subtrees[below - flow->blocks].movable;
            subtree->size += subtrees[below - flow->blocks].size;
        }
    }
    return subtrees;
}

typedef VEC(struct block *) block_order;

/* The blocks that `top` dominates, parents first. */
static block_order blocks_below(struct block *top)
{
    block_order order = {0};
    vec_push(&order, top);
    for (size_t i = 0; i < order.count; i++)
        for (struct block *below = order.at[i]->first_below; below; below = below->next_beside)
            vec_push(&order, below);
    return order;
}

static struct region region_below(struct block *top)
{
    block_order order = blocks_below(top);
    struct region region = {xcalloc(order.count, sizeof *region.blocks), order.count, NULL};
    for (size_t i = 0; i < order.count; i++)
        region.blocks[i] = order.at[i]->llvm;
    vec_free(&order);
    return region;
}

typedef VEC(struct region) region_list;

/* The largest subtrees of the dominator tree that can move. */
static region_list find_regions(const struct flow *flow)
{
    block_order order = blocks_below(flow->blocks);
    struct subtree *subtrees = weigh_subtrees(flow, order.at, order.count);
    region_list regions = {0};
    for (size_t i = 0; i < order.count; i++) {
        if (subtrees[order.at[i] - flow->blocks].movable)
            continue;
        for (struct block *below = order.at[i]->first_below; below; below = below->next_beside) {
            struct subtree subtree = subtrees[below - flow->blocks];
            if (subtree.movable && subtree.size >= LEAST_REGION)
                vec_push(&regions, region_below(below));
        }
    }
    vec_free(&order);
    free(subtrees);
    return regions;
}

static void forbid_inlining(LLVMBasicBlockRef block)
{
    for (LLVMValueRef at = LLVMGetFirstInstruction(block); at; at = LLVMGetNextInstruction(at)) {
        LLVMValueRef callee = ir_is_call(at) ? ir_callee(at) : NULL;
        if (callee && !ir_has(callee, "alwaysinline") && !ir_has(at, "alwaysinline"))
            ir_set(at, "noinline");
    }
}

void leave_unoptimised(LLVMValueRef function)
{
    ir_unset(function, "optsize");
    ir_unset(function, "minsize");
    ir_unset(function, "optdebug");
    ir_set(function, "noinline");
    ir_set(function, "optnone");
    shim_place_with_cold_code(function); /* The pass that would do so skips it now. */
}

void cold_outline(LLVMValueRef function)
{
    struct flow flow = read_flow(function);
    for (size_t i = 0; i < flow.count; i++)
        if (!flow.blocks[i].ran)
            forbid_inlining(flow.blocks[i].llvm);
    region_list regions = find_regions(&flow);
    if (regions.count)
        shim_outline(function, regions.at, regions.count);
    for (size_t i = 0; i < regions.count; i++) {
        if (regions.at[i].outlined) {
            ir_unset(regions.at[i].outlined, "inlinehint");
            ir_set(regions.at[i].outlined, "cold");
            leave_unoptimised(regions.at[i].outlined);
        }
        free(regions.at[i].blocks);
    }
    vec_free(&regions);
    free(flow.blocks);
    table_free(&flow.by_llvm);
}
