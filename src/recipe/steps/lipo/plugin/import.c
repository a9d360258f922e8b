#include "base/table.h"
#include "profile/names.h"
#include "recipe/steps/lipo/plugin/passes.h"

#include <llvm-c/DebugInfo.h>
#include <llvm-c/Linker.h>
#include <string.h>

struct import {
    LLVMModuleRef module;
    uint64_t hot_count;
    struct table bodies;       /* by the hash of their functions' names in profiles */
    VEC(LLVMValueRef) callers; /* the file's own functions, and then the bodies that they reach */
};

static bool is_body(LLVMValueRef function)
{
    return text_ends(ir_name(function), LIPO_BODY) && strstr(ir_name(function), LIPO_ALIAS ".");
}

static LLVMValueRef alias_of(LLVMValueRef body)
{
    const char *name = ir_name(body);
    return ir_reference(LLVMGetGlobalParent(body),
                        text_copy(name, strlen(name) - strlen(LIPO_BODY)), body);
}

static bool link_exports(LLVMModuleRef module, const char *path)
{
    LLVMModuleRef exports = ir_read(LLVMGetModuleContext(module), path);
    if (!exports)
        return false;
    if (!text_equal(LLVMGetTarget(exports), LLVMGetTarget(module))) {
        LLVMDisposeModule(exports);
        return true;
    }
    if (!LLVMGetNamedMetadataNumOperands(module, "llvm.dbg.cu"))
        LLVMStripModuleDebugInfo(exports);
    return !LLVMLinkModules2(module, exports) || fail("cannot import '%s'", path);
}

static void call_body(struct import *import, LLVMValueRef call, LLVMValueRef body)
{
    if (LLVMGetLinkage(body) != LLVMAvailableExternallyLinkage) {
        LLVMSetLinkage(body, LLVMAvailableExternallyLinkage);
        vec_push(&import->callers, body);
    }
    shim_set_callee(call, body);
}

static LLVMValueRef find_body(const struct import *import, uint64_t hash, LLVMValueRef call)
{
    LLVMValueRef body = (LLVMValueRef)table_get(&import->bodies, hash).pointer;
    return body && LLVMGlobalGetValueType(body) == LLVMGetCalledFunctionType(call) &&
                   LLVMGetFunctionCallConv(body) == LLVMGetInstructionCallConv(call)
               ? body
               : NULL;
}

static void connect_direct(struct import *import, LLVMValueRef call, LLVMValueRef callee)
{
    if (!LLVMIsDeclaration(callee))
        return;
    const char *name = ir_name(callee);
    /* Only a body calls an alias, and the test that led to that body covers its whole file. */
    LLVMValueRef body = LLVMGetNamedFunction(import->module, text_format("%s" LIPO_BODY, name));
    if (body && is_body(body))
        call_body(import, call, body);
    else if ((body = find_body(import, name_hash(name, strlen(name)), call)))
        call_body(import, shim_guard_call(call, alias_of(body), GUARD_ODDS, 1), body);
}

static void connect_indirect(struct import *import, LLVMValueRef call)
{
    struct profiled_value targets[MAX_VALUES];
    uint64_t total;
    unsigned count = ir_values(call, VALUES_TARGETS, targets, &total), done = 0;
    for (; done < count; done++) {
        uint64_t calls = targets[done].count;
        LLVMValueRef body = find_body(import, targets[done].value, call);
        if (!body || calls < import->hot_count || calls > total || calls < total / 3)
            break;
        uint32_t odds = (double)calls / total * GUARD_ODDS;
        LLVMValueRef direct = shim_guard_call(call, alias_of(body), odds, GUARD_ODDS - odds + 1);
        ir_drop_profile(direct);
        call_body(import, direct, body);
        total -= calls;
    }
    if (done)
        ir_set_call_targets(call, targets + done, count - done, total);
}

static void connect_calls(struct import *import, LLVMValueRef caller)
{
    VEC(LLVMValueRef) hot = {0};
    uint64_t *counts = shim_block_counts(caller), *count = counts;
    for (LLVMValueRef at = ir_first(caller); at; at = ir_next(at)) {
        /* Block counts are derived from rounded odds, so allow for a little less. */
        if (ir_is_call(at) && *count > import->hot_count / 2)
            vec_push(&hot, at);
        count += LLVMIsATerminatorInst(at) != NULL;
    }
    for (size_t i = 0; i < hot.count; i++) {
        LLVMValueRef callee = ir_callee(hot.at[i]);
        if (callee)
            connect_direct(import, hot.at[i], callee);
        else
            connect_indirect(import, hot.at[i]);
    }
    free(counts);
    vec_free(&hot);
}

static void drop_unreached_bodies(LLVMModuleRef module)
{
    for (LLVMValueRef at = ir_first_function(module), next; at; at = next) {
        next = ir_next_function(at);
        if (is_body(at) && !LLVMGetFirstUse(at))
            LLVMDeleteFunction(at);
    }
}

bool lipo_import(LLVMModuleRef module, const struct strings *files, uint64_t hot_count)
{
    for (size_t i = 0; i < files->count; i++)
        if (!link_exports(module, files->at[i]))
            return false;
    struct import import = {.module = module, .hot_count = hot_count};
    for (LLVMValueRef f = ir_first_function(module); f; f = ir_next_function(f)) {
        const char *name = ir_text(f, LIPO_NAME);
        if (name)
            table_put(&import.bodies, name_hash(name, strlen(name)))->pointer = f;
        else if (!ir_has(f, "optnone"))
            vec_push(&import.callers, f);
    }
    for (size_t i = 0; i < import.callers.count; i++)
        connect_calls(&import, import.callers.at[i]);
    drop_unreached_bodies(module);
    vec_free(&import.callers);
    table_free(&import.bodies);
    return true;
}

void lipo_finish(LLVMModuleRef module)
{
    for (LLVMValueRef at = LLVMGetFirstFunction(module), next; at; at = next) {
        next = LLVMGetNextFunction(at);
        if (is_body(at)) {
            LLVMReplaceAllUsesWith(at, alias_of(at));
            LLVMDeleteFunction(at);
        }
    }
}
