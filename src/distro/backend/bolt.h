/* BOLT's training. Each process of an instrumented toolchain leaves a file, of tens of megabytes
 * for clang, so they are merged while a package builds. A dry run does none of this. */
#pragma once

#include "distro/backend/backend.h"

/* One training package's part. */
struct bolt_training {
    const struct pipeline *pipeline;
    const struct training_package *package;
};

/* Where the programs of a toolchain package write. */
const char *bolt_training_folder(const struct pipeline *pipeline, const struct source *toolchain);
/* Empties those folders. */
bool bolt_training_discard(const struct pipeline *pipeline);

/* A shell command that waits while files are being merged. Compilers that run it first cannot get
 * far ahead of the merging. */
const char *bolt_training_gate(const struct bolt_training *bolt);
/* A periodic task for a struct bolt_training: merges the finished files into the package's, if
 * there are many. */
bool bolt_training_keep_up(const void *context);
/* Merges the rest. Fails if the package has none. */
bool bolt_training_finish(const struct bolt_training *bolt);

/* Hands the packages' profiles back to `temper build`. */
bool bolt_training_return(const struct pipeline *pipeline, const struct package_training *training);
