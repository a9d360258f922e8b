/* BOLT, run by the launcher on each file as it is linked, so that whatever the build then copies or
 * installs has the new layout too. */
#pragma once

#include "toolchain/hook.h"

/* Adds what a link needs for the hooks, which is in part a file written into `folder`. */
bool bolt_prepare_stage(struct stage *stage, const char *folder);

/* Their value is a folder: the one that programs write their profiles into, and the one that holds
 * the merged profiles. */
extern const struct hook bolt_instrument_hook, bolt_layout_hook;
