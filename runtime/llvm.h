/* What the runtime uses of clang's profile library, which is the same from LLVM 14 to 23. Each
 * program and shared library has a hidden copy of its own. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#pragma GCC visibility push(hidden)

struct llvm_piece {
    const void *bytes; /* NULL for padding */
    size_t item_size, items;
    int zeroed;
};

struct llvm_writer {
    uint32_t (*write)(struct llvm_writer *writer, struct llvm_piece *pieces, uint32_t count);
    void *context;
};

struct llvm_value_node {
    uint64_t value, count;
    struct llvm_value_node *next;
};

void __llvm_profile_initialize_file(void);
int __llvm_profile_is_continuous_mode_enabled(void);
const char *__llvm_profile_get_filename(void); /* from malloc(), unless it is empty */
char *__llvm_profile_begin_counters(void);
char *__llvm_profile_end_counters(void);
void __llvm_profile_reset_counters(void);
int __llvm_profile_check_compatibility(const char *profile, uint64_t size);
int __llvm_profile_merge_from_buffer(const char *profile, uint64_t size);

unsigned lprofProfileDumped(void);
uint64_t lprofGetLoadModuleSignature(void);
void *lprofGetVPDataReader(void);
int lprofWriteData(struct llvm_writer *writer, void *value_reader, int skip_names);
void lprofSetupValueProfiler(void);
void lprofMergeValueProfData(void *source, void *target);

extern void (*VPMergeHook)(void *source, void *target);
extern uint32_t VPMaxNumValsPerSite;
extern struct llvm_value_node *CurrentVNode, *EndVNode;

#pragma GCC visibility pop
