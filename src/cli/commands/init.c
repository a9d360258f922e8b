#include "base/io/file.h"
#include "base/io/path.h"
#include "cli/project_file.h"
#include "optimize/detect.h"

#include <string.h>

/* Each command of the option, with the weight and the scores that follow it. */
static void add_commands(struct buffer *text, const struct args *args, const char *name,
                         const char *about, const char *example)
{
    buffer_printf(text, "\n# %s\n", about);
    const char *owner = "";
    for (size_t i = 0; i < args->given_count; i++) {
        const struct given_option *given = &args->given[i];
        if (!option_follows_workload(given->option))
            owner = given->option->name;
        if (text_equal(owner, name))
            buffer_printf(text, "%s %s\n", given->option->name, given->value);
    }
    if (!args_values(args, name).count)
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
    if (args_value(args, "serve"))
        add_commands(&text, args, "serve", "A server to start for each training and benchmark.",
                     "");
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
    bool after_workload = false;
    for (size_t i = 0; i < args->given_count; i++) {
        const struct given_option *given = &args->given[i];
        if (!*given->value || strpbrk(given->value, "\r\n"))
            usage_error(args, "%s must be one line", given_label(given));
        if (!option_follows_workload(given->option))
            after_workload = text_matches(given->option->name, LIST("train", "bench"));
        else if (!after_workload)
            usage_error(args, "%s must follow its --train or --bench", given_label(given));
    }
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
            {"weight", "N", "the share of the --train or --bench before it (default: 1)", NULL},
            {"higher", "REGEX", "judge the --bench before it by this number in its output", NULL},
            {"lower", "REGEX", "the same, for a number that should be low", NULL},
            {"serve", "CMD", "a server to start for each training and benchmark", NULL},
            {"check", "CMD", "tests that the result must pass", NULL},
            {0},
        },
    .no_operands = true,
    .run = run,
};
