/* BOLT's training. Each process of an instrumented toolchain leaves a file, of tens of megabytes
 * for clang, so they are merged while a package builds. A dry run does none of this. */
#pragma once

#include "distro/engine.h"

/* One training package's part. */
struct layouts {
    const struct run *run;
    const struct lesson *lesson;
};

/* Where the programs of a toolchain package write. */
const char *layouts_folder(const struct run *run, const struct source *toolchain);
/* Empties those folders. */
bool layouts_discard(const struct run *run);

/* A shell command that waits while files are being merged. Compilers that run it first cannot get
 * far ahead of the merging. */
const char *layouts_gate(const struct layouts *layouts);
/* A chore for a struct layouts: merges the finished files into the lesson's, if there are many. */
bool layouts_keep_up(const void *context);
/* Merges the rest. Fails if the lesson has none. */
bool layouts_finish(const struct layouts *layouts);

/* Hands the lessons' layouts back to `temper build`. */
bool layouts_return(const struct run *run, const struct training *training);
