/* The plugin's passes. One that returns false has recorded why with fail(). */
#pragma once

#include "plugin/ir.h"
#include "profile/callsite_plan.h"

/* Leaves cold functions unoptimised and cold loops rolled. `profile` is read only if `percent` is
 * above 0. */
bool cold_mark(LLVMModuleRef module, double percent, const char *profile);
void leave_unoptimised(LLVMValueRef function);
/* Moves the larger parts of a warm function that never ran into unoptimised functions. */
void cold_outline(LLVMValueRef function);
bool cold_warn_if_sparse(LLVMModuleRef module, const char *profile);

/* Makes the plan's clones, just before counters are added or read. */
bool callsites_clone(LLVMModuleRef module, const char *plan);
/* Just after that, sends the plan's calls to the clones. */
void callsites_connect(LLVMModuleRef module, bool training);

/* Adds counters that tell whether the clone's watched arguments ever vary. */
void arguments_watch(LLVMValueRef function, const struct plan_clone *clone, const char *record);
/* Makes a copy of the function for the clone's fixed arguments, and has the function hand over to
 * it when it gets those. Returns the copy, or NULL if there is nothing to fix. */
LLVMValueRef arguments_fix(LLVMValueRef function, const struct plan_clone *clone);
/* Has the calls that pass those arguments as constants go straight to the copy. */
void arguments_shortcut(LLVMValueRef function, const struct plan_clone *clone, LLVMValueRef fixed);
/* Whether the function has such an integer parameter, and can hand its parameters on. */
bool argument_can_be_fixed(LLVMValueRef function, unsigned position);

/* Inlines hot copies and comparisons for their usual ranges of lengths. */
bool memops_inline(LLVMModuleRef module, const char *value);

/* Saves the module in `folder`, as it is when its counters are added, for the planner. */
bool survey_save(LLVMModuleRef module, const char *folder);
/* In a saved module, the source's name is its real path, this, and its name in profiles. */
#define SURVEY_SEPARATOR "\n\n"
