#include "collect/collect.h"

#include "base/units.h"
#include "cli/protect.h"

#include <inttypes.h>

static void report(const struct collect_options *options, const struct collect_result *result)
{
    if (!result->written) {
        warn("no profile was collected, so '%s' was not written", options->output);
        return;
    }
    note("merged %" PRIu64 " raw profile%s (%s%s) into '%s'; peak disk use %s%s", result->merged,
         result->merged == 1 ? "" : "s", format_size(result->raw_bytes),
         result->recovered
             ? text_format(", %" PRIu64 " recovered from an unfinished run", result->recovered)
             : "",
         options->output, format_size(result->peak_disk),
         result->paused_seconds > 0
             ? text_format(", paused for %s", format_duration(result->paused_seconds))
             : "");
    if (result->peak_disk > options->max_disk)
        warn("raw files went over the cap of %s, which is too small for the profiles that are "
             "written at one time",
             format_size(options->max_disk));
}

static int run(const struct args *args)
{
    struct collect_options options = {
        .output = args_required(args, "output"),
        .max_disk = args_size(args, "max-disk", COLLECT_DEFAULT_MAX_DISK),
        .llvm = args_llvm(args),
        .fresh = args_flag(args, "fresh"),
        .resume = args_flag(args, "resume"),
    };
    if (options.fresh && options.resume)
        usage_error(args, "give only one of --fresh and --resume");
    if (!options.max_disk)
        usage_error(args, "--max-disk must be more than 0");
    if (!args->operands.count)
        usage_error(args, "no command to run");
    protect_words(args, "output", args->operands.at);

    struct process process = {.argv = args->operands.at};
    struct collect_result result;
    if (!collect_run(&process, &options, &result)) {
        failure_print();
        return process.status == 126 || process.status == 127 ? process.status : 1;
    }
    collect_warn(&result);
    if (!args_flag(args, "quiet"))
        report(&options, &result);
    return process.status;
}

const struct command collect_command = {
    .name = "collect",
    .summary = "run a command and merge its raw profiles as they are written",
    .usage = "--output FILE [--max-disk SIZE] -- COMMAND...",
    .description =
        "Runs a command whose programs were instrumented by clang, and merges their raw\n"
        "profiles into one indexed profile. Signals reach the command, and its exit\n"
        "status is returned. Work in progress is kept in FILE.collect: after a kill or a\n"
        "full disk, the next run with the same output adds to what was gathered. If it\n"
        "runs the same command, that is moved to FILE.unfinished instead.",
    .example = "temper collect --output app.profdata -- make check\n"
               "temper collect --output clang.profdata --max-disk 4G -- ninja",
    .options =
        (const struct option[]){
            {"output", "FILE", "the profile to write", "o"},
            {"max-disk", "SIZE", "pause the command to keep raw files under this (default 1G)",
             NULL},
            {"for-llvm", "N", "write for this major version of clang (default: inferred)", NULL},
            {"fresh", NULL, "drop what an unfinished run gathered", NULL},
            {"resume", NULL, "add to it even if it ran the same command", NULL},
            {"quiet", NULL, "report nothing but losses", NULL},
            {0},
        },
    .wraps_command = true,
    .run = run,
};
