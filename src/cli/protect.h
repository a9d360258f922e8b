/* The check that a command's output does not replace one of its inputs, under any of that file's
 * names. `option` is the one that names the output. Each function exits with a usage error. */
#pragma once

#include "cli/args.h"

/* `input` is a path, or "-". */
void protect_file(const struct args *args, const char *option, const char *input);
/* The inputs are the values of the NULL-ended options. */
void protect_options(const struct args *args, const char *option, const char *const *names);
/* For the NULL-ended words of a command to be run, or for whole shell commands. The inputs are the
 * files and programs that they mention, standard input, and any program or library at all. */
void protect_words(const struct args *args, const char *option, const char *const *words);
