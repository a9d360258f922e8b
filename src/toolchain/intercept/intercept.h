/* Runs a build under a stage. A folder of links, named like the compilers on PATH, goes first on
 * PATH; each link is temper's launcher. A variable such as CC would not do, because makefiles set
 * it, and nor would CFLAGS, because libtool drops flags that it does not know. */
#pragma once

#include "base/system/process.h"
#include "toolchain/intercept/journal.h"
#include "toolchain/stage.h"

/* Makes the links in `folder`, which exists, and saves the stage there. */
bool intercept_install(const char *folder, struct stage *stage);

/* The changes to the environment that send a command's compiles through the links. */
struct strings intercept_environment(const char *folder);

/* Runs the build, with the environment above added to its own, and reads its journal. A tree
 * that built is then made fit for use without temper. On a failed build, `build->status` is not 0.
 */
bool intercept_build(const char *folder, struct process *build, struct journal *journal);

/* Fails, saying why, unless the build compiled something with the stage's flags. */
bool intercept_compiled_any(const struct journal *journal);

/* Makes a built file look older than any source, so that the next build makes it again. */
void mark_outdated(const char *path);
