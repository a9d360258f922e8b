/* The plugin's passes. One that returns false has recorded why with fail(). */
#pragma once

#include "base/diag.h"
#include "base/memory.h"
#include "base/text.h"
#include "plugin/ir.h"

/* Leaves cold functions unoptimised and cold loops rolled. `profile` is read only if `percent` is
 * above 0. */
bool cold_mark(LLVMModuleRef module, double percent, const char *profile);
void leave_unoptimised(LLVMValueRef function);
/* Moves the larger parts of a warm function that never ran into unoptimised functions. */
void cold_outline(LLVMValueRef function);
bool cold_warn_if_sparse(LLVMModuleRef module, const char *profile);

/* Inlines hot copies and comparisons for their usual ranges of lengths. */
bool memops_inline(LLVMModuleRef module, const char *value);

/* Saves the module in `folder`, as it is when its counters are added, for the planner. */
bool survey_save(LLVMModuleRef module, const char *folder);
/* In a saved module, the source's name is its real path, this, and its name in profiles. */
#define SURVEY_SEPARATOR "\n\n"
