/* What to tell the user to install. */
#pragma once

/* This system's name for one of Debian's packages, which is given without its version: "bolt" and
 * 22 make "bolt-22" on Debian and "llvm-bolt" on Fedora. `major` is 0 for a package that has no
 * version in its name. A system that is not known gets Debian's name. Lives until exit. */
const char *package_name(const char *debian, int major);
