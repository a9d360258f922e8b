#include "base/io/path.h"
#include "cli/args.h"
#include "kit/package.h"

static int run(const struct args *args)
{
    struct in_place_options options = {
        .instrument = args_flag(args, "instrument"),
        .for_sampling = args_flag(args, "for-sampling"),
        .plain_counters = args_choice(args, "counters", 0) == 1,
        .allow_empty = args_flag(args, "allow-empty"),
        .profile = args_value(args, "profile"),
        .recipe = args_value(args, "recipe"),
        .compiler = args_value(args, "compiler"),
        .steps = args_value(args, "steps"),
        .min_match = args_percent(args, "min-match", 0),
        .command = args->operands.at,
    };
    if (args_value(args, "parsed"))
        options.parsed = path_absolute(args_value(args, "parsed"));
    if (args_value(args, "learned"))
        options.learned = path_absolute(args_required(args, "learned"));
    int modes =
        (options.instrument || options.profile) + options.for_sampling + (options.recipe != NULL);
    if (modes != 1 && (modes || !options.parsed || options.steps || options.min_match > 0))
        usage_error(args, "give one of --instrument, --for-sampling, --profile and --recipe");
    if (options.recipe && options.steps)
        usage_error(args, "--steps does not go with --recipe, which has its own");
    if (args_value(args, "min-match") && (options.instrument || options.for_sampling))
        usage_error(args, "--min-match goes with --recipe or --profile");
    if (args_value(args, "counters") && !options.instrument)
        usage_error(args, "--counters goes with --instrument");
    if (!args->operands.count)
        usage_error(args, "the build command is missing");
    int status = EXIT_FAILURE;
    return command_status(package_build(&options, &status)) ? status : EXIT_SUCCESS;
}

const struct command build_command = {
    .name = "build",
    .summary = "run one stage of a build in place, or repeat a recipe",
    .usage = "--instrument [--profile FILE] [OPTIONS] -- COMMAND...\n"
             "--for-sampling [OPTIONS] -- COMMAND...\n"
             "--profile FILE [OPTIONS] -- COMMAND...\n"
             "--recipe DIR [OPTIONS] -- COMMAND...\n"
             "--parsed DIR [--compiler CC] -- COMMAND...",
    .description =
        "Runs a project's own build command in the current folder, with the compilers on\n"
        "PATH redirected. To train elsewhere, build with --instrument or --for-sampling,\n"
        "run the program under 'temper collect' or 'temper sample', and build again with\n"
        "--profile. --instrument with --profile builds for the second training that the\n"
        "steps callsite, cs and bolt need. State is kept in .temper/.",
    .example = "temper build --recipe temper-out/recipe --min-match 90 -- make -j2",
    .options =
        (const struct option[]){
            {"instrument", NULL, "build programs that count what they do", NULL},
            {"counters", "atomic|plain", "plain ones are faster, but racing threads lose counts",
             NULL},
            {"for-sampling", NULL, "build programs for 'temper sample'", NULL},
            {"profile", "FILE", "optimise from this profile (for gcc, a folder of .gcda files)",
             NULL},
            {"recipe", "DIR", "repeat a result of 'temper optimize', without training", NULL},
            {"min-match", "PERCENT", "fail if less of the profile still matches the code", NULL},
            {"compiler", "CC", "the compiler to use (default: the newest clang)", NULL},
            {"steps", "LIST", "the steps, such as pgo,thin (default: only the profile)", NULL},
            {"allow-empty", NULL, "accept a command that compiles nothing, such as configure",
             NULL},
            {"parsed", "DIR", "share parsed sources between stages; alone, build as typed", NULL},
            {"learned", "DIR",
             "keep what callsite and lipo learn here, if each stage has a fresh tree", NULL},
            {0},
        },
    .wraps_command = true,
    .run = run,
};
