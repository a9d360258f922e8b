#include "cli/args.h"

static int run(const struct args *args)
{
    return command_status(fail("'%s' is not implemented", args->command->name));
}

const struct command show_command = {
    .name = "show",
    .summary = "not implemented",
    .usage = "",
    .description = "Not implemented.",
    .example = "temper show",
    .run = run,
};
