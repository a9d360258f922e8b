/* What LLVM-C lacks: hooks in clang's pipeline, options, profile counts, cloning. The shim decides
 * nothing. */
#pragma once

#include <llvm-c/Core.h>
#include <stdbool.h>
#include <stdint.h>

LLVM_C_EXTERN_C_BEGIN

/* Points in the pipeline, in order. Context-sensitive profiling, which comes later, has none. */
enum moment {
    MOMENT_START,         /* a front-end profile, if any, is already applied */
    MOMENT_SAMPLED,       /* a sample profile has been applied */
    MOMENT_BEFORE_COUNTS, /* after early inlining: counters are about to be added or read */
    MOMENT_INSTRUMENTED,  /* counters have been added */
    MOMENT_PROFILED,      /* counts have been read */
    MOMENT_INLINED,       /* the inliner is done */
};

/* The shim calls this, and drops LLVM's analyses if it returns true. */
bool plugin_run(enum moment moment, LLVMModuleRef module);

/* The value of the last -mllvm -temper-KEY=VALUE, or NULL. */
const char *shim_option(const char *key);
/* Reports an error as the compiler's own. The compile goes on, and fails at its end. */
void shim_error(LLVMModuleRef module, const char *message);

/* The function's name in profiles, "file.c;name" if it is static. The caller frees it. */
char *shim_profile_name(LLVMValueRef function);
/* False if the profile does not know the function. */
bool shim_entry_count(LLVMValueRef function, uint64_t *count);
/* How often each block ran, in the function's order; zeros if unknown. The caller frees them. */
uint64_t *shim_block_counts(LLVMValueRef function);
/* The least count that LLVM takes to be hot: such blocks make up 99% of all that ran. */
uint64_t shim_hot_count(LLVMModuleRef module);
/* Adds a property to each loop for which wanted(context, its header's number) holds. */
void shim_mark_loops(LLVMValueRef function, const char *property,
                     bool (*wanted)(void *context, unsigned header), void *context);
/* The block that is last on every path to each block, in the function's order. It is NULL for the
 * entry and for unreachable blocks. The caller frees the array. */
LLVMBasicBlockRef *shim_dominators(LLVMValueRef function);
/* Names a further record in the profile, for llvm.instrprof.* calls within `function`. */
LLVMValueRef shim_add_record(LLVMValueRef function, const char *name);

/* Whether references to it are sure to bind within the same executable or library. */
bool shim_binds_locally(LLVMValueRef global);
/* Puts the function in .text.unlikely, unless it has a section of its own. */
void shim_place_with_cold_code(LLVMValueRef function);
/* Makes a declaration one that may stay undefined. */
void shim_make_weak(LLVMValueRef declaration);
/* Whether the code generator may call it of its own accord, as it does memcpy. */
bool shim_is_library_function(LLVMValueRef function);
/* Whether the address of one of its blocks is taken, as a computed goto does. */
bool shim_has_block_addresses(LLVMValueRef function);

/* A copy in the same module, with its own debug info and in no comdat. */
LLVMValueRef shim_clone_function(LLVMValueRef function, const char *name);
/* A copy in which only the globals that keep() accepts are still defined. It has no module flags
 * but the debug info's version, and no debug info but what those definitions need. */
LLVMModuleRef shim_clone_module(LLVMModuleRef module, bool (*keep)(void *context, LLVMValueRef),
                                void *context);
/* Blocks that are entered only through the first of them. */
struct region {
    LLVMBasicBlockRef *blocks;
    size_t count;
    LLVMValueRef outlined; /* the result; NULL if LLVM declined */
};

/* Moves each of a function's regions, which share no block, into a function of its own. */
void shim_outline(LLVMValueRef function, struct region *regions, size_t count);
/* Turns `call` into "its callee == address ? a copy of it : itself", and returns the copy. */
LLVMValueRef shim_guard_call(LLVMValueRef call, LLVMValueRef address, uint32_t equal,
                             uint32_t unequal);
/* Moves the instruction and all after it into a new block, to which the old one then branches. */
LLVMBasicBlockRef shim_split_block(LLVMValueRef instruction);
/* Deletes the blocks to which no branch leads. */
void shim_drop_unreachable(LLVMValueRef function);
void shim_set_callee(LLVMValueRef call, LLVMValueRef callee);
/* Gives the call its callee's calling convention and the attributes of its parameters. */
void shim_match_callee(LLVMValueRef call);

/* A new function, without a body, that runs before the module's other constructors. */
LLVMValueRef shim_add_first_constructor(LLVMModuleRef module, const char *name);
/* The module's bitcode, with the summary and the hash that ThinLTO goes by. */
LLVMMemoryBufferRef shim_bitcode_for_lto(LLVMModuleRef module);

LLVM_C_EXTERN_C_END
