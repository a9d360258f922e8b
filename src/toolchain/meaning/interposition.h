/* gcc leaves a shared library's calls to its exported functions to the loader, and still inlines
 * inline functions and templates. clang does either both or neither. So where a file has those,
 * each exported function is pinned by name: no call to it is inlined, and nothing is concluded from
 * its body. The pins come out again for an LTO link in which nothing can be interposed. */
#pragma once

#include "toolchain/compiler.h"
#include "toolchain/files/object.h"

enum { FIRST_CLANG_TO_PIN_FUNCTIONS = 16 };

/* Each pin is "FUNCTION:ATTRIBUTE". `ir` is the front end's output, as text. */
struct strings pins_from_ir(const char *ir);
struct strings pins_from_object(const struct object *object);

/* The option for LLVM that sets a pin. */
const char *pin_option(const char *pin);

/* Appends to `changed` the bitcode of a file, with the pins set or taken out. */
bool pins_change(const struct compiler *clang, const char *bitcode, const struct strings *pins,
                 bool set, struct buffer *changed);
