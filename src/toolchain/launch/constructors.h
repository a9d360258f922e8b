/* Constructors run in the order of the link's objects, and programs come to count on that. gcc's
 * LTO turns the order round, and lld runs those of machine code before those of bitcode. */
#pragma once

#include "toolchain/compiler.h"
#include "toolchain/launch/inputs.h"

/* Takes back the replacements that would change the order, and returns whether there were any. */
bool constructors_keep_order(struct link_inputs *inputs, enum compiler_kind kind);
