/* The launcher's part in `lipo`. A file's group may not have been compiled yet, so the launcher
 * runs the front end on each member, as the training build's command for it says, to get its
 * exports (see recipe/steps/lipo/plugin/passes.h). A wrong guess at that command costs speed, never
 * correctness. */
#pragma once

#include "recipe/steps/lipo/groups.h"
#include "toolchain/hook.h"

/* For each compile under a stage. In a survey, it notes the command. With `lipo`, it gets the
 * group's exports and adds them to the stage's compile flags. */
extern const struct hook lipo_hook;

/* Fills in each file's command from the notes in `survey`. */
bool lipo_add_commands(struct groups *groups, const char *survey);
