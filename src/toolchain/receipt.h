/* The receipt of a compile whose result is kept: the files that it read, as a make rule, a hash of
 * their contents, and what the compiler said. */
#pragma once

#include "base/buffer.h"
#include "toolchain/cmdline.h"

#include <time.h>

/* Where a command that makes `object` wants its make rule, or NULL. */
const char *rule_path_of(const struct cmdline *cmdline, const char *object);

/* For a compile that began at `start`. False if one of the rule's files has changed since, cannot
 * be read, or holds the text `taboo`, which may be NULL. */
bool receipt_write(const char *path, const char *rule, const char *messages, struct timespec start,
                   const char *taboo);
/* Whether there is a receipt, and its files are as they were. Only then are the others set. */
bool receipt_holds(const char *path, const char **rule, struct buffer *messages);
