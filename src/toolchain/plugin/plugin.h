/* Having clang load temper's pass plugin, and running its planner. */
#pragma once

#include "toolchain/stage.h"

/* The file that a compiler's name or path finally runs, past links and ccache's, or NULL. */
const char *plugin_real_compiler(const char *program);
/* Whether the plugin loads into this program, given by name or path: only the clang that shares its
 * libLLVM will do. It runs nothing. The failure names the compiler that would do. */
bool plugin_fits(const char *program);
/* As a step's available(). */
bool plugin_check(const struct compiler *compiler);

/* Gives the plugin an option in each of the stage's compiles, and reads the last one back. */
void plugin_set(struct stage *stage, const char *key, const char *value);
const char *plugin_option(const struct stage *stage, const char *key);
/* Has it leave cold code unoptimised. */
void plugin_set_cold(struct stage *stage, double percent, const char *profile);

/* Adds the flag that loads the plugin, once. Without options it does nothing. */
void plugin_load(struct strings *flags);
/* Adds -temper-KEY=VALUE to a compile's flags, and the plugin if it is not there yet. */
void plugin_add(struct strings *flags, const char *key, const char *value);

/* Runs the planner; `arguments` are NULL-ended. See plugin/plan/main.c. */
bool plugin_plan(const char *const *arguments);
