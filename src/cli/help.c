/* --help, from the command table. */
#include "base/memory.h"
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

struct strings command_forms(const struct command *command)
{
    struct strings forms = strings_split(command->usage, "\n");
    for (size_t i = 0; i < forms.count; i++)
        forms.at[i] = text_format("%s %s", command->name, forms.at[i]);
    if (!forms.count)
        strings_add(&forms, command->name);
    return forms;
}

const struct option *shown_options(const struct command *command)
{
    VEC(struct option) shown = {0};
    for (const struct option *option = command->options; option && option->name; option++)
        if (option->help)
            vec_push(&shown, *option);
    vec_push(&shown, (struct option){0});
    return shown.at;
}

const char *dashed(const char *name)
{
    return text_format("%s%s", name[1] ? "--" : "-", name);
}

static void print_option(const struct option *option)
{
    enum { COLUMN = 26 };
    int width = printf("  ");
    if (option->alias)
        width += printf("%s, ", dashed(option->alias));
    width += printf("%s", dashed(option->name));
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
    struct strings forms = command_forms(command);
    printf("usage: temper %s\n\n%s\n", strings_join(&forms, "\n       temper "),
           command->description);
    if (command->options)
        puts("\noptions:");
    for (const struct option *option = shown_options(command); option->name; option++)
        print_option(option);
    struct strings examples = strings_split(command->example, "\n");
    printf("\nexample:\n  %s\n", strings_join(&examples, "\n  "));
}
