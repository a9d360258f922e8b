/* The command that builds the project in the current folder for a release. */
#pragma once

struct detected {
    const char *system;  /* "CMake" */
    const char *command; /* for sh */
};

/* `command` is NULL, with the failure recorded, if the folder has no build system that it knows. */
struct detected detect_build(void);
