/* Makes the copies that were chosen, and has each body call its own kind. All copies are hidden
 * rather than local, so that any module can name them. LTO makes them local where it can. */
#include "recipe/steps/direct/plugin/gate.h"

#include <string.h>

struct rewrite {
    const struct library *library;
    const struct module *module;
    LLVMModuleRef code;
};

typedef VEC(LLVMValueRef) call_list;

static const char DIRECT[] = "direct", OPEN[] = "open", ADDRESS[] = "address";

static const char *name_for(const struct symbol *function, const char *kind)
{
    return function->local
               ? text_format("%s.%s.%zu", function->name, kind, function->module->number)
               : text_format("%s.%s", function->name, kind);
}

static void erase_metadata(LLVMValueRef function, const char *kind)
{
    LLVMContextRef context = LLVMGetTypeContext(LLVMTypeOf(function));
    LLVMGlobalEraseMetadata(function, LLVMGetMDKindIDInContext(context, kind, strlen(kind)));
}

static LLVMValueRef add_copy(LLVMValueRef function, const struct symbol *symbol, const char *kind)
{
    LLVMValueRef copy = shim_clone_function(function, name_for(symbol, kind));
    ir_hide(copy, symbol->odr ? LLVMLinkOnceODRLinkage : LLVMExternalLinkage);
    LLVMSetUnnamedAddress(copy, LLVMGlobalUnnamedAddr);
    erase_metadata(copy, "PGOFuncName"); /* No pointer ever leads to it. */
    return copy;
}

/* The function of this name, declared as `call` would call it if the module lacks it. */
static LLVMValueRef declare(const struct rewrite *rewrite, const char *name, LLVMValueRef call,
                            LLVMVisibility visibility)
{
    LLVMValueRef function = ir_find(rewrite->code, name);
    if (!function) {
        function = LLVMAddFunction(rewrite->code, name, LLVMGetCalledFunctionType(call));
        LLVMSetFunctionCallConv(function, LLVMGetInstructionCallConv(call));
        LLVMSetVisibility(function, visibility);
    }
    return function;
}

static void call_copy(const struct rewrite *rewrite, LLVMValueRef call, const struct symbol *callee,
                      const char *kind)
{
    const char *name = name_for(callee->function, kind);
    shim_set_callee(call, declare(rewrite, name, call, LLVMHiddenVisibility));
}

static call_list calls_in(LLVMValueRef function)
{
    call_list calls = {0};
    for (LLVMValueRef at = ir_first(function); at; at = ir_next(at))
        if (ir_is_call(at))
            vec_push(&calls, at);
    return calls;
}

/* NULL if the module has something else under the target's name. */
static LLVMValueRef address_of(const struct rewrite *rewrite, const struct symbol *target,
                               LLVMValueRef call)
{
    if (target->local && target->module != rewrite->module)
        return declare(rewrite, name_for(target, ADDRESS), call, LLVMHiddenVisibility);
    LLVMValueRef address = declare(rewrite, target->name, call, LLVMDefaultVisibility);
    return ir_is_local(address) == target->local ? address : NULL;
}

/* LLVM would test for the usual targets too, but then call them by their names. */
static void promote_targets(const struct rewrite *rewrite, LLVMValueRef call)
{
    struct call_targets targets;
    unsigned usual = usual_targets(call, &targets), kept = 0;
    for (unsigned i = 0; i < targets.count; i++) {
        struct profiled_value seen = targets.at[i];
        const struct symbol *target = table_get(&rewrite->library->by_hash, seen.value).pointer;
        LLVMValueRef address =
            i < usual && is_called_directly(target) ? address_of(rewrite, target, call) : NULL;
        if (!address) {
            targets.at[kept++] = seen;
            continue;
        }
        uint32_t odds = (uint32_t)((double)seen.count / (double)targets.total * GUARD_ODDS);
        LLVMValueRef copy = shim_guard_call(call, address, odds, GUARD_ODDS - odds);
        ir_drop_profile(copy);
        call_copy(rewrite, copy, target, DIRECT);
        targets.total -= seen.count;
    }
    if (kept < targets.count)
        ir_set_call_targets(call, targets.at, kept, targets.total);
}

static void make_calls_direct(const struct rewrite *rewrite, LLVMValueRef function,
                              enum treatment treatment)
{
    call_list calls = calls_in(function);
    for (size_t i = 0; i < calls.count; i++) {
        LLVMValueRef call = calls.at[i];
        const struct symbol *callee = library_callee(rewrite->library, rewrite->module, call);
        if (is_called_directly(callee))
            call_copy(rewrite, treatment == TREATMENT_GATE ? call : gate_call(call), callee,
                      DIRECT);
        else if (treatment == TREATMENT_GATE && !LLVMIsAGlobalValue(LLVMGetCalledValue(call)))
            promote_targets(rewrite, call);
    }
    vec_free(&calls);
}

/* Without counts it is compiled as the plain build's code is, and stays away from the hot code. */
static void make_open(const struct rewrite *rewrite, LLVMValueRef function)
{
    erase_metadata(function, "prof");
    ir_unset(function, "hot");
    call_list calls = calls_in(function);
    for (size_t i = 0; i < calls.count; i++) {
        const struct symbol *callee =
            library_callee(rewrite->library, rewrite->module, calls.at[i]);
        ir_drop_profile(calls.at[i]);
        if (is_called_directly(callee) && !callee->replaceable && !callee->odr)
            call_copy(rewrite, calls.at[i], callee, OPEN);
    }
    vec_free(&calls);
}

/* See toolchain/meaning/interposition.h. */
static void pin(LLVMValueRef function)
{
    if (ir_has(function, "alwaysinline"))
        return;
    ir_set(function, "noinline");
    ir_set(function, "nobuiltin");
}

static void add_copies(const struct rewrite *rewrite, const struct symbol *symbol)
{
    LLVMValueRef function = ir_find(rewrite->code, symbol->name);
    if (symbol->called)
        add_copy(function, symbol, DIRECT);
    if (symbol->treatment == TREATMENT_GATE)
        add_copy(function, symbol, OPEN);
    if (symbol->compared && symbol->called)
        ir_add_alias(function, name_for(symbol, ADDRESS), LLVMExternalLinkage);
}

static void treat(const struct rewrite *rewrite, const struct symbol *symbol)
{
    LLVMValueRef function = ir_find(rewrite->code, symbol->name);
    LLVMValueRef direct = symbol->called ? ir_find(rewrite->code, name_for(symbol, DIRECT)) : NULL;
    if (symbol->treatment)
        make_calls_direct(rewrite, direct ? direct : function, symbol->treatment);
    if (symbol->treatment == TREATMENT_GATE) {
        LLVMValueRef open = ir_find(rewrite->code, name_for(symbol, OPEN));
        make_open(rewrite, open);
        gate_function(function, open, direct);
    }
    if (symbol->replaceable)
        pin(ir_find(rewrite->code, symbol->function->name));
}

static bool rewrite_module(const struct rewrite *rewrite, const char *output)
{
    const struct module *module = rewrite->module;
    for (size_t i = 0; i < module->symbols.count; i++)
        add_copies(rewrite, module->symbols.at[i]);
    for (size_t i = 0; i < module->symbols.count; i++)
        treat(rewrite, module->symbols.at[i]);
    gate_add_checks(rewrite->library, module, rewrite->code);
    if (!ir_verify(rewrite->code))
        return false;
    LLVMMemoryBufferRef bitcode = shim_bitcode_for_lto(rewrite->code);
    bool ok = ir_write(output, bitcode);
    LLVMDisposeMemoryBuffer(bitcode);
    return ok;
}

bool direct_calls_rewrite(const char *twins, const char *folder)
{
    struct library library = {0};
    if (!library_read(&library, twins, folder))
        return false;
    library_choose(&library);
    bool ok = true;
    for (size_t i = 0; ok && i < library.modules.count; i++) {
        const struct module *module = library.modules.at[i];
        LLVMContextRef context = LLVMContextCreate();
        struct rewrite rewrite = {&library, module, library_load(&library, module, context)};
        ok = rewrite.code && rewrite_module(&rewrite, text_format("%s/%zu", folder, i));
        LLVMContextDispose(context);
    }
    return ok;
}
