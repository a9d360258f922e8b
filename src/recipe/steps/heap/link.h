/* The launcher's part in the steps heap and huge-pages. The value of each hook is the build's
 * scratch folder, for the outcomes. heap_hook must come before the others. */
#pragma once

#include "toolchain/hook.h"

extern const struct hook heap_hook, heap_statistics_hook, huge_pages_hook;

/* Code below this size has too few whole huge pages to gain from them. */
enum { LARGE_TEXT_BYTES = 4 << 20 };
