/* What every stage needs for its compiler to stand in for the one that a build types. */
#pragma once

#include "toolchain/stage.h"

void stage_stand_in(struct stage *stage);
