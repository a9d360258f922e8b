#include "cli/args.h"
#include "distro/package/subpackage.h"
#include "distro/package/tools.h"
#include "distro/pipeline.h"

#define DEFAULT_OUT "temper-distro"

extern const struct command distro_command;

static int run_plan(const struct args *before)
{
    /* Unlike the build tools' arguments, those after "run" are temper's. */
    struct command command = distro_command;
    command.wraps_command = false;
    struct args after = args_parse(&command, before->operands.at + 1);
    if (after.operands.count != 1)
        usage_error(before, "'run' takes one plan");
    const char *out = args_value(args_value(&after, "out") ? &after : before, "out");
    struct distro_options options = {
        .out = out ? out : DEFAULT_OUT,
        .dry = args_flag(before, "dry-run") || args_flag(&after, "dry-run"),
        .retry = args_flag(before, "retry") || args_flag(&after, "retry"),
        .keep = args_flag(before, "keep") || args_flag(&after, "keep"),
    };
    return command_status(pipeline_run(after.operands.at[0], options));
}

/* For the rpm macros: prints the line for the subpackage's file list, if it has a profile. */
static bool place(const char *state, const char *root, const char *file)
{
    bool placed;
    return subpackage_place(state, root, file, &placed) && (!placed || puts(file) >= 0);
}

static int run(const struct args *args)
{
    if (!args->operands.count)
        usage_error(args, "expected rpmbuild, debuild or run");
    const char *action = args->operands.at[0], *const *rest = args->operands.at + 1;
    if (text_equal(action, "run"))
        return run_plan(args);
    if (args->given_count)
        usage_error(args, "--%s is only for 'run'", args->given[0].option->name);
    int status = 0;
    bool ok;
    if (text_equal(action, "rpmbuild"))
        ok = rpmbuild_run(rest, &status);
    else if (text_equal(action, "debuild"))
        ok = debuild_run(rest, &status);
    /* The rest is for the build tools, and for temper itself. */
    else if (text_equal(action, "place") && args->operands.count == 4)
        ok = place(rest[0], rest[1], rest[2]);
    else if (text_equal(action, "rules") && *rest)
        ok = debuild_rules(rest, &status);
    else if (text_equal(action, "supervise") && *rest)
        ok = tool_run(rest, NULL, &status);
    else if (text_equal(action, "pack"))
        ok = debuild_pack();
    else
        usage_error(args, "expected rpmbuild, debuild or run, found '%s'", action);
    return ok ? status : command_status(false);
}

const struct command distro_command = {
    .name = "distro",
    .summary = "train a toolchain on unmodified rpm and Debian package builds",
    .usage = "rpmbuild ARGS...\n"
             "debuild ARGS...\n"
             "run [--out DIR] [--dry-run] [--retry] [--keep] PLAN",
    .description =
        "'rpmbuild' and 'debuild' run rpmbuild or dpkg-buildpackage with these arguments,\n"
        "and add a package NAME-llvm-pgo-profdata with the profile of the instrumented\n"
        "programs that the build ran. 'run' follows a plan, here or on Copr: it builds a\n"
        "toolchain instrumented, trains it on packages, builds it optimised, and times\n"
        "it. Run again, it goes on from where it stopped.",
    .example = "temper distro rpmbuild -bb myapp.spec\n"
               "temper distro debuild -us -uc -b\n"
               "temper distro run clang.plan",
    .options =
        (const struct option[]){
            {"out", "DIR", "where a run works and leaves its results (default " DEFAULT_OUT ")",
             NULL},
            {"dry-run", NULL, "only print the commands that the run would start", NULL},
            {"retry", NULL, "try again the training packages that failed", NULL},
            {"keep", NULL, "keep the optimised build's tree and the parsed sources", NULL},
            {0},
        },
    .wraps_command = true,
    .run = run,
};
