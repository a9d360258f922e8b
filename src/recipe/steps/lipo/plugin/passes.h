/* Inlining across files without an LTO link.
 *
 * A file's exports are a small module: the bodies that other files call hotly, with their counts.
 * The file defines a hidden alias __NAME.lipo.DIGEST for each of them, and for each static that
 * they use. DIGEST is that of the exports' code. A file that imports them turns a hot call into
 *
 *     f == __f.lipo.DIGEST ? the body, inlined : f(...)
 *
 * and refers to the alias weakly. So the inlined body runs only if the very same code was compiled
 * into the same binary, and is the f that would have run. If the other file has been edited since,
 * had other flags, or f is interposed, the call is made as written.
 *
 * One test at a function's entry would need a second copy of the function, which costs build time
 * and is not reliably faster. A test at link time would have nothing to fall back on. */
#pragma once

#include "plugin/ir.h"
#include "recipe/steps/lipo/groups.h"

/* In exports, an alias's name has this before the digest, and a body's name ends as follows. */
#define LIPO_ALIAS ".lipo"
#define LIPO_BODY ".body"
/* An attribute of each body: its function's name in profiles. */
#define LIPO_NAME "temper-name"

bool lipo_can_export(LLVMValueRef function);
/* Defines the aliases, and writes the exports to `output` unless that is NULL. */
bool lipo_export(LLVMModuleRef module, const struct strings *functions, const char *output);

/* Reads each file of exports, and has the calls that ran `hot_count` times use their bodies. */
bool lipo_import(LLVMModuleRef module, const struct strings *files, uint64_t hot_count);
/* After inlining, sends what calls to bodies remain to their aliases. */
void lipo_finish(LLVMModuleRef module);
