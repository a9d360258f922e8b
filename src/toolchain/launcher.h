/* What runs behind a link that is named like a compiler or an archiver. */
#pragma once

/* Set for whatever the launcher runs. A compiler's own path may lead back to the launcher, and this
 * tells it to be itself. */
#define LAUNCHED_VARIABLE "TEMPER_LAUNCHED"

/* Runs the tool that argv[0] names under the stage of the link's folder, and returns its status. */
int launcher_run(const char *const *argv);
