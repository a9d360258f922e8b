/* Short copies and comparisons of varying length. LLVM inlines them only for the exact lengths seen
 * in training. Any length from W to 2W is covered by two overlapping accesses of W bytes, the head
 * and the tail, so this inlines the ranges of lengths that are common at a hot call. */
#include "plugin/passes.h"

#include <llvm-c/DebugInfo.h>
#include <llvm-c/Target.h>

enum { MAX_RANGES = 2 };

/* A range must take this many calls, and a third of those that earlier ranges left. */
enum { LEAST_CALLS = 10000 };

enum operation { OPERATION_NONE, OPERATION_COPY, OPERATION_ORDER, OPERATION_EQUALITY };

static const unsigned widest[] = {
    [OPERATION_COPY] = 64, [OPERATION_ORDER] = 8, [OPERATION_EQUALITY] = 16};

static enum operation operation_of(LLVMValueRef instruction)
{
    if (LLVMIsAMemCpyInst(instruction) || LLVMIsAMemMoveInst(instruction))
        return LLVMIsNull(LLVMGetOperand(instruction, 3)) ? OPERATION_COPY : OPERATION_NONE;
    LLVMValueRef callee = LLVMIsACallInst(instruction) ? ir_callee(instruction) : NULL;
    if (!callee || ir_is_musttail(instruction))
        return OPERATION_NONE;
    return text_equal(ir_name(callee), "memcmp") ? OPERATION_ORDER
           : text_equal(ir_name(callee), "bcmp") ? OPERATION_EQUALITY
                                                 : OPERATION_NONE;
}

static LLVMValueRef build_tail(LLVMBuilderRef builder, LLVMValueRef call, unsigned operand,
                               unsigned width)
{
    LLVMValueRef length = LLVMGetOperand(call, 2);
    LLVMValueRef offset =
        LLVMBuildSub(builder, length, LLVMConstInt(LLVMTypeOf(length), width, false), "");
    return LLVMBuildGEP2(builder, LLVMInt8TypeInContext(LLVMGetTypeContext(LLVMTypeOf(length))),
                         LLVMGetOperand(call, operand), &offset, 1, "");
}

static LLVMValueRef build_load(LLVMBuilderRef builder, LLVMTypeRef type, LLVMValueRef address)
{
    LLVMValueRef load = LLVMBuildLoad2(builder, type, address, "");
    LLVMSetAlignment(load, 1);
    return load;
}

/* Both loads come first, so the two sides may overlap. */
static void build_copy(LLVMBuilderRef builder, LLVMValueRef call, unsigned width)
{
    LLVMContextRef context = LLVMGetTypeContext(LLVMTypeOf(call));
    LLVMTypeRef type = width <= 8 ? LLVMIntTypeInContext(context, 8 * width)
                                  : LLVMVectorType(LLVMInt8TypeInContext(context), width);
    LLVMValueRef head = build_load(builder, type, LLVMGetOperand(call, 1));
    LLVMValueRef tail = build_load(builder, type, build_tail(builder, call, 1, width));
    LLVMSetAlignment(LLVMBuildStore(builder, head, LLVMGetOperand(call, 0)), 1);
    LLVMSetAlignment(LLVMBuildStore(builder, tail, build_tail(builder, call, 0, width)), 1);
}

static LLVMValueRef build_big_endian(LLVMBuilderRef builder, LLVMValueRef word)
{
    if (LLVMGetIntTypeWidth(LLVMTypeOf(word)) == 8)
        return word;
    LLVMTypeRef type = LLVMTypeOf(word);
    return ir_build_intrinsic(builder, "llvm.bswap", &type, 1, &word, 1);
}

static LLVMValueRef build_comparison(LLVMBuilderRef builder, LLVMValueRef call, unsigned width)
{
    LLVMTypeRef type = LLVMIntTypeInContext(LLVMGetTypeContext(LLVMTypeOf(call)), 8 * width);
    LLVMValueRef heads[2], tails[2], words[2];
    for (unsigned i = 0; i < 2; i++) {
        heads[i] = build_load(builder, type, LLVMGetOperand(call, i));
        tails[i] = build_load(builder, type, build_tail(builder, call, i, width));
    }
    if (operation_of(call) == OPERATION_EQUALITY) {
        LLVMValueRef differ = LLVMBuildOr(builder, LLVMBuildXor(builder, heads[0], heads[1], ""),
                                          LLVMBuildXor(builder, tails[0], tails[1], ""), "");
        return LLVMBuildZExt(builder, LLVMBuildIsNotNull(builder, differ, ""), LLVMTypeOf(call),
                             "");
    }
    LLVMValueRef same = LLVMBuildICmp(builder, LLVMIntEQ, heads[0], heads[1], "");
    for (unsigned i = 0; i < 2; i++)
        words[i] =
            build_big_endian(builder, LLVMBuildSelect(builder, same, tails[i], heads[i], ""));
    return ir_build_intrinsic(builder, "llvm.ucmp", (LLVMTypeRef[]){LLVMTypeOf(call), type}, 2,
                              words, 2);
}

/* Leaves the call for lengths outside the range. */
static void inline_range(LLVMValueRef call, unsigned width, double share)
{
    LLVMContextRef context = LLVMGetTypeContext(LLVMTypeOf(call));
    LLVMBasicBlockRef before = LLVMGetInstructionParent(call), other = shim_split_block(call);
    LLVMBasicBlockRef after = shim_split_block(LLVMGetNextInstruction(call));
    LLVMBasicBlockRef within = LLVMInsertBasicBlockInContext(context, other, "");
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(context);
    LLVMSetCurrentDebugLocation2(builder, LLVMInstructionGetDebugLoc(call));

    LLVMInstructionEraseFromParent(LLVMGetBasicBlockTerminator(before));
    LLVMPositionBuilderAtEnd(builder, before);
    LLVMValueRef length = LLVMGetOperand(call, 2),
                 least = LLVMConstInt(LLVMTypeOf(length), width, 0);
    LLVMValueRef fits =
        LLVMBuildICmp(builder, LLVMIntULE, LLVMBuildSub(builder, length, least, ""), least, "");
    uint32_t odds = share * 100;
    ir_set_weights(LLVMBuildCondBr(builder, fits, within, other), (uint32_t[]){odds, 101 - odds});

    LLVMPositionBuilderAtEnd(builder, within);
    LLVMValueRef result = NULL;
    if (operation_of(call) == OPERATION_COPY)
        build_copy(builder, call, width);
    else
        result = build_comparison(builder, call, width);
    LLVMBuildBr(builder, after);
    if (result) {
        LLVMPositionBuilderBeforeInstrAndDbgRecords(builder, LLVMGetFirstInstruction(after));
        LLVMValueRef either = LLVMBuildPhi(builder, LLVMTypeOf(call), "");
        LLVMReplaceAllUsesWith(call, either);
        LLVMAddIncoming(either, (LLVMValueRef[]){result, call},
                        (LLVMBasicBlockRef[]){within, other}, 2);
    }
    LLVMDisposeBuilder(builder);
}

/* A profile has each length up to 8, each power of 2, and 2^N + 1 for those between two powers. */
static bool covers(unsigned width, uint64_t length)
{
    return length >= width && length <= 2 * width;
}

static void inline_common_ranges(LLVMValueRef call, enum operation operation)
{
    struct profiled_value lengths[MAX_VALUES];
    uint64_t total;
    unsigned count = ir_values(call, VALUES_LENGTHS, lengths, &total);
    for (unsigned ranges = 0; ranges < MAX_RANGES; ranges++) {
        unsigned best = 0;
        uint64_t most = 0;
        for (unsigned width = 1; width <= widest[operation]; width *= 2) {
            uint64_t calls = 0;
            for (unsigned i = 0; i < count; i++)
                calls += covers(width, lengths[i].value) ? lengths[i].count : 0;
            if (calls >= most)
                most = calls, best = width;
        }
        if (most < LEAST_CALLS || most < total / 3 || most > total)
            return;
        inline_range(call, best, (double)most / total);
        ir_drop_profile(call);
        total -= most;
        for (unsigned i = 0; i < count; i++)
            if (covers(best, lengths[i].value))
                lengths[i].count = 0;
    }
}

bool memops_inline(LLVMModuleRef module, const char *value)
{
    (void)value;
    if (LLVMByteOrder(LLVMGetModuleDataLayout(module)) != LLVMLittleEndian)
        return true;
    for (LLVMValueRef f = ir_first_function(module); f; f = ir_next_function(f)) {
        if (ir_has(f, "optnone") || ir_has(f, "optsize"))
            continue;
        for (LLVMValueRef at = ir_first(f); at; at = ir_next(at)) {
            enum operation operation = operation_of(at);
            if (operation != OPERATION_NONE)
                inline_common_ranges(at, operation);
        }
    }
    return true;
}
