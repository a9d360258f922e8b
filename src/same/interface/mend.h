/* Keeps the baseline's interface through another linker and LTO. A file among a recipe's materials
 * says what each linked file had, and a hook of the launcher asks the linker for it:
 *
 *     temper-interface 1
 *     file lib/libshapes.so.1.2       relative to the project; the lines below belong to it
 *     mark relro                      or now, rpath or runpath
 *     needs libz.so.1
 *     export _ZTV5Shape
 *
 * It may come from a stranger. Its names only choose among what the link was given anyway. */
#pragma once

#include "same/interface/interface.h"
#include "toolchain/stage.h"

#define MEND_FILE "interface.txt"

/* Writes MEND_FILE into `materials`. */
bool mend_write(const struct interface *baseline, const char *materials);

/* Adds the hook to a stage, if `materials` has the file. Fails, naming the line, on a bad one. */
bool mend_stage(const char *materials, struct stage *stage);
