/* How much a function might gain from knowing its caller. The costs are rough, in instructions:
 * they only rank candidates, and the second training decides. */
#include "plugin/passes.h"
#include "plugin/plan/graph.h"
#include "recipe/steps/callsite/plugin/passes.h"

enum {
    COST_OF_TAKEN_BRANCH = 4,
    COST_OF_INDIRECT_CALL = 20,
    COST_OF_DIVISION = 20,
    COST_OF_MEMORY_CALL = 20,
};

/* A larger value that never varied in training is more likely the size of its input than a flag. */
enum { SMALL_VALUE = 64 };

enum { MAX_WATCHED = 6, MAX_USE_DEPTH = 3 };

struct use_weight {
    const struct table *counts; /* of each block, plus 1 */
    double gain;
    bool divides;
};

static double runs(const struct use_weight *weight, LLVMValueRef instruction)
{
    return table_get(weight->counts, (uintptr_t)LLVMGetInstructionParent(instruction)).number - 1;
}

/* Adds what would be saved if `value` were a constant. */
static void weigh_uses(struct use_weight *weight, LLVMValueRef value, unsigned depth)
{
    for (LLVMUseRef use = LLVMGetFirstUse(value); use; use = LLVMGetNextUse(use)) {
        LLVMValueRef user = LLVMGetUser(use);
        switch (LLVMGetInstructionOpcode(user)) {
        case LLVMUDiv:
        case LLVMSDiv:
        case LLVMURem:
        case LLVMSRem:
            if (LLVMGetOperand(user, 1) == value) {
                weight->gain += COST_OF_DIVISION * runs(weight, user);
                weight->divides = true;
                continue;
            }
            break;
        case LLVMBr:
        case LLVMSwitch:
        case LLVMSelect:
            weight->gain += COST_OF_TAKEN_BRANCH * runs(weight, user);
            continue;
        case LLVMCall:
        case LLVMInvoke:
            if (LLVMIsAMemIntrinsic(user) || !LLVMIsAIntrinsicInst(user))
                weight->gain +=
                    (LLVMIsAMemIntrinsic(user) ? COST_OF_MEMORY_CALL : 1) * runs(weight, user);
            continue;
        case LLVMPHI:
        case LLVMStore:
        case LLVMGetElementPtr:
        case LLVMRet:
            continue;
        default:
            weight->gain += runs(weight, user);
        }
        if (depth < MAX_USE_DEPTH)
            weigh_uses(weight, user, depth + 1);
    }
}

/* Fixing an argument costs a test on each call, so it must save well more than that. */
static void weigh_arguments(struct node *node, LLVMValueRef function, const struct table *counts,
                            double entries)
{
    for (unsigned i = 0; i < LLVMCountParams(function) && i <= UINT8_MAX; i++) {
        if (!argument_can_be_fixed(function, i) || node->arguments.count == MAX_WATCHED)
            continue;
        struct use_weight weight = {.counts = counts};
        weigh_uses(&weight, LLVMGetParam(function, i), 0);
        if (weight.gain < 16 * entries || weight.gain < node->work / 50)
            continue;
        vec_push(&node->arguments,
                 (struct plan_argument){i, weight.divides ? INT32_MAX : SMALL_VALUE});
        node->doubt += weight.gain;
    }
}

/* How often a branch did not go its usual way. */
static double strays(LLVMValueRef branch, const struct table *counts, double count)
{
    double usual = 0;
    for (unsigned i = 0; i < LLVMGetNumSuccessors(branch); i++) {
        double reached = table_get(counts, (uintptr_t)LLVMGetSuccessor(branch, i)).number - 1;
        /* A block that ran as often as this one is where the ways join again. */
        if (reached < count && reached > usual)
            usual = reached;
    }
    return usual < count - usual ? usual : count - usual;
}

static double doubt_of(LLVMValueRef instruction, const struct table *counts, double count)
{
    if (LLVMIsATerminatorInst(instruction))
        return COST_OF_TAKEN_BRANCH * strays(instruction, counts, count);
    if (LLVMIsAMemIntrinsic(instruction) && !LLVMIsAConstant(LLVMGetOperand(instruction, 2)))
        return count;
    struct profiled_value targets[MAX_VALUES];
    uint64_t total;
    if (ir_is_call(instruction) && ir_values(instruction, VALUES_TARGETS, targets, &total))
        return COST_OF_INDIRECT_CALL * ((double)total - targets[0].count);
    return 0;
}

void node_weigh(struct node *node, LLVMValueRef function, const uint64_t *counts)
{
    struct table by_block = {0};
    const uint64_t *count = counts;
    for (LLVMBasicBlockRef at = LLVMGetFirstBasicBlock(function); at;
         at = LLVMGetNextBasicBlock(at))
        table_put(&by_block, (uintptr_t)at)->number = (*count++ & INT64_MAX) + 1;
    count = counts;
    for (LLVMValueRef at = ir_first(function); at; at = ir_next(at)) {
        node->size++;
        node->work += *count;
        if (*count)
            node->doubt += doubt_of(at, &by_block, *count);
        count += LLVMIsATerminatorInst(at) != NULL;
    }
    if (node->work > 0)
        weigh_arguments(node, function, &by_block, counts[0]);
    table_free(&by_block);
}
