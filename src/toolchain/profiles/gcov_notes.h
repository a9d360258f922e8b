/* Asks gcc which functions a source has, by the identifiers under which it will seek their counts.
 */
#pragma once

#include "toolchain/cmdline.h"
#include "toolchain/profiles/gcov.h"
#include "toolchain/stage.h"

/* For the command's first source. It costs the first passes of a compile, and gives no functions if
 * that fails. */
gcov_functions gcov_notes_take(const struct stage *stage, const struct cmdline *cmdline, bool cxx);
