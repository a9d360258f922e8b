/* The code that chooses between fast and open calls while the library runs; see library.h.
 *
 * `unsure` counts the modules whose constructors have yet to find their checked symbols in place.
 * So open code runs before them, and for ever if one finds a symbol replaced. */
#pragma once

#include "recipe/steps/direct/plugin/library.h"

/* Defines the count in the module that has it, and adds the module's constructor. */
void gate_add_checks(const struct library *library, const struct module *module,
                     LLVMModuleRef code);

/* Has the function jump to `open` while the library is unsure. Otherwise it goes on as it did, or
 * jumps to `direct` if that is not NULL. */
void gate_function(LLVMValueRef function, LLVMValueRef open, LLVMValueRef direct);
/* Returns a copy of the call, which runs in its place once the library is sure. */
LLVMValueRef gate_call(LLVMValueRef call);
