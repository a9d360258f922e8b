#include "recipe/steps/lipo/plugin/passes.h"

#include <llvm-c/BitWriter.h>
#include <llvm-c/Comdat.h>
#include <llvm-c/Target.h>
#include <string.h>

/* Larger constants are shared rather than copied. */
enum { MAX_COPIED_BYTES = 1024 };

static bool all_globals(LLVMValueRef constant, bool (*holds)(LLVMValueRef global))
{
    if (LLVMIsAGlobalValue(constant))
        return holds(constant);
    for (int i = 0; i < LLVMGetNumOperands(constant); i++)
        if (!all_globals(LLVMGetOperand(constant, i), holds))
            return false;
    return !LLVMIsABlockAddress(constant);
}

static bool never(LLVMValueRef global)
{
    (void)global;
    return false;
}

static bool is_copied_constant(LLVMValueRef global)
{
    if (!LLVMIsAGlobalVariable(global) || !ir_is_local(global) || !LLVMIsGlobalConstant(global) ||
        LLVMGetUnnamedAddress(global) == LLVMNoUnnamedAddr)
        return false;
    LLVMTargetDataRef layout = LLVMGetModuleDataLayout(LLVMGetGlobalParent(global));
    const char *section = LLVMGetSection(global);
    return !(section && *section) &&
           LLVMABISizeOfType(layout, LLVMGlobalGetValueType(global)) <= MAX_COPIED_BYTES &&
           all_globals(LLVMGetInitializer(global), never);
}

static bool can_be_named_elsewhere(LLVMValueRef global)
{
    if (is_copied_constant(global))
        return true;
    if (LLVMIsAGlobalIFunc(global) || (LLVMIsAGlobalVariable(global) && LLVMIsThreadLocal(global)))
        return false;
    return *ir_name(global) &&
           !(ir_is_local(global) && LLVMIsAGlobalObject(global) && LLVMGetComdat(global));
}

static bool is_portable(LLVMValueRef operand)
{
    /* Assembly may name a static. */
    if (LLVMIsAInlineAsm(operand)) {
        size_t length;
        LLVMGetInlineAsmAsmString(operand, &length);
        return length == 0;
    }
    return !LLVMIsAConstant(operand) || all_globals(operand, can_be_named_elsewhere);
}

bool lipo_can_export(LLVMValueRef function)
{
    if (!ir_can_copy(function) || ir_is_odr(function) || ir_has(function, "noinline") ||
        LLVMIsFunctionVarArg(LLVMGlobalGetValueType(function)))
        return false;
    for (LLVMValueRef at = ir_first(function); at; at = ir_next(at))
        for (int i = 0; i < LLVMGetNumOperands(at); i++)
            if (!is_portable(LLVMGetOperand(at, i)))
                return false;
    return true;
}

struct exports {
    LLVMModuleRef module, copy;
    struct map bodies;         /* by name */
    VEC(LLVMValueRef) aliased; /* in `module` */
};

static bool is_kept(void *context, LLVMValueRef global)
{
    const struct exports *exports = context;
    const char *name = ir_name(global);
    return map_get(&exports->bodies, name, strlen(name)) || is_copied_constant(global);
}

static void drop_unused(LLVMModuleRef copy)
{
    LLVMSetModuleInlineAsm2(copy, "", 0);
    for (LLVMValueRef ifunc; (ifunc = LLVMGetFirstGlobalIFunc(copy));)
        LLVMEraseGlobalIFunc(ifunc);
    for (LLVMValueRef at = LLVMGetFirstFunction(copy), next; at; at = next) {
        next = LLVMGetNextFunction(at);
        if (LLVMIsDeclaration(at) && !LLVMGetFirstUse(at))
            LLVMDeleteFunction(at);
    }
    for (LLVMValueRef at = LLVMGetFirstGlobal(copy), next; at; at = next) {
        next = LLVMGetNextGlobal(at);
        if (!LLVMGetFirstUse(at))
            LLVMDeleteGlobal(at);
    }
}

static const char *alias_stem(LLVMValueRef global)
{
    return text_format(ALIAS_PREFIX "%s" LIPO_ALIAS, ir_name(global));
}

static void refer_by_alias(struct exports *exports, LLVMValueRef declaration, LLVMValueRef original)
{
    ir_rename(declaration, alias_stem(original));
    LLVMSetVisibility(declaration, LLVMHiddenVisibility);
    shim_make_weak(declaration);
    vec_push(&exports->aliased, original);
}

/* Importing must not make a program need a symbol that it did not need before, so references are
 * weak. Only those stay strong that the exporting file's own object may not pull from a library. */
static void refer_by_name(LLVMValueRef declaration, LLVMValueRef original)
{
    LLVMLinkage linkage = LLVMGetLinkage(original);
    if (linkage == LLVMLinkOnceODRLinkage || linkage == LLVMLinkOnceAnyLinkage)
        LLVMSetLinkage(original, ir_is_odr(original) ? LLVMWeakODRLinkage : LLVMWeakAnyLinkage);
    LLVMSetVisibility(declaration, LLVMDefaultVisibility);
    shim_make_weak(declaration);
    bool from_runtime =
        LLVMIsAFunction(original) && linkage == LLVMExternalLinkage &&
        LLVMIsDeclaration(original) &&
        (text_starts(ir_name(original), "__") || shim_is_library_function(original));
    if (from_runtime || linkage == LLVMAvailableExternallyLinkage)
        LLVMSetLinkage(declaration, LLVMExternalLinkage);
}

static void refer(struct exports *exports, LLVMValueRef global)
{
    if (!LLVMIsDeclaration(global) || text_starts(ir_name(global), "llvm."))
        return;
    LLVMValueRef original = ir_find(exports->module, ir_name(global));
    if (ir_is_local(original))
        refer_by_alias(exports, global, original);
    else
        refer_by_name(global, original);
}

/* A body is only ever called. Whatever names its function gets the real one. */
static void detach_body(struct exports *exports, LLVMValueRef body)
{
    LLVMValueRef original = ir_find(exports->module, ir_name(body));
    const char *alias = alias_stem(original);
    ir_rename(body, text_format("%s" LIPO_BODY, alias));
    bool bound = shim_binds_locally(original);
    LLVMValueRef real = ir_reference(exports->copy, bound ? alias : ir_name(original), body);
    if (!bound)
        refer_by_name(real, original);
    LLVMReplaceAllUsesWith(body, real);
    ir_hide(body, LLVMExternalLinkage);
    char *name = shim_profile_name(original);
    ir_set_text(body, LIPO_NAME, name);
    free(name);
    vec_push(&exports->aliased, original);
}

static void make_exports(struct exports *exports)
{
    LLVMModuleRef copy = exports->copy = shim_clone_module(exports->module, is_kept, exports);
    drop_unused(copy);
    for (LLVMValueRef at = LLVMGetFirstFunction(copy); at; at = LLVMGetNextFunction(at))
        refer(exports, at);
    for (LLVMValueRef at = LLVMGetFirstGlobal(copy); at; at = LLVMGetNextGlobal(at))
        refer(exports, at);
    for (LLVMValueRef body = ir_first_function(copy); body; body = ir_next_function(body))
        detach_body(exports, body);
}

static void add_digest(LLVMValueRef global, const char *digest)
{
    const char *name = ir_name(global);
    bool body = text_ends(name, LIPO_ALIAS LIPO_BODY);
    if (body || text_ends(name, LIPO_ALIAS))
        ir_rename(global, text_format("%.*s.%s%s", (int)(strlen(name) - body * strlen(LIPO_BODY)),
                                      name, digest, body ? LIPO_BODY : ""));
}

/* Returns the digest. It is of the text, since bitcode also lists what the compiler has met
 * elsewhere, which differs between a source and its kept parse. */
static const char *name_by_digest(LLVMModuleRef copy)
{
    LLVMSetModuleIdentifier(copy, "", 0);
    char *text = LLVMPrintModuleToString(copy);
    const char *digest = ir_digest(text, strlen(text));
    LLVMDisposeMessage(text);
    for (LLVMValueRef at = LLVMGetFirstFunction(copy); at; at = LLVMGetNextFunction(at))
        add_digest(at, digest);
    for (LLVMValueRef at = LLVMGetFirstGlobal(copy); at; at = LLVMGetNextGlobal(at))
        add_digest(at, digest);
    return digest;
}

bool lipo_export(LLVMModuleRef module, const struct strings *functions, const char *output)
{
    struct exports exports = {.module = module};
    for (size_t i = 0; i < functions->count; i++) {
        const char *name = functions->at[i];
        LLVMValueRef function = LLVMGetNamedFunction(module, name);
        if (function && lipo_can_export(function))
            map_put(&exports.bodies, name, strlen(name));
    }
    make_exports(&exports);

    const char *digest = name_by_digest(exports.copy);
    LLVMMemoryBufferRef bitcode = LLVMWriteBitcodeToMemoryBuffer(exports.copy);
    /* Weak, because a program may hold one source twice. The first copy then serves for both. */
    for (size_t i = 0; i < exports.aliased.count; i++) {
        LLVMValueRef global = exports.aliased.at[i];
        ir_add_alias(global, text_format("%s.%s", alias_stem(global), digest), LLVMWeakAnyLinkage);
    }
    bool ok = !output || ir_write(output, bitcode);
    LLVMDisposeMemoryBuffer(bitcode);
    LLVMDisposeModule(exports.copy);
    vec_free(&exports.aliased);
    map_free(&exports.bodies);
    return ok;
}
