/* BOLT, run by the launcher on each file as it is linked, so that whatever the build then copies or
 * installs has the new layout too. */
#pragma once

#include "toolchain/stage.h"

/* Adds what a link needs for bolt_rewrite(), which is in part a file written into `folder`. */
bool bolt_prepare_stage(struct stage *stage, const char *folder);

/* Rewrites a linked file as the stage says. A file without a profile is left alone. On failure the
 * file is as the linker made it. */
bool bolt_rewrite(const struct stage *stage, const char *path, bool debug_info);

/* Merges what instrumented files wrote into `gathered`, into one profile per file in `profiles`. */
bool bolt_merge_profiles(const struct compiler *compiler, const char *gathered,
                         const char *profiles);
