#include "base/io/file.h"
#include "base/io/path.h"
#include "cli/protect.h"
#include "measure/commands.h"
#include "measure/sides.h"
#include "report/comparison.h"

enum { MOST_RUNS = 1000000 };

static unsigned run_count(const struct args *args, const char *name, unsigned least,
                          unsigned absent)
{
    uint64_t count = args_count(args, name, absent);
    if (count < least || count > MOST_RUNS)
        usage_error(args, "--%s must be between %u and %d", name, least, MOST_RUNS);
    return (unsigned)count;
}

static struct timer_limits limits_from(const struct args *args)
{
    struct timer_limits limits = {.warmups = run_count(args, "warmup", 0, 1),
                                  .min_rounds = run_count(args, "runs", 1, 10)};
    if (args_value(args, "runs") && args_value(args, "budget"))
        usage_error(args, "--runs and --budget cannot be used together");
    if (args_value(args, "budget")) {
        limits.min_rounds = RATIO_MIN_PAIRS;
        limits.seconds = args_duration(args, "budget", 0);
        limits.max_rounds = limits.seconds > 0 ? MOST_RUNS : 0;
    } else if (!args_value(args, "runs")) {
        limits.max_rounds = 1000;
        limits.seconds = 5;
        limits.precision = 0.005;
    }
    return limits;
}

static struct comparison_options options_from(const struct args *args)
{
    struct comparison_options options = {.min_seconds = args_duration(args, "min-time", -1)};
    int chosen = args_choice(args, "metric", -1);
    for (int metric = 0; metric < METRIC_COUNT; metric++)
        options.metrics[metric] = chosen < 0 ? metric != METRIC_CPU : metric == chosen;
    return options;
}

static bool operands_are_files(const struct args *args)
{
    const char *file = NULL, *command = NULL;
    for (size_t i = 0; i < args->operands.count; i++) {
        const char *word = args->operands.at[i];
        if (!*word)
            usage_error(args, "a command is empty");
        if (!text_equal(word, "vs"))
            *(names_results(word) ? &file : &command) = word;
    }
    if (file && command)
        usage_error(args, "'%s' is a file of results, but '%s' is not", file, command);
    if (!file && (args->operands.count < 2 || strings_has(&args->operands, "vs")))
        usage_error(args, "expected two or more commands, each in quotes, or files of results");
    for (const char *const *name = LIST("runs", "warmup", "budget", "prepare", "side-by-side");
         *name; name++)
        if (file && args_value(args, *name))
            usage_error(args, "--%s is for commands, but '%s' is a file of results", *name, file);
    return file != NULL;
}

static bool gather_sides(const struct args *args, side_list *sides)
{
    if (operands_are_files(args))
        return sides_read(&args->operands, sides);
    struct commands_options options = {limits_from(args), args_value(args, "prepare"),
                                       args_flag(args, "side-by-side")};
    vec_reserve(sides, args->operands.count);
    sides->count = args->operands.count;
    return commands_time(&args->operands, &options, sides->at);
}

/* So that a wrong path does not cost the timing. Trying a pipe would end its reader. */
static bool is_writable(const char *path)
{
    struct output output;
    if (path_exists(path) && !path_is_file(path) && !path_is_folder(path))
        return true;
    if (!output_open(&output, path))
        return false;
    output_discard(&output);
    return true;
}

static bool compare(const struct args *args)
{
    struct comparison_options options = options_from(args);
    double required = args_decimal(args, "fail-below", -1);
    const char *export =
        args_value(args, "export-json") ? args_required(args, "export-json") : NULL;
    side_list sides = {0};
    protect_words(args, "export-json", args->operands.at);
    protect_words(args, "export-json", LIST(args_value(args, "prepare")));
    if ((export && !is_writable(export)) || !gather_sides(args, &sides))
        return false;

    size_t count = sides.count - 1;
    struct comparison *comparisons = forever_alloc(count * sizeof *comparisons);
    for (size_t i = 0; i < count; i++)
        comparisons[i] = comparison_of(sides.at, &sides.at[i + 1], &options);
    bool exports_to_stdout = export && text_matches(export, LIST("-", "/dev/stdout"));
    comparisons_print(comparisons, count, exports_to_stdout ? stderr : stdout);
    fflush(stdout);
    if (export && !comparisons_export(comparisons, count, export))
        return false;
    for (size_t i = 0; i < count; i++) {
        if (comparison_main_metric(&comparisons[i]) == METRIC_COUNT)
            return fail("'%s' and '%s' have no measurement in common", sides.at[0].name,
                        sides.at[i + 1].name);
        if (required >= 0 && !comparison_reaches(&comparisons[i], required))
            return false;
    }
    return true;
}

static int run(const struct args *args)
{
    return command_status(compare(args));
}

const struct command compare_command = {
    .name = "compare",
    .summary = "tell whether one command or build is faster than another",
    .usage = "[OPTIONS] OLD NEW...\n"
             "[OPTIONS] OLD.json... vs NEW.json...",
    .description = "Gives the speed-up of each NEW over OLD, with a 95% confidence interval.\n"
                   "Commands take turns in random order, so the result holds on a busy machine.\n"
                   "Files are hyperfine's JSON, Google Benchmark's output, or results.json from\n"
                   "LLVM's test-suite. They are compared program by program, with a geometric\n"
                   "mean, and so are commands that run Google Benchmark; 'vs' pools several runs.",
    .example = "temper compare './app input' 'temper-out/tree/app input'\n"
               "temper compare --fail-below 0.98 old/results.json new/results.json",
    .options =
        (const struct option[]){
            {"fail-below", "RATIO", "exit with 1 if a speed-up is below this", NULL},
            {"export-json", "FILE", "write the results in hyperfine's format", NULL},
            /* In the order of enum metric. */
            {"metric", "exec|cpu|compile|link|size|text", "compare only this", NULL},
            {"min-time", "TIME", "leave out shorter times (test-suite default: 10ms)", NULL},
            {"runs", "N", "time each command this often (default: 10 or more)", "r"},
            {"budget", "TIME", "time the commands for this long", NULL},
            {"warmup", "N", "untimed runs of each command first (default: 1)", "w"},
            {"side-by-side", NULL, "run them at once on one processor, and compare CPU time", NULL},
            {"prepare", "CMD", "run this, untimed, before every run", "p"},
            {0},
        },
    .run = run,
};
