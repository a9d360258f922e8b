#include "toolchain/plugin/cc.h"
#include "cli/args.h"

#include <errno.h>
#include <unistd.h>

static int run(const struct args *args)
{
    struct cc_options options = {
        .profile = args_value(args, "profile"),
        .cold = args_percent(args, "cold", CC_NOT_COLD),
        .repo = args_value(args, "repo"),
        .no_repo = args_flag(args, "no-repo"),
    };
    if (!args->operands.count)
        usage_error(args, "no compiler given");
    if (options.cold != CC_NOT_COLD && !options.profile)
        usage_error(args, "--cold needs --profile");
    if (options.repo && options.no_repo)
        usage_error(args, "--repo and --no-repo cannot be combined");

    struct strings command = {0};
    if (!cc_command_line(&options, args->operands.at, &command))
        return command_status(false);
    execvp(command.at[0], (char *const *)command.at);
    int status = errno == ENOENT ? 127 : 126;
    command_status(fail("cannot run '%s': %m", command.at[0]));
    return status;
}

const struct command cc_command = {
    .name = "cc",
    .summary = "run a compiler with a profile, the plugin and the program repository",
    .usage = "[OPTIONS] COMPILER ARGS...",
    .description = "A launcher in ccache's style: use it as CC, or as CMake's compiler launcher.\n"
                   "--cold and the repository need clang 22. Code that --cold leaves unoptimised\n"
                   "runs several times more slowly, so train on all that matters.",
    .example = "make CC='temper cc --profile app.profdata --cold 0 clang-22'\n"
               "cmake -B build -DCMAKE_C_COMPILER_LAUNCHER='temper;cc'",
    .options =
        (const struct option[]){
            {"profile", "FILE", "optimise with this instrumentation or sample profile", NULL},
            {"cold", "PERCENT", "do not optimise what never ran, nor this share of functions",
             NULL},
            {"repo", "DIR", "keep compiled code here (default: in the user's cache folder)", NULL},
            {"no-repo", NULL, "do not use a program repository", NULL},
            {0},
        },
    .wraps_command = true,
    .run = run,
};
