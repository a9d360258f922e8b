/* The command table. A new command is one row here and one file. */
#include "base/system/process.h"
#include "cli/command.h"

#include <stdlib.h>

extern const struct command init_command;
extern const struct command optimize_command;
extern const struct command build_command;
extern const struct command export_command;
extern const struct command cc_command;
extern const struct command collect_command;
extern const struct command merge_command;
extern const struct command show_command;
extern const struct command overlap_command;
extern const struct command order_command;
extern const struct command sample_command;
extern const struct command compare_command;
extern const struct command distro_command;
extern const struct command repo_command;
extern const struct command doctor_command;

const struct command *const commands[] = {
    &init_command,    &optimize_command, &build_command,  &export_command,
    &cc_command,      &collect_command,  &merge_command,  &show_command,
    &overlap_command, &order_command,    &sample_command, &compare_command,
    &distro_command,  &repo_command,     &doctor_command, NULL,
};

const struct command *command_find(const char *name)
{
    for (const struct command *const *command = commands; *command; command++)
        if (text_equal((*command)->name, name))
            return *command;
    return NULL;
}

int command_status(bool ok)
{
    if (ok)
        return EXIT_SUCCESS;
    failure_print();
    return process_interrupted() ? 128 + process_interrupted() : EXIT_FAILURE;
}
