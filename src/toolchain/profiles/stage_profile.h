/* The counts that a stage gives to the compiler with -fprofile-use. */
#pragma once

#include "toolchain/stage.h"

/* clang's file or gcc's folder, or NULL. */
const char *stage_profile(const struct stage *stage);

/* Puts `path` in its place, for compiles and links. */
void stage_replace_profile(struct stage *stage, const char *path);
