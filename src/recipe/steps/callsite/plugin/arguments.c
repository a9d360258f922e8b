/* Arguments that a call site always passes alike: a flag, an element's size, a divisor. Training
 * finds them, and the final build specialises the clone behind a test. */
#include "recipe/steps/callsite/plugin/passes.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

/* Another workload may pass other values, so the general code must not look cold. */
enum { FIXED_ODDS = 63 };

static bool has_copied_parameter(LLVMValueRef function)
{
    unsigned byval = LLVMGetEnumAttributeKindForName("byval", strlen("byval"));
    for (unsigned i = 0; i < LLVMCountParams(function); i++)
        if (LLVMGetEnumAttributeAtIndex(function, i + 1, byval))
            return true;
    return false;
}

bool argument_can_be_fixed(LLVMValueRef function, unsigned position)
{
    if (position >= LLVMCountParams(function) ||
        LLVMIsFunctionVarArg(LLVMGlobalGetValueType(function)) || has_copied_parameter(function))
        return false;
    LLVMTypeRef type = LLVMTypeOf(LLVMGetParam(function, position));
    return LLVMGetTypeKind(type) == LLVMIntegerTypeKind && LLVMGetIntTypeWidth(type) <= 64;
}

static bool all_can_be_fixed(LLVMValueRef function, const plan_arguments *arguments)
{
    for (size_t i = 0; i < arguments->count; i++)
        if (!argument_can_be_fixed(function, arguments->at[i].position))
            return false;
    return arguments->count > 0;
}

static LLVMValueRef first_after_allocas(LLVMValueRef function)
{
    LLVMValueRef at = ir_first(function);
    while (LLVMIsAAllocaInst(at))
        at = LLVMGetNextInstruction(at);
    return at;
}

/* Builds before `at`, on the function's first line. */
static LLVMBuilderRef start_building(LLVMValueRef function, LLVMValueRef at)
{
    LLVMContextRef context = LLVMGetTypeContext(LLVMTypeOf(function));
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(context);
    LLVMPositionBuilderBefore(builder, at);
    LLVMMetadataRef scope = LLVMGetSubprogram(function);
    if (scope)
        LLVMSetCurrentDebugLocation2(
            builder, LLVMDIBuilderCreateDebugLocation(context, LLVMDISubprogramGetLine(scope), 0,
                                                      scope, NULL));
    return builder;
}

/* The argument may be undefined at calls that do not use it. */
static LLVMValueRef build_argument(LLVMBuilderRef builder, LLVMValueRef function, unsigned position)
{
    return LLVMBuildFreeze(builder, LLVMGetParam(function, position), "");
}

static void build_count(LLVMBuilderRef builder, LLVMValueRef record, unsigned count, unsigned index,
                        LLVMValueRef step)
{
    LLVMTypeRef word = LLVMInt32TypeInContext(LLVMGetTypeContext(LLVMTypeOf(step)));
    LLVMValueRef operands[] = {record, LLVMConstInt(LLVMTypeOf(step), count, false),
                               LLVMConstInt(word, count, false), LLVMConstInt(word, index, false),
                               step};
    ir_build_intrinsic(builder, "llvm.instrprof.increment.step", NULL, 0, operands,
                       COUNT(operands));
}

/* As watch_digest(). */
static LLVMValueRef build_digest(LLVMBuilderRef builder, LLVMValueRef value)
{
    LLVMTypeRef type = LLVMTypeOf(value);
    LLVMValueRef mixed = LLVMBuildMul(builder, value, LLVMConstInt(type, WATCH_MULTIPLIER, 0), "");
    return LLVMBuildLShr(builder, LLVMBuildMul(builder, mixed, mixed, ""),
                         LLVMConstInt(type, WATCH_SHIFT, false), "");
}

void arguments_watch(LLVMValueRef function, const struct plan_clone *clone, const char *name)
{
    if (!all_can_be_fixed(function, &clone->watched))
        return;
    LLVMBuilderRef builder = start_building(function, first_after_allocas(function));
    LLVMTypeRef wide = LLVMInt64TypeInContext(LLVMGetTypeContext(LLVMTypeOf(function)));
    LLVMValueRef record = shim_add_record(function, name);
    unsigned count = 1 + 2 * clone->watched.count;
    build_count(builder, record, count, 0, LLVMConstInt(wide, 1, false));
    for (unsigned i = 0; i < clone->watched.count; i++) {
        LLVMValueRef value = LLVMBuildSExtOrBitCast(
            builder, build_argument(builder, function, clone->watched.at[i].position), wide, "");
        build_count(builder, record, count, 1 + 2 * i,
                    LLVMBuildAnd(builder, value, LLVMConstInt(wide, UINT32_MAX, false), ""));
        build_count(builder, record, count, 2 + 2 * i, build_digest(builder, value));
    }
    LLVMDisposeBuilder(builder);
}

static LLVMValueRef constant_for(LLVMValueRef function, struct plan_argument argument)
{
    LLVMTypeRef type = LLVMTypeOf(LLVMGetParam(function, argument.position));
    uint64_t mask = UINT64_MAX >> (64 - LLVMGetIntTypeWidth(type));
    return LLVMConstInt(type, (uint64_t)argument.value & mask, false);
}

static LLVMValueRef build_test(LLVMBuilderRef builder, LLVMValueRef function,
                               const plan_arguments *fixed)
{
    LLVMValueRef all = NULL;
    for (size_t i = 0; i < fixed->count; i++) {
        LLVMValueRef equal = LLVMBuildICmp(builder, LLVMIntEQ,
                                           build_argument(builder, function, fixed->at[i].position),
                                           constant_for(function, fixed->at[i]), "");
        all = all ? LLVMBuildAnd(builder, all, equal, "") : equal;
    }
    return all;
}

static void build_hand_over(LLVMBuilderRef builder, LLVMValueRef function, LLVMValueRef to)
{
    LLVMTypeRef type = LLVMGlobalGetValueType(function);
    LLVMValueRef *parameters = xcalloc(LLVMCountParams(function), sizeof *parameters);
    LLVMGetParams(function, parameters);
    LLVMValueRef call =
        LLVMBuildCall2(builder, type, to, parameters, LLVMCountParams(function), "");
    shim_match_callee(call);
    LLVMSetTailCallKind(call, LLVMTailCallKindTail);
    if (LLVMGetTypeKind(LLVMGetReturnType(type)) == LLVMVoidTypeKind)
        LLVMBuildRetVoid(builder);
    else
        LLVMBuildRet(builder, call);
    free(parameters);
}

LLVMValueRef arguments_fix(LLVMValueRef function, const struct plan_clone *clone)
{
    if (!all_can_be_fixed(function, &clone->fixed))
        return NULL;
    LLVMValueRef fixed = shim_clone_function(function, text_format("%s.fixed", ir_name(function)));
    LLVMSetVisibility(fixed, LLVMDefaultVisibility);
    LLVMSetLinkage(fixed, LLVMInternalLinkage);
    for (size_t i = 0; i < clone->fixed.count; i++)
        LLVMReplaceAllUsesWith(LLVMGetParam(fixed, clone->fixed.at[i].position),
                               constant_for(fixed, clone->fixed.at[i]));

    LLVMBasicBlockRef general = shim_split_block(first_after_allocas(function));
    LLVMBasicBlockRef special =
        LLVMAppendBasicBlockInContext(LLVMGetTypeContext(LLVMTypeOf(function)), function, "");
    LLVMValueRef jump = LLVMGetBasicBlockTerminator(LLVMGetFirstBasicBlock(function));
    LLVMBuilderRef builder = start_building(function, jump);
    LLVMValueRef test = build_test(builder, function, &clone->fixed);
    ir_set_weights(LLVMBuildCondBr(builder, test, special, general), (uint32_t[]){FIXED_ODDS, 1});
    LLVMInstructionEraseFromParent(jump);
    LLVMPositionBuilderAtEnd(builder, special);
    build_hand_over(builder, function, fixed);
    LLVMDisposeBuilder(builder);
    return fixed;
}

static bool passes_fixed(LLVMValueRef call, LLVMValueRef function, const plan_arguments *fixed)
{
    for (size_t i = 0; i < fixed->count; i++)
        if (LLVMGetOperand(call, fixed->at[i].position) != constant_for(function, fixed->at[i]))
            return false;
    return true;
}

void arguments_shortcut(LLVMValueRef function, const struct plan_clone *clone, LLVMValueRef fixed)
{
    for (LLVMUseRef use = LLVMGetFirstUse(function), next; use; use = next) {
        next = LLVMGetNextUse(use);
        LLVMValueRef user = LLVMGetUser(use);
        if (ir_is_call(user) && ir_callee(user) == function &&
            passes_fixed(user, function, &clone->fixed))
            shim_set_callee(user, fixed);
    }
}
