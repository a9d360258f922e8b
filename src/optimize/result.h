/* The end of a run: the winner's tree, its recipe, and the report. */
#pragma once

#include "optimize/session.h"

bool publish_result(struct session *session, struct candidate *winner);
