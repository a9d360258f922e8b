/* An interpreter's `switch` becomes a computed goto. A switch costs each instruction of the guest a
 * jump back to the top, a range check and a jump through a table of offsets. The code generator
 * copies a computed goto to the end of each handler instead, so one jump remains, and the processor
 * predicts it for each handler apart. */
#include "plugin/passes.h"
#include "profile/table.h"

enum { LEAST_CASES = 12, MAX_TABLE = 1024, LEAST_RUNS_PER_CALL = 4, LEAST_RUNS = 10000 };

struct cases {
    int64_t least;
    unsigned count; /* of values from the least to the greatest */
};

static int64_t case_value(LLVMValueRef branch, unsigned successor)
{
    return (int64_t)LLVMConstIntGetZExtValue(LLVMGetSwitchCaseValue(branch, successor));
}

static bool find_cases(LLVMValueRef branch, struct cases *cases)
{
    unsigned successors = LLVMGetNumSuccessors(branch);
    if (successors <= LEAST_CASES ||
        LLVMGetIntTypeWidth(LLVMTypeOf(LLVMGetOperand(branch, 0))) > 32)
        return false;
    int64_t greatest = 0;
    for (unsigned i = 1; i < successors; i++)
        if (case_value(branch, i) > greatest)
            greatest = case_value(branch, i);
    *cases = (struct cases){0, greatest + 1};
    return greatest < MAX_TABLE;
}

static bool is_spread(LLVMValueRef branch)
{
    uint64_t total = 0, most = 0, weight;
    for (unsigned i = 0; i < LLVMGetNumSuccessors(branch) && ir_weight(branch, i, &weight); i++) {
        total += weight;
        most = weight > most ? weight : most;
    }
    return most < total / 4 * 3;
}

static void thread(LLVMValueRef function, LLVMValueRef branch, struct cases cases)
{
    LLVMContextRef context = LLVMGetTypeContext(LLVMTypeOf(function));
    LLVMValueRef value = LLVMGetOperand(branch, 0);
    unsigned bits = LLVMGetIntTypeWidth(LLVMTypeOf(value));
    bool whole = bits <= 8;
    bool open = !LLVMIsAUnreachableInst(LLVMGetFirstInstruction(LLVMGetSuccessor(branch, 0)));
    unsigned size = whole ? 1u << bits : cases.count + 1;
    shim_split_edges(branch);
    LLVMValueRef *addresses = xcalloc(size, sizeof *addresses);
    for (unsigned i = 0; i < size; i++)
        addresses[i] = LLVMBlockAddress(function, LLVMGetSuccessor(branch, 0));
    for (unsigned i = 1; i < LLVMGetNumSuccessors(branch); i++)
        addresses[case_value(branch, i)] = LLVMBlockAddress(function, LLVMGetSuccessor(branch, i));
    LLVMTypeRef pointer = LLVMTypeOf(addresses[0]), wide = LLVMInt64TypeInContext(context);
    LLVMValueRef content = LLVMConstArray2(pointer, addresses, size);
    LLVMValueRef table =
        LLVMAddGlobal(LLVMGetGlobalParent(function), LLVMTypeOf(content), "dispatch");
    LLVMSetInitializer(table, content);
    LLVMSetLinkage(table, LLVMPrivateLinkage);
    LLVMSetGlobalConstant(table, true);

    LLVMBuilderRef builder = LLVMCreateBuilderInContext(context);
    LLVMPositionBuilderBefore(builder, branch);
    LLVMValueRef index = LLVMBuildZExt(builder, value, wide, "");
    if (!whole && open) {
        LLVMValueRef last = LLVMConstInt(wide, cases.count, false);
        index = LLVMBuildSelect(builder, LLVMBuildICmp(builder, LLVMIntULT, index, last, ""), index,
                                last, "");
    }
    LLVMValueRef target = LLVMBuildLoad2(
        builder, pointer, LLVMBuildInBoundsGEP2(builder, pointer, table, &index, 1, ""), "");
    LLVMValueRef jump = LLVMBuildIndirectBr(builder, target, 0);
    struct table seen = {0};
    uint32_t weights[MAX_TABLE + 2] = {0};
    for (unsigned i = 0; i < LLVMGetNumSuccessors(branch); i++) {
        union table_value *slot = table_put(&seen, (uintptr_t)LLVMGetSuccessor(branch, i));
        if (!slot->number) {
            slot->number = seen.count;
            LLVMAddDestination(jump, LLVMGetSuccessor(branch, i));
        }
        uint64_t weight;
        ir_weight(branch, i, &weight);
        weights[slot->number - 1] += weight / 2;
    }
    ir_set_weights(jump, weights);
    LLVMInstructionEraseFromParent(branch);
    LLVMDisposeBuilder(builder);
    table_free(&seen);
    free(addresses);
}

bool dispatch_thread(LLVMModuleRef module, const char *value)
{
    (void)value;
    for (LLVMValueRef f = ir_first_function(module); f; f = ir_next_function(f)) {
        uint64_t *counts = shim_block_counts(f), *count = counts;
        VEC(LLVMValueRef) found = {0};
        struct cases cases;
        for (LLVMBasicBlockRef at = LLVMGetFirstBasicBlock(f); at;
             at = LLVMGetNextBasicBlock(at), count++) {
            LLVMValueRef branch = LLVMGetBasicBlockTerminator(at);
            if (LLVMIsASwitchInst(branch) && *count >= LEAST_RUNS &&
                *count >= LEAST_RUNS_PER_CALL * counts[0] && find_cases(branch, &cases) &&
                is_spread(branch))
                vec_push(&found, branch);
        }
        for (size_t i = 0; i < found.count; i++) {
            find_cases(found.at[i], &cases);
            thread(f, found.at[i], cases);
        }
        free(counts);
        vec_free(&found);
    }
    return true;
}
