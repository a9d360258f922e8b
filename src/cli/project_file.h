/* temper.conf holds the options of `temper optimize`, one a line and without their dashes. */
#pragma once

#include "cli/args.h"

#define PROJECT_FILE "temper.conf"
#define PROJECT_FORMAT "temper-project"

enum { PROJECT_VERSION = 1 };

/* The command line's options, after those of the current folder's file that it does not replace.
 * A file that cannot be read is a usage error. */
struct args project_file_merge(const struct args *args);

/* Whether the option says something about the --train or --bench before it. */
bool option_follows_workload(const struct option *option);
