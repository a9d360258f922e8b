/* The result in an output folder: its reports, recipe/, tree/, bin/ and what else a run has
 * published. Several names cannot change at once, so the reports go first and come back last. After
 * a kill, there is one whole result or no report, and the next run puts things right. */
#pragma once

#include "base/text.h"

/* Makes an empty folder for the draft of a new result, laid out as OUT. NULL on failure. */
const char *result_begin(const char *out);
/* Whether a new result may have an entry of this name: nothing else in OUT has it. */
bool result_may_use(const char *out, const char *name);
/* Puts the draft in the place of the last one. */
bool result_commit(const char *out);

/* Moves all but the recipe away, so that builds can be moved in. Gives the names that remain. */
bool result_set_aside(const char *out, struct strings *residents);
/* Undoes that, if it was done, and removes the builds that are still there. */
bool result_bring_back(const char *out);
/* Finishes what a kill has cut short, and drops a mere draft. */
bool result_recover(const char *out);
