#include "optimize/optimize.h"
#include "base/io/path.h"
#include "base/spelling.h"
#include "base/units.h"
#include "cli/project_file.h"
#include "optimize/detect.h"

enum { MOST_WORKLOADS = 100 };
static const double LARGEST_WEIGHT = 1e6;

/* The words of all uses of an option that takes a list, each of which must be among `known`. */
static struct strings words_of(const struct args *args, const char *name,
                               const struct strings *known)
{
    struct strings words = {0};
    for (const struct given_option *given = args->given; given < args->given + args->given_count;
         given++) {
        if (!text_equal(given->option->name, name))
            continue;
        struct strings own = strings_split(given->value, ", \t");
        for (size_t i = 0; i < own.count; i++) {
            const char *closest = spelling_closest(own.at[i], known->at);
            if (!strings_has(known, own.at[i]))
                usage_error(args, "%s takes %s, not '%s'%s", given_label(given),
                            strings_join(known, ", "), own.at[i],
                            closest ? text_format("; did you mean '%s'?", closest) : "");
        }
        strings_extend(&words, own.at);
    }
    return words;
}

static void choose_steps(const struct args *args, struct optimize_options *options)
{
    struct strings all = {0}, permissions = {0};
    for (const struct step *const *step = steps; *step; step++) {
        strings_add(&all, (*step)->name);
        if ((*step)->needs_permission)
            strings_add(&permissions, (*step)->name);
    }
    strings_extend(&permissions, LIST(ALLOW_DIFFERENT_OUTPUT, ALLOW_MEMORY));
    options->allowed = words_of(args, "allow", &permissions);
    options->excluded = words_of(args, "without", &all);
    const struct given_option *list = args_given(args, "steps");
    if (list && !recipe_parse_steps(&options->fixed, list->value)) {
        if (list->origin)
            fail_context("%s", list->origin);
        failure_print();
        exit(EXIT_USAGE);
    }
    for (size_t i = 0; i < options->fixed.count; i++) {
        const struct step *step = options->fixed.steps[i].step;
        if (step->needs_permission && !strings_has(&options->allowed, step->name))
            usage_error(args, "the step '%s' needs --allow %s", step->name, step->name);
        if (strings_has(&options->excluded, step->name))
            usage_error(args, "the step '%s' is in both --steps and --without", step->name);
    }
}

/* Takes --weight, --higher or --lower. A weight of 0 stands for one that has not been given. */
static void qualify(const struct args *args, const struct given_option *given,
                    struct workload *workload, bool is_timed)
{
    const char *label = given_label(given);
    if (!text_equal(given->option->name, "weight")) {
        if (!workload || !is_timed)
            usage_error(args, "%s must follow the --bench that it judges", label);
        if (!score_pattern_add(&workload->patterns, given->value,
                               text_equal(given->option->name, "higher")))
            usage_error(args, "%s: %s", label, failure_text());
        return;
    }
    if (!workload)
        usage_error(args, "%s must follow the --train or --bench that it weighs", label);
    if (workload->weight > 0)
        usage_error(args, "%s is given twice for one command", label);
    if (!parse_decimal(given->value, &workload->weight) || workload->weight < 1 / LARGEST_WEIGHT ||
        workload->weight > LARGEST_WEIGHT)
        usage_error(args, "%s takes a number above zero and up to a million, not '%s'", label,
                    given->value);
}

static void take_workloads(const struct args *args, struct optimize_options *options)
{
    bool has_benchmarks = args_values(args, "bench").count > 0;
    workload_list *list = NULL; /* of the last one */
    for (const struct given_option *given = args->given; given < args->given + args->given_count;
         given++) {
        if (given > args->given && given[-1].origin && !given->origin)
            list = NULL; /* The command line does not go on from the file. */
        if (option_follows_workload(given->option))
            qualify(args, given, list ? &list->at[list->count - 1] : NULL,
                    list == &options->benchmarks || !has_benchmarks);
        if (!text_matches(given->option->name, LIST("train", "bench")))
            continue;
        list =
            text_equal(given->option->name, "train") ? &options->trainings : &options->benchmarks;
        if (!*given->value)
            usage_error(args, "%s is empty", given_label(given));
        if (list->count == MOST_WORKLOADS)
            usage_error(args, "%s may be given %d times at most", given_label(given),
                        MOST_WORKLOADS);
        vec_push(list, (struct workload){.command = given->value});
    }
    for (workload_list *const *each =
             (workload_list *[]){&options->trainings, &options->benchmarks, NULL};
         *each; each++)
        for (size_t i = 0; i < (*each)->count; i++)
            (*each)->at[i].weight = (*each)->at[i].weight > 0 ? (*each)->at[i].weight : 1;
}

static const char *optional(const struct args *args, const char *name)
{
    const struct given_option *given = args_given(args, name);
    if (given && !*given->value)
        usage_error(args, "%s is empty", given_label(given));
    return given ? given->value : NULL;
}

static struct optimize_options options_from(const struct args *args)
{
    struct optimize_options options = {
        .build = optional(args, "build"),
        .serve = optional(args, "serve"),
        .check = optional(args, "check"),
        .profile = optional(args, "profile") ? path_absolute(optional(args, "profile")) : NULL,
        .out = optional(args, "out") ? optional(args, "out") : "temper-out",
        .compiler = optional(args, "compiler"),
        .effort = args_choice(args, "effort", EFFORT_NORMAL),
        .goal = args_choice(args, "goal", GOAL_SPEED),
        .budget = args_duration(args, "budget", 0),
    };
    if (args_value(args, "budget") && options.budget <= 0)
        usage_error(args, "%s must be above zero", given_label(args_given(args, "budget")));
    choose_steps(args, &options);
    take_workloads(args, &options);
    if (!options.trainings.count && !options.profile)
        usage_error(
            args,
            path_exists(PROJECT_FILE)
                ? "there is nothing to train on: add a 'train' line to " PROJECT_FILE
                : "option '--train' is required: a command that runs the program on typical work");
    if (!options.trainings.count && !options.benchmarks.count)
        usage_error(args, "with --profile alone there is nothing to time; add --bench");
    return options;
}

static int run(const struct args *command_line)
{
    struct args args = project_file_merge(command_line);
    struct optimize_options options = options_from(&args);
    if (!options.build) {
        struct detected build = detect_build();
        if (!(options.build = build.command))
            return command_status(false);
        note("no --build was given, so this %s project is built with: %s", build.system,
             build.command);
    }
    return command_status(optimize(&options));
}

const struct command optimize_command = {
    .name = "optimize",
    .summary = "make a project faster: train, rebuild, and prove the gain",
    .usage = "[--build CMD] --train CMD... [--bench CMD]... [OPTIONS]",
    .description =
        "Run it in a project's root. It builds the project with its own build command,\n"
        "without changing it, trains it, tries recipes, and times each against the build\n"
        "as typed. A result must do what that build does. The best ends up in DIR/tree,\n"
        "its recipe in DIR/recipe, and the evidence in DIR/report.html. Options are also\n"
        "read from temper.conf; see 'temper init'. A second run redoes only what changed.",
    .example = "temper optimize --build 'make -j2' --train './app typical-input'",
    .options =
        (const struct option[]){
            {"build", "CMD", "configures and builds the project (default: worked out)", NULL},
            {"train", "CMD", "runs the program as it is really used; may repeat", NULL},
            {"bench", "CMD", "a command to time; may repeat (default: the training)", NULL},
            {"weight", "N", "the share of the --train or --bench before it (default: 1)", NULL},
            {"higher", "REGEX", "judge the --bench before it by this number in its output", NULL},
            {"lower", "REGEX", "the same, for a number that should be low", NULL},
            {"serve", "CMD", "a server to start for each training and benchmark", NULL},
            {"profile", "FILE", "counts or samples from production, to use as a training", NULL},
            {"check", "CMD", "tests that the result must pass", NULL},
            {"out", "DIR", "where all output goes (default: temper-out)", NULL},
            {"compiler", "CC", "use only this compiler (default: the newest clang, and gcc)", NULL},
            {"steps", "LIST", "build with exactly these steps, such as pgo,full,heap,libc", NULL},
            {"without", "LIST", "keep these steps out of the search", NULL},
            {"effort", "quick|normal|max", "about 5 builds, at most 20 (the default), or all",
             NULL},
            {"budget", "TIME", "return the best so far within this time, such as 30m", NULL},
            {"goal", "speed|size|build-time", "what to improve (default: speed)", NULL},
            {"allow", "LIST",
             "native, static, no-pie, no-interposition, allocator, heap-mallinfo, memory, "
             "different-output",
             NULL},
            {0},
        },
    .no_operands = true,
    .run = run,
};
