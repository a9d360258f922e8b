/* A toolchain that is unpacked in the workspace rather than installed. */
#pragma once

#include "distro/engine.h"

struct root {
    const char *folder;
    struct strings cc, cxx; /* commands; `cxx` is empty if there is no such compiler */
    struct strings env;     /* finds its programs and libraries */
};

/* Where root_open() puts a stage's packages. */
const char *root_folder(const struct run *run, const char *stage);
/* Unpacks the packages, unless that has been done. */
bool root_unpack(const struct run *run, const char *stage, const struct product *packages);
/* As root_unpack(), and finds the compilers. */
bool root_open(const struct run *run, const char *stage, const struct product *packages,
               struct root *root);

/* Makes the folder `bin`, in which every usual name of a compiler runs the root's, and gives the
 * environment for builds to use it. Each call first runs the shell command `prologue`, in which
 * $temper_language is "cc" or "c++". */
bool root_intercept(const struct job *job, const struct root *root, const char *bin,
                    const char *prologue, struct strings *env);
