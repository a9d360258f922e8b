#include "plugin/ir.h"

#include "base/io/file.h"
#include "base/memory.h"
#include "profile/names.h"

#include <llvm-c/Analysis.h>
#include <llvm-c/BitReader.h>
#include <llvm-c/Comdat.h>
#include <sha2.h>
#include <string.h>

const char *ir_name(LLVMValueRef value)
{
    size_t length;
    const char *name = LLVMGetValueName2(value, &length);
    return length ? name : "";
}

void ir_rename(LLVMValueRef value, const char *name)
{
    LLVMSetValueName2(value, name, strlen(name));
}

LLVMValueRef ir_find(LLVMModuleRef module, const char *name)
{
    LLVMValueRef global = LLVMGetNamedFunction(module, name);
    if (!global)
        global = LLVMGetNamedGlobal(module, name);
    return global ? global : LLVMGetNamedGlobalAlias(module, name, strlen(name));
}

bool ir_is_local(LLVMValueRef global)
{
    LLVMLinkage linkage = LLVMGetLinkage(global);
    return linkage == LLVMInternalLinkage || linkage == LLVMPrivateLinkage;
}

bool ir_is_odr(LLVMValueRef global)
{
    LLVMLinkage linkage = LLVMGetLinkage(global);
    return linkage == LLVMLinkOnceODRLinkage || linkage == LLVMWeakODRLinkage;
}

void ir_hide(LLVMValueRef global, LLVMLinkage linkage)
{
    LLVMSetLinkage(global, linkage);
    LLVMSetVisibility(global, LLVMHiddenVisibility);
}

LLVMValueRef ir_add_alias(LLVMValueRef global, const char *name, LLVMLinkage linkage)
{
    LLVMValueRef alias =
        LLVMAddAlias2(LLVMGetGlobalParent(global), LLVMGlobalGetValueType(global),
                      LLVMGetPointerAddressSpace(LLVMTypeOf(global)), global, name);
    ir_hide(alias, linkage);
    return alias;
}

LLVMValueRef ir_reference(LLVMModuleRef module, const char *name, LLVMValueRef like)
{
    LLVMValueRef global = ir_find(module, name);
    if (!global) {
        global = LLVMAddFunction(module, name, LLVMGlobalGetValueType(like));
        LLVMSetFunctionCallConv(global, LLVMGetFunctionCallConv(like));
        ir_hide(global, LLVMExternalWeakLinkage);
    }
    return global;
}

bool ir_verify(LLVMModuleRef module)
{
    char *message;
    bool ok = !LLVMVerifyModule(module, LLVMReturnStatusAction, &message) ||
              fail("the plugin left invalid code: %s", message);
    LLVMDisposeMessage(message);
    return ok;
}

bool ir_write(const char *path, LLVMMemoryBufferRef bitcode)
{
    return file_write(path, LLVMGetBufferStart(bitcode), LLVMGetBufferSize(bitcode), OUTPUT_CACHED);
}

const char *ir_digest(const char *bytes, size_t size)
{
    char digits[SHA256_DIGEST_STRING_LENGTH];
    SHA256Data((const uint8_t *)bytes, size, digits);
    return text_copy(digits, 32);
}

LLVMModuleRef ir_read(LLVMContextRef context, const char *path)
{
    LLVMMemoryBufferRef bitcode;
    LLVMModuleRef module = NULL;
    char *message = NULL;
    if (!LLVMCreateMemoryBufferWithContentsOfFile(path, &bitcode, &message)) {
        LLVMParseBitcodeInContext(context, bitcode, &module, &message);
        LLVMDisposeMemoryBuffer(bitcode);
    }
    if (!module)
        fail("cannot read '%s': %s", path, message);
    LLVMDisposeMessage(message);
    return module;
}

const char *ir_source(LLVMModuleRef module)
{
    size_t length;
    const char *name = LLVMGetSourceFileName(module, &length);
    return text_copy(name, length);
}

static LLVMValueRef skip_declarations(LLVMValueRef function)
{
    while (function && LLVMIsDeclaration(function))
        function = LLVMGetNextFunction(function);
    return function;
}

LLVMValueRef ir_first_function(LLVMModuleRef module)
{
    return skip_declarations(LLVMGetFirstFunction(module));
}

LLVMValueRef ir_next_function(LLVMValueRef function)
{
    return skip_declarations(LLVMGetNextFunction(function));
}

LLVMValueRef ir_first(LLVMValueRef function)
{
    return LLVMGetFirstInstruction(LLVMGetFirstBasicBlock(function));
}

LLVMValueRef ir_next(LLVMValueRef instruction)
{
    LLVMValueRef next = LLVMGetNextInstruction(instruction);
    if (next)
        return next;
    LLVMBasicBlockRef block = LLVMGetNextBasicBlock(LLVMGetInstructionParent(instruction));
    return block ? LLVMGetFirstInstruction(block) : NULL;
}

static LLVMContextRef context_of(LLVMValueRef value)
{
    return LLVMGetTypeContext(LLVMTypeOf(value));
}

static unsigned attribute_kind(const char *attribute)
{
    return LLVMGetEnumAttributeKindForName(attribute, strlen(attribute));
}

bool ir_has(LLVMValueRef value, const char *attribute)
{
    unsigned kind = attribute_kind(attribute);
    return LLVMIsAFunction(value)
               ? LLVMGetEnumAttributeAtIndex(value, LLVMAttributeFunctionIndex, kind)
               : LLVMGetCallSiteEnumAttribute(value, LLVMAttributeFunctionIndex, kind);
}

void ir_set(LLVMValueRef value, const char *attribute)
{
    LLVMAttributeRef made =
        LLVMCreateEnumAttribute(context_of(value), attribute_kind(attribute), 0);
    if (LLVMIsAFunction(value))
        LLVMAddAttributeAtIndex(value, LLVMAttributeFunctionIndex, made);
    else
        LLVMAddCallSiteAttribute(value, LLVMAttributeFunctionIndex, made);
}

const char *ir_text(LLVMValueRef function, const char *key)
{
    unsigned length;
    LLVMAttributeRef attribute =
        LLVMGetStringAttributeAtIndex(function, LLVMAttributeFunctionIndex, key, strlen(key));
    if (!attribute)
        return NULL;
    const char *text = LLVMGetStringAttributeValue(attribute, &length);
    return length ? text : "";
}

void ir_set_text(LLVMValueRef function, const char *key, const char *text)
{
    LLVMAddTargetDependentFunctionAttr(function, key, text);
}

void ir_unset(LLVMValueRef function, const char *attribute)
{
    LLVMRemoveEnumAttributeAtIndex(function, LLVMAttributeFunctionIndex, attribute_kind(attribute));
}

bool ir_is_call(LLVMValueRef instruction)
{
    return (LLVMIsACallInst(instruction) || LLVMIsAInvokeInst(instruction)) &&
           !LLVMIsAIntrinsicInst(instruction) && !LLVMIsAInlineAsm(LLVMGetCalledValue(instruction));
}

LLVMValueRef ir_callee(LLVMValueRef call)
{
    LLVMValueRef callee = LLVMIsAFunction(LLVMGetCalledValue(call));
    return callee && LLVMGlobalGetValueType(callee) == LLVMGetCalledFunctionType(call) ? callee
                                                                                       : NULL;
}

bool ir_is_musttail(LLVMValueRef call)
{
    return LLVMIsACallInst(call) && LLVMGetTailCallKind(call) == LLVMTailCallKindMustTail;
}

/* Assembly with a label or a directive may define a symbol, which a copy would define again. */
static bool may_define_symbols(LLVMValueRef instruction)
{
    if (LLVMIsACallBrInst(instruction))
        return true;
    if (!LLVMIsACallInst(instruction) || !LLVMIsAInlineAsm(LLVMGetCalledValue(instruction)))
        return false;
    size_t length;
    const char *text = LLVMGetInlineAsmAsmString(LLVMGetCalledValue(instruction), &length);
    return memchr(text, ':', length) || memchr(text, '.', length) || memchr(text, '=', length);
}

bool ir_can_copy(LLVMValueRef function)
{
    bool plain = ir_is_local(function) || LLVMGetLinkage(function) == LLVMExternalLinkage;
    if (LLVMIsDeclaration(function) ||
        !(ir_is_odr(function) || (plain && !LLVMGetComdat(function))))
        return false;
    for (const char *const *attribute =
             LIST("optnone", "naked", "noduplicate", "presplitcoroutine", "returns_twice");
         *attribute; attribute++)
        if (ir_has(function, *attribute))
            return false;
    for (LLVMValueRef at = ir_first(function); at; at = ir_next(at))
        if (may_define_symbols(at))
            return false;
    return !shim_has_block_addresses(function);
}

LLVMValueRef ir_build_intrinsic(LLVMBuilderRef builder, const char *name, LLVMTypeRef *types,
                                size_t type_count, LLVMValueRef *operands, unsigned count)
{
    LLVMModuleRef module =
        LLVMGetGlobalParent(LLVMGetBasicBlockParent(LLVMGetInsertBlock(builder)));
    LLVMValueRef intrinsic = LLVMGetIntrinsicDeclaration(
        module, LLVMLookupIntrinsicID(name, strlen(name)), types, type_count);
    return LLVMBuildCall2(builder, LLVMGlobalGetValueType(intrinsic), intrinsic, operands, count,
                          "");
}

uint64_t ir_profile_hash(LLVMValueRef function)
{
    char *name = shim_profile_name(function);
    uint64_t hash = name_hash(name, strlen(name));
    free(name);
    return hash;
}

static unsigned profile_kind(LLVMValueRef value)
{
    return LLVMGetMDKindIDInContext(context_of(value), "prof", 4);
}

/* The metadata is !{"VP", kind, total, value, count, value, count...}. */
enum { VALUES_START = 3, VALUES_MAX_OPERANDS = VALUES_START + 2 * MAX_VALUES };

unsigned ir_values(LLVMValueRef call, enum values_kind kind,
                   struct profiled_value values[MAX_VALUES], uint64_t *total)
{
    LLVMValueRef node = LLVMGetMetadata(call, profile_kind(call));
    unsigned operands = node ? LLVMGetNumOperands(node) : 0, length, count = 0;
    *total = 0;
    if (operands <= VALUES_START ||
        !text_equal(LLVMGetMDString(LLVMGetOperand(node, 0), &length), "VP") ||
        LLVMConstIntGetZExtValue(LLVMGetOperand(node, 1)) != kind)
        return 0;
    *total = LLVMConstIntGetZExtValue(LLVMGetOperand(node, 2));
    for (unsigned i = VALUES_START; i + 1 < operands && count < MAX_VALUES; i += 2)
        values[count++] = (struct profiled_value){
            LLVMConstIntGetZExtValue(LLVMGetOperand(node, i)),
            LLVMConstIntGetZExtValue(LLVMGetOperand(node, i + 1)),
        };
    return count;
}

static LLVMMetadataRef number(LLVMContextRef context, unsigned bits, uint64_t value)
{
    return LLVMValueAsMetadata(LLVMConstInt(LLVMIntTypeInContext(context, bits), value, false));
}

static void set_profile(LLVMValueRef instruction, const char *kind, LLVMMetadataRef *operands,
                        size_t count)
{
    LLVMContextRef context = context_of(instruction);
    operands[0] = LLVMMDStringInContext2(context, kind, strlen(kind));
    LLVMSetMetadata(instruction, profile_kind(instruction),
                    LLVMMetadataAsValue(context, LLVMMDNodeInContext2(context, operands, count)));
}

void ir_set_call_targets(LLVMValueRef call, const struct profiled_value *targets, unsigned count,
                         uint64_t total)
{
    LLVMContextRef context = context_of(call);
    LLVMMetadataRef operands[VALUES_MAX_OPERANDS] = {NULL, number(context, 32, VALUES_TARGETS),
                                                     number(context, 64, total)};
    for (unsigned i = 0; i < count; i++) {
        operands[VALUES_START + 2 * i] = number(context, 64, targets[i].value);
        operands[VALUES_START + 2 * i + 1] = number(context, 64, targets[i].count);
    }
    if (count)
        set_profile(call, "VP", operands, VALUES_START + 2 * count);
    else
        ir_drop_profile(call);
}

/* The metadata is !{"branch_weights", weight...}. Those from __builtin_expect have one more word.
 */
bool ir_weight(LLVMValueRef branch, unsigned successor, uint64_t *weight)
{
    LLVMValueRef node = LLVMGetMetadata(branch, profile_kind(branch));
    unsigned length;
    if (!node || (unsigned)LLVMGetNumOperands(node) != 1 + LLVMGetNumSuccessors(branch) ||
        !text_equal(LLVMGetMDString(LLVMGetOperand(node, 0), &length), "branch_weights"))
        return false;
    *weight = LLVMConstIntGetZExtValue(LLVMGetOperand(node, 1 + successor));
    return true;
}

void ir_set_weights(LLVMValueRef branch, const uint32_t *weights)
{
    unsigned count = LLVMGetNumSuccessors(branch);
    LLVMMetadataRef *operands = xcalloc(1 + count, sizeof *operands);
    for (unsigned i = 0; i < count; i++)
        operands[1 + i] = number(context_of(branch), 32, weights[i]);
    set_profile(branch, "branch_weights", operands, 1 + count);
    free(operands);
}

void ir_drop_profile(LLVMValueRef instruction)
{
    LLVMSetMetadata(instruction, profile_kind(instruction), NULL);
}
