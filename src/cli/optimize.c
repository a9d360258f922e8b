#include "optimize/optimize.h"
#include "base/process.h"
#include "cli/args.h"

static struct strings allowed_steps(const struct args *args)
{
    struct strings lists = args_values(args, "allow"), permitted = {0};
    struct strings names = strings_split(strings_join(&lists, ","), ", ");
    for (const struct step *const *step = steps; *step; step++)
        if ((*step)->needs_permission)
            strings_add(&permitted, (*step)->name);
    for (size_t i = 0; i < names.count; i++)
        if (!strings_has(&permitted, names.at[i]))
            usage_error(args, "option '--allow' takes %s, not '%s'", strings_join(&permitted, ", "),
                        names.at[i]);
    return names;
}

static void fix_steps(const struct args *args, struct optimize_options *options)
{
    const char *list = args_value(args, "steps");
    if (list && !recipe_parse_steps(&options->fixed, list)) {
        failure_print();
        exit(EXIT_USAGE);
    }
    for (size_t i = 0; i < options->fixed.count; i++) {
        const struct step *step = options->fixed.steps[i].step;
        if (step->needs_permission && !strings_has(&options->allowed, step->name))
            usage_error(args, "the step '%s' needs --allow %s", step->name, step->name);
    }
}

static int run(const struct args *args)
{
    if (args->operands.count)
        usage_error(args, "unexpected argument '%s'; put each command in quotes",
                    args->operands.at[0]);
    struct optimize_options options = {
        .build = args_required(args, "build"),
        .train = args_required(args, "train"),
        .bench = args_value(args, "bench"),
        .check = args_value(args, "check"),
        .out = args_value(args, "out") ? args_required(args, "out") : "temper-out",
        .compiler = args_value(args, "compiler"),
        .effort = args_choice(args, "effort", EFFORT_NORMAL),
        .goal = args_choice(args, "goal", GOAL_SPEED),
        .budget = args_duration(args, "budget", 0),
        .allowed = allowed_steps(args),
    };
    if (args_value(args, "budget") && options.budget <= 0)
        usage_error(args, "option '--budget' must be above zero");
    fix_steps(args, &options);
    int status = command_status(optimize(&options));
    return status && process_interrupted() ? 128 + process_interrupted() : status;
}

const struct command optimize_command = {
    .name = "optimize",
    .summary = "make a project faster: train, rebuild, and prove the gain",
    .usage = "--build CMD --train CMD [OPTIONS]",
    .description =
        "Run it in a project's root. It builds copies of the project with its own build\n"
        "command, trains them, tries recipes, and times each against the build as typed.\n"
        "Each command is run by sh, in the root of a copy. The best build ends up in\n"
        "DIR/tree, its recipe in DIR/recipe, and the evidence in DIR/report.html. An\n"
        "interrupted run resumes when it is started again.",
    .example = "temper optimize --build 'make -j2' --train './app typical-input'",
    .options =
        (const struct option[]){
            {"build", "CMD", "configures and builds the project", NULL},
            {"train", "CMD", "runs the program as it is really used", NULL},
            {"bench", "CMD", "the command to time (default: the training command)", NULL},
            {"check", "CMD", "tests that the result must pass", NULL},
            {"out", "DIR", "where all output goes (default: temper-out)", NULL},
            {"compiler", "CC", "use only this compiler (default: the newest clang, and gcc)", NULL},
            {"steps", "LIST", "build with exactly these steps, such as pgo,thin", NULL},
            {"effort", "quick|normal|max", "at most 5 builds, at most 20 (the default), or all",
             NULL},
            {"budget", "TIME", "return the best so far within this time, such as 30m", NULL},
            {"goal", "speed|size|build-time", "what to improve (default: speed)", NULL},
            {"allow", "LIST", "also try native, static, no-pie, no-interposition, allocator", NULL},
            {0},
        },
    .run = run,
};
