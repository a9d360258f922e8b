/* Handing the writing of an instrumented file's profile from BOLT's runtime to temper's (see
 * runtime/bolt.c), which also writes it at _exit, exec and SIGTERM. */
#pragma once

#include "toolchain/compiler.h"

/* The archive that BOLT links into the files that it instruments, or NULL. */
const char *bolt_runtime_archive(const struct compiler *compiler);

/* Whether temper's runtime knows the insides of this compiler's BOLT. */
bool bolt_can_take_over(const struct compiler *compiler);

/* Changes the instrumented file in place; its profiles will be STEM.PID-SERIAL.fdata. A file that
 * was linked without temper's runtime is left alone. */
bool bolt_take_over(const struct compiler *compiler, const char *path, const char *stem);
