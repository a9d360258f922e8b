/* `temper build --recipe` around the tools that build packages, which must need no change. */
#pragma once

#include "engine/in_place/in_place.h"

/* As build_in_place(), to which it leaves any other command. */
bool package_build(const struct in_place_options *options, int *status);
