/* The end of a run: the report's facts, and putting the result in the output folder. */
#pragma once

#include "optimize/session.h"

bool publish_result(struct session *session, struct candidate *winner);
