/* One run of a training command. */
#pragma once

#include "base/system/process.h"
#include "recipe/step.h"

/* Runs the process, and leaves what `context->training` needs at `context->gathered`. Appends what
 * the user should know of losses to `warnings`. Fails if the process does. */
bool gather(struct process *process, const struct step_context *context, struct strings *warnings);
