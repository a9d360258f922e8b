/* --help, from the command table. */
#include "cli/command.h"

void print_overview(FILE *stream)
{
    fputs("usage: temper COMMAND [OPTIONS]\n\n"
          "Makes a C or C++ project faster from how it really runs.\n\ncommands:\n",
          stream);
    for (const struct command *const *command = commands; *command; command++)
        fprintf(stream, "  %-10s%s\n", (*command)->name, (*command)->summary);
    fputs("\nSee 'temper COMMAND --help' for a command's options and an example.\n", stream);
}

static const char *dashes(const char *name)
{
    return name[1] ? "--" : "-";
}

static void print_option(const struct option *option)
{
    enum { COLUMN = 26 };
    int width = printf("  ");
    if (option->alias)
        width += printf("%s%s, ", dashes(option->alias), option->alias);
    width += printf("%s%s", dashes(option->name), option->name);
    if (option->value)
        width += printf(" %s", option->value);
    if (width + 2 > COLUMN) {
        putchar('\n');
        width = 0;
    }
    printf("%*s%s\n", COLUMN - width, "", option->help);
}

void print_help(const struct command *command)
{
    struct strings forms = strings_split(command->usage, "\n");
    for (size_t i = 0; i == 0 || i < forms.count; i++)
        printf("%s temper %s %s\n", i ? "      " : "usage:", command->name,
               forms.count ? forms.at[i] : "");
    printf("\n%s\n", command->description);
    if (command->options)
        puts("\noptions:");
    for (const struct option *option = command->options; option && option->name; option++)
        if (option->help)
            print_option(option);
    struct strings examples = strings_split(command->example, "\n");
    printf("\nexample:\n  %s\n", strings_join(&examples, "\n  "));
}
