#include "base/file.h"
#include "base/path.h"
#include "cli/project_file.h"
#include "optimize/detect.h"

#include <string.h>

static void add_commands(struct buffer *text, const struct args *args, const char *name,
                         const char *about, const char *example)
{
    struct strings given = args_values(args, name);
    buffer_printf(text, "\n# %s\n", about);
    for (size_t i = 0; i < given.count; i++)
        buffer_printf(text, "%s %s\n", name, given.at[i]);
    if (!given.count)
        buffer_printf(text, "# %s %s\n", name, example);
}

static bool init(const struct args *args)
{
    struct detected build = {.command = args_value(args, "build")};
    if (path_exists(PROJECT_FILE)) {
        fail("will not replace '%s'", PROJECT_FILE);
        return fail_hint("edit it, or remove it first");
    }
    if (!build.command && !(build = detect_build()).command)
        return false;
    struct buffer text = {0};
    buffer_printf(&text,
                  "%s %d\n\n# Configures and builds the project, as for a release.\nbuild %s\n",
                  PROJECT_FORMAT, PROJECT_VERSION, build.command);
    add_commands(&text, args, "train",
                 "Typical work for what was built. Give one line for each kind.",
                 "./app typical-input");
    add_commands(&text, args, "bench", "What to time, on other input than the training's.",
                 "./app other-input");
    add_commands(&text, args, "check", "Tests that the result must pass.", "make check");
    if (!file_write_text(PROJECT_FILE, buffer_finish(&text)))
        return false;
    printf("Wrote %s, which builds %s project with:\n  %s\n%s 'temper optimize'.\n", PROJECT_FILE,
           build.system ? text_format("this %s", build.system) : "the", build.command,
           args_values(args, "train").count ? "Now run" : "Fill in its 'train' line, and run");
    return true;
}

static int run(const struct args *args)
{
    args_value(args, "check"); /* There may be only one. */
    for (size_t i = 0; i < args->given_count; i++)
        if (!*args->given[i].value || strpbrk(args->given[i].value, "\r\n"))
            usage_error(args, "%s must be one line", given_label(&args->given[i]));
    return command_status(init(args));
}

const struct command init_command = {
    .name = "init",
    .summary = "write temper.conf, the project file of 'temper optimize'",
    .usage = "[OPTIONS]",
    .description = "Run it in a project's root. It works out the build command for CMake, Meson,\n"
                   "autotools or make. The file holds options of 'temper optimize', one a line.",
    .example = "temper init --train './app typical-input'",
    .options =
        (const struct option[]){
            {"build", "CMD", "configures and builds the project (default: worked out)", NULL},
            {"train", "CMD", "runs the program as it is really used; may repeat", NULL},
            {"bench", "CMD", "a command to time; may repeat", NULL},
            {"check", "CMD", "tests that the result must pass", NULL},
            {0},
        },
    .no_operands = true,
    .run = run,
};
