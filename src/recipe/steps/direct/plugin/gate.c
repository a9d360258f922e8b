#include "recipe/steps/direct/plugin/gate.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

static LLVMValueRef unsure_count(LLVMModuleRef code)
{
    static const char name[] = "temper.unsure";
    LLVMValueRef count = LLVMGetNamedGlobal(code, name);
    if (!count) {
        count = LLVMAddGlobal(code, LLVMInt32TypeInContext(LLVMGetModuleContext(code)), name);
        ir_hide(count, LLVMExternalLinkage);
    }
    return count;
}

static LLVMValueRef build_count(LLVMBuilderRef builder, LLVMModuleRef code)
{
    LLVMValueRef count = unsure_count(code);
    return LLVMBuildLoad2(builder, LLVMGlobalGetValueType(count), count, "");
}

/* LLVM takes an alias and its function for one address, so it must not see what is loaded. */
static LLVMValueRef build_opaque_load(LLVMBuilderRef builder, LLVMModuleRef code,
                                      LLVMValueRef address)
{
    LLVMValueRef slot = LLVMAddGlobal(code, LLVMTypeOf(address), "temper.address");
    LLVMSetLinkage(slot, LLVMPrivateLinkage);
    LLVMSetGlobalConstant(slot, true);
    LLVMSetInitializer(slot, address);
    LLVMValueRef load = LLVMBuildLoad2(builder, LLVMTypeOf(address), slot, "");
    LLVMSetVolatile(load, true);
    return load;
}

/* The loader looks up the symbol's name. A private alias stands for this library's code. */
static LLVMValueRef build_is_own(LLVMBuilderRef builder, LLVMModuleRef code,
                                 const struct symbol *symbol)
{
    LLVMValueRef function = ir_find(code, symbol->function->name);
    LLVMValueRef own = ir_add_alias(function, "temper.own", LLVMExternalLinkage);
    LLVMSetLinkage(own, LLVMPrivateLinkage);
    LLVMValueRef found = build_opaque_load(builder, code, ir_find(code, symbol->name));
    return LLVMBuildICmp(builder, LLVMIntEQ, found, build_opaque_load(builder, code, own), "");
}

void gate_add_checks(const struct library *library, const struct module *module, LLVMModuleRef code)
{
    if (!module->checks)
        return;
    LLVMContextRef context = LLVMGetModuleContext(code);
    LLVMValueRef count = unsure_count(code);
    LLVMTypeRef type = LLVMGlobalGetValueType(count);
    if (module == library->first_checking)
        LLVMSetInitializer(count, LLVMConstInt(type, library->checking_modules, false));
    LLVMValueRef constructor = shim_add_first_constructor(code, "temper.check_functions");
    ir_set(constructor, "nounwind");
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(context);
    LLVMPositionBuilderAtEnd(builder, LLVMAppendBasicBlockInContext(context, constructor, ""));
    LLVMValueRef all_own = LLVMConstAllOnes(LLVMInt1TypeInContext(context));
    for (size_t i = 0; i < module->symbols.count; i++)
        if (module->symbols.at[i]->checked)
            all_own = LLVMBuildAnd(builder, all_own,
                                   build_is_own(builder, code, module->symbols.at[i]), "");
    LLVMValueRef done = LLVMBuildZExt(builder, all_own, type, "");
    LLVMBuildStore(builder, LLVMBuildSub(builder, build_count(builder, code), done, ""), count);
    LLVMBuildRetVoid(builder);
    LLVMDisposeBuilder(builder);
}

static LLVMValueRef build_is_sure(LLVMBuilderRef builder, LLVMValueRef function)
{
    ir_unset(function, "memory");
    return LLVMBuildIsNull(builder, build_count(builder, LLVMGetGlobalParent(function)), "");
}

static bool takes_copies(LLVMValueRef function)
{
    unsigned byval = LLVMGetEnumAttributeKindForName("byval", strlen("byval"));
    for (unsigned i = 1; i <= LLVMCountParams(function); i++)
        if (LLVMGetEnumAttributeAtIndex(function, i, byval))
            return true;
    return false;
}

/* A new block of `function` that hands its arguments to `body`. LLVM is left to choose the jump for
 * arguments in memory: where it must make one, it copies them over themselves. */
static LLVMBasicBlockRef build_jump(LLVMBuilderRef builder, LLVMValueRef function,
                                    LLVMValueRef body)
{
    LLVMTypeRef type = LLVMGlobalGetValueType(function);
    LLVMBasicBlockRef block = LLVMAppendBasicBlockInContext(LLVMGetTypeContext(type), function, "");
    unsigned count = LLVMCountParams(function);
    LLVMValueRef *arguments = xcalloc(count + 1, sizeof *arguments);
    LLVMGetParams(function, arguments);
    LLVMPositionBuilderAtEnd(builder, block);
    LLVMValueRef call = LLVMBuildCall2(builder, type, body, arguments, count, "");
    free(arguments);
    shim_match_callee(call);
    ir_set(call, "noinline");
    LLVMSetTailCallKind(call,
                        takes_copies(function) ? LLVMTailCallKindTail : LLVMTailCallKindMustTail);
    if (LLVMGetTypeKind(LLVMGetReturnType(type)) == LLVMVoidTypeKind)
        LLVMBuildRetVoid(builder);
    else
        LLVMBuildRet(builder, call);
    return block;
}

/* Only in the first block are they part of the frame. */
static void take_variables(LLVMBuilderRef builder, LLVMBasicBlockRef from)
{
    for (LLVMValueRef at = LLVMGetFirstInstruction(from), next; at; at = next) {
        next = LLVMGetNextInstruction(at);
        if (LLVMIsAAllocaInst(at) && LLVMIsAConstantInt(LLVMGetOperand(at, 0))) {
            LLVMInstructionRemoveFromParent(at);
            LLVMInsertIntoBuilder(builder, at);
        }
    }
}

void gate_function(LLVMValueRef function, LLVMValueRef open, LLVMValueRef direct)
{
    LLVMContextRef context = LLVMGetTypeContext(LLVMTypeOf(function));
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(context);
    LLVMMetadataRef scope = LLVMGetSubprogram(function);
    if (scope)
        LLVMSetCurrentDebugLocation2(
            builder, LLVMDIBuilderCreateDebugLocation(context, LLVMDISubprogramGetLine(scope), 0,
                                                      scope, NULL));
    LLVMBasicBlockRef body = LLVMGetEntryBasicBlock(function);
    LLVMBasicBlockRef fast = direct ? build_jump(builder, function, direct) : body;
    LLVMBasicBlockRef slow = build_jump(builder, function, open);
    LLVMPositionBuilderAtEnd(builder, LLVMInsertBasicBlockInContext(context, body, ""));
    if (!direct)
        take_variables(builder, body);
    LLVMValueRef branch = LLVMBuildCondBr(builder, build_is_sure(builder, function), fast, slow);
    ir_set_weights(branch, (uint32_t[]){GUARD_ODDS, 1});
    LLVMDisposeBuilder(builder);
    shim_drop_unreachable(function);
}

LLVMValueRef gate_call(LLVMValueRef call)
{
    LLVMBasicBlockRef block = LLVMGetInstructionParent(call);
    LLVMValueRef copy = shim_guard_call(call, LLVMGetCalledValue(call), GUARD_ODDS, 1);
    LLVMValueRef branch = LLVMGetBasicBlockTerminator(block);
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(LLVMGetTypeContext(LLVMTypeOf(call)));
    LLVMPositionBuilderBefore(builder, branch);
    LLVMSetCondition(branch, build_is_sure(builder, LLVMGetBasicBlockParent(block)));
    LLVMDisposeBuilder(builder);
    return copy;
}
