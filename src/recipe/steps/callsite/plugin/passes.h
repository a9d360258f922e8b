/* The plugin's part in `callsite`. A pass that returns false has recorded why. */
#pragma once

#include "plugin/ir.h"
#include "recipe/steps/callsite/plan.h"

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
