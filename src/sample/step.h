/* What a build needs in order to be optimised from samples: its flags, and its training run. */
#pragma once

#include "base/system/process.h"
#include "base/text.h"

struct sample_compiler {
    bool gcc; /* otherwise clang */
    unsigned major;
};

/* Append the flags for compiles and links of the build that is sampled, and of the build that uses
 * `profile`. They go after the user's own. */
void sample_flags_for_recording(struct sample_compiler compiler, struct strings *flags);
void sample_flags_for_use(struct sample_compiler compiler, const char *profile,
                          struct strings *flags);

/* Appends the flags that go before the user's own, so that a -g of theirs wins. `profile` is NULL
 * for the build that is sampled. */
void sample_default_flags(struct sample_compiler compiler, const char *profile,
                          struct strings *flags);

/* Whether the kernel lets this user sample; the failure says what to change. */
bool sample_recording_allowed(void);
/* The same, and whether temper can make a profile of this machine's code. */
bool sample_training_possible(void);

/* Runs `command` (as process_run() does, so fill in argv, folder, env, log and supervised), samples
 * it and its descendants, and writes one profile for `compiler` to `output`. It covers each ELF
 * program and library under `root` that ran. */
bool sample_train(struct process *command, const char *root, struct sample_compiler compiler,
                  const char *output);

/* The share, from 0 to 1, of the profile's counts whose function and line still exist in the ELF
 * programs and libraries under `root` (a folder or one file), built with sample_flags_for_use(). */
bool sample_match(const char *profile, const char *root, double *share);
