#include "cli/project_file.h"

#include "base/io/path.h"
#include "base/io/settings.h"
#include "base/memory.h"

#include <string.h>

bool option_follows_workload(const struct option *option)
{
    return text_matches(option->name, LIST("weight", "higher", "lower"));
}

static struct settings read_settings(const struct command *command)
{
    struct strings keys = {0};
    struct settings settings;
    for (const struct option *option = command->options; option->name; option++)
        strings_add(&keys, option->name);
    /* The getters know which may repeat. */
    struct settings_format format = {PROJECT_FORMAT, PROJECT_VERSION, LIST(NULL), keys.at};
    if (!settings_read(PROJECT_FILE, &format, &settings)) {
        failure_print();
        exit(EXIT_USAGE);
    }
    return settings;
}

/* A "#" in a command or a pattern belongs to it. After any other value, it starts a comment. */
static const char *without_comment(const struct option *option, const char *value)
{
    if (text_matches(option->value, LIST("CMD", "REGEX", "FILE", "DIR")))
        return value;
    size_t length = strcspn(value, "#");
    while (length && strchr(" \t", value[length - 1]))
        length--;
    return text_copy(value, length);
}

struct args project_file_merge(const struct args *args)
{
    if (!path_exists(PROJECT_FILE))
        return *args;
    struct settings file = read_settings(args->command);
    struct args merged = {args->command, .operands = args->operands};
    merged.given = forever_alloc((file.count + args->given_count) * sizeof *merged.given);
    bool replaced = false;
    for (const struct setting *setting = file.at; setting < file.at + file.count; setting++) {
        const struct option *option = option_find(args->command, setting->key);
        bool on_command_line = args_values(args, option->name).count > 0;
        if (text_matches(option->name, LIST("train", "bench")))
            replaced = on_command_line;
        if (option_follows_workload(option) ? replaced : on_command_line)
            continue;
        merged.given[merged.given_count++] =
            (struct given_option){option, without_comment(option, setting->value),
                                  text_format("'%s', line %zu", PROJECT_FILE, setting->line)};
    }
    for (size_t i = 0; i < args->given_count; i++)
        merged.given[merged.given_count++] = args->given[i];
    return merged;
}
