/* The survey() of the steps that plan from the program's call graph. They share one. */
#pragma once

#include "recipe/step.h"

void survey_with_plugin(const struct step_context *context, struct stage *stage);
