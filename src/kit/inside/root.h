/* Finds the project's folder from one command of its build. A profile names static functions after
 * their files, so their counts apply only once that folder is known. */
#pragma once

#include "toolchain/cmdline.h"

/* An absolute path; the current folder if nothing points elsewhere. */
const char *root_find(const char *kit, const struct cmdline *cmdline);
