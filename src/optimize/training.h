/* Runs the training command on the build that is in place. */
#pragma once

#include "optimize/session.h"

/* Leaves what `context->training` needs at `context->gathered`. */
bool train(struct session *session, const struct recipe *recipe, const struct step_context *context,
           const char *log_name);
