/* A toolchain that is unpacked in the output folder rather than installed. */
#pragma once

#include "distro/backend/backend.h"

struct root {
    const char *folder;
    struct strings cc, cxx; /* commands; `cxx` is empty if there is no such compiler */
    struct strings env;     /* finds its programs and libraries */
};

/* Where root_open() puts a phase's packages. */
const char *root_folder(const struct pipeline *pipeline, const char *phase);
/* Unpacks the packages, unless that has been done. */
bool root_unpack(const struct pipeline *pipeline, const char *phase,
                 const struct package_set *packages);
/* As root_unpack(), and finds the compilers. */
bool root_open(const struct pipeline *pipeline, const char *phase,
               const struct package_set *packages, struct root *root);

/* Makes the folder `bin`, in which every usual name of a compiler runs the root's, and gives the
 * environment for builds to use it. Each call first runs the shell command `prologue`, in which
 * $temper_language is "cc" or "c++". */
bool root_intercept(const struct job *job, const struct root *root, const char *bin,
                    const char *prologue, struct strings *env);
