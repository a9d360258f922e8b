/* Chooses the recipes to try, and the winner. */
#pragma once

#include "optimize/session.h"

/* The baseline has been built. The winner has passed --check; if it is not the baseline, the
 * report has its confirmed gain. */
bool search(struct session *session, struct candidate **winner);
