/* Why the result gains what it does, and what could come next. */
#pragma once

#include "optimize/session.h"

/* Samples the winner, and fills in the report's time, parts, coverage and advice. */
bool explain(struct session *session, const struct candidate *winner);
