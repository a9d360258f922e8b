#include "cli/args.h"

static int run(const struct args *args)
{
    return command_status(fail("'%s' is not implemented", args->command->name));
}

const struct command optimize_command = {
    .name = "optimize",
    .summary = "not implemented",
    .usage = "",
    .description = "Not implemented.",
    .example = "temper optimize",
    .run = run,
};
