/* The receipt of a compile whose result is kept: the files that it read, a hash of their contents,
 * and what the compiler said. */
#pragma once

#include "toolchain/cmdline.h"

#include <time.h>

struct receipt {
    const char *rule; /* the files, as a make rule */
    const char *messages;
    double cpu_seconds;
};

/* With these options a command may write more than its output and make rule, read what no rule
 * lists, or put its whole command into the object. NULL-ended patterns. */
extern const char *const unreceipted_options[];

/* Where a command that makes `object` wants its make rule, or NULL. */
const char *rule_path_of(const struct cmdline *cmdline, const char *object);

/* For a compile that began at `start`. False if one of the rule's files has changed since, cannot
 * be read, or holds the text `taboo`, which may be NULL. */
bool receipt_write(const char *path, const struct receipt *receipt, struct timespec start,
                   const char *taboo);
/* Whether there is a receipt, and its files are as they were. Only then is `receipt` set. */
bool receipt_holds(const char *path, struct receipt *receipt);
