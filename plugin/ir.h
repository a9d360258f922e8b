/* Short forms of what the passes keep asking of LLVM-C. */
#pragma once

#include "base/text.h"
#include "plugin/shim.h"

const char *ir_name(LLVMValueRef value);
void ir_rename(LLVMValueRef value, const char *name);
/* The function, variable or alias of this name, or NULL. */
LLVMValueRef ir_find(LLVMModuleRef module, const char *name);
bool ir_is_local(LLVMValueRef global);
/* Whether any file may define it, and all define it alike: C++'s inline functions and templates. */
bool ir_is_odr(LLVMValueRef global);
/* Makes it visible only within its executable or library. */
void ir_hide(LLVMValueRef global, LLVMLinkage linkage);
/* An alias's name starts so, because profilers and debuggers then prefer the real one. */
#define ALIAS_PREFIX "__"
/* A hidden second name, which stands for this very definition even if the first is interposed. */
LLVMValueRef ir_add_alias(LLVMValueRef global, const char *name, LLVMLinkage linkage);
/* The global of this name. If there is none, a hidden declaration that may stay undefined, of a
 * function that is called as `like` is. */
LLVMValueRef ir_reference(LLVMModuleRef module, const char *name, LLVMValueRef like);

/* Fails if a pass has broken the rules of LLVM's code. */
bool ir_verify(LLVMModuleRef module);
bool ir_write(const char *path, LLVMMemoryBufferRef bitcode);
/* 32 hexadecimal digits that nobody can make other bytes have. */
const char *ir_digest(const char *bytes, size_t size);
/* NULL on failure. */
LLVMModuleRef ir_read(LLVMContextRef context, const char *path);
/* The source file as the command line spelled it. */
const char *ir_source(LLVMModuleRef module);

/* The functions that have bodies. */
LLVMValueRef ir_first_function(LLVMModuleRef module);
LLVMValueRef ir_next_function(LLVMValueRef function);
/* A function's instructions, across its blocks. */
LLVMValueRef ir_first(LLVMValueRef function);
LLVMValueRef ir_next(LLVMValueRef instruction);

/* Attributes of a function or a call. */
bool ir_has(LLVMValueRef value, const char *attribute);
void ir_set(LLVMValueRef value, const char *attribute);
void ir_unset(LLVMValueRef function, const char *attribute);
/* Attributes whose values are text. NULL if there is none. */
const char *ir_text(LLVMValueRef function, const char *key);
void ir_set_text(LLVMValueRef function, const char *key, const char *text);

/* Whether it is a call or an invoke, of something other than an intrinsic or inline assembly. */
bool ir_is_call(LLVMValueRef instruction);
/* The function that a call names, or NULL if it is indirect or its types do not match. */
LLVMValueRef ir_callee(LLVMValueRef call);
bool ir_is_musttail(LLVMValueRef call);
/* Whether a second copy of the body would behave as the first, and is sure to be the one that the
 * function's name means in this file. */
bool ir_can_copy(LLVMValueRef function);

/* Calls an intrinsic; `types` choose among its overloads. */
LLVMValueRef ir_build_intrinsic(LLVMBuilderRef builder, const char *name, LLVMTypeRef *types,
                                size_t type_count, LLVMValueRef *operands, unsigned count);

/* The hash of its name in profiles. */
uint64_t ir_profile_hash(LLVMValueRef function);

enum values_kind {
    VALUES_TARGETS, /* of an indirect call: the hashes of their names in profiles */
    VALUES_LENGTHS, /* of a copy or a comparison */
};

struct profiled_value {
    uint64_t value, count;
};

enum { MAX_VALUES = 8 };

/* The values that training saw at a call, commonest first. Returns how many there are. */
unsigned ir_values(LLVMValueRef call, enum values_kind kind,
                   struct profiled_value values[MAX_VALUES], uint64_t *total);
void ir_set_call_targets(LLVMValueRef call, const struct profiled_value *targets, unsigned count,
                         uint64_t total);
/* How often a branch went to its successor of this number, in proportion; false if not known. */
bool ir_weight(LLVMValueRef branch, unsigned successor, uint64_t *weight);
/* One for each successor. */
void ir_set_weights(LLVMValueRef branch, const uint32_t *weights);
void ir_drop_profile(LLVMValueRef instruction);

/* A guard that is expected to hold gets these odds against 1. */
enum { GUARD_ODDS = 1 << 20 };
