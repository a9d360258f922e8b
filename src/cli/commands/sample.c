#include "base/io/file.h"
#include "base/io/folder.h"
#include "base/io/path.h"
#include "base/system/heap.h"
#include "cli/protect.h"
#include "sample/convert.h"
#include "sample/format/write.h"
#include "sample/infer/program.h"

#include <inttypes.h>

/* Also refuses a file that is no program, before any time is spent on recording. */
static bool check_binaries(const struct strings *paths, bool *from_clang)
{
    for (size_t i = 0; i < paths->count; i++) {
        struct program program;
        bool ok = program_peek(&program, paths->at[i]);
        *from_clang |= ok && program_is_from_clang(&program);
        program_close(&program);
        if (!ok)
            return false;
    }
    return true;
}

static bool obtain(const struct args *args, struct recording *recording, struct process *command)
{
    const char *path = args_value(args, "perf-data");
    if (!path)
        return recording_make(recording, command, args_count(args, "rate", DEFAULT_SAMPLE_RATE));
    if (!recording_read(recording, path))
        return false;
    if (recording->cut_short)
        warn("'%s' is cut short, as when perf is killed; using the %" PRIu64
             " samples that it holds",
             path, recording->samples);
    return true;
}

/* A recorded run may be hard to repeat, so a profile that cannot be written is put elsewhere. */
static bool rescue(struct sample_profile *profile, const struct sample_format *format)
{
    const char *cause = text_format("%s", failure_text()), *folder = folder_make_temporary();
    const char *path = folder ? path_join(folder, "rescued.prof") : NULL;
    bool saved = path && sample_write(profile, format, path);
    if (folder && !saved)
        folder_remove(folder);
    fail("%s", cause);
    if (saved)
        fail_hint("the profile is in '%s' instead", path);
    return false;
}

static bool convert(const struct args *args, struct recording *recording,
                    const struct strings *binaries, struct sample_format format)
{
    const char *output = args_value(args, "output");
    struct sample_profile profile = {0};
    struct conversion conversion = {recording, &profile, .for_gcc = format.encoding == SAMPLE_GCOV,
                                    .lines_only = format.encoding == SAMPLE_BINARY};
    for (size_t i = 0; i < binaries->count; i++)
        if (!convert_program(&conversion, binaries->at[i]))
            return false;
    if (!conversion_check(&conversion))
        return false;
    if (!sample_write(&profile, &format, output))
        return args->operands.count && rescue(&profile, &format);
    note("wrote '%s' for %s: %zu functions from %" PRIu64 " of %" PRIu64 " samples, by %s", output,
         conversion.for_gcc ? "gcc" : "clang", profile.functions.count, conversion.samples,
         recording->samples, event_use_name(recording->use));
    return true;
}

static int run(const struct args *args)
{
    if (!args_values(args, "binary").count)
        args_required(args, "binary");
    const char *output = args_required(args, "output");
    if (!args_value(args, "perf-data") == !args->operands.count)
        usage_error(args, "give either --perf-data or a command to record");
    if (args_value(args, "perf-data") && args_value(args, "rate"))
        usage_error(args, "--rate applies only to a command that temper records");
    if (!args_count(args, "rate", DEFAULT_SAMPLE_RATE))
        usage_error(args, "--rate must be at least 1");
    protect_options(args, "output", LIST("binary", "perf-data"));
    if (args->operands.count)
        protect_words(args, "output", args->operands.at);
    heap_use_huge_pages();
    struct strings binaries = args_values(args, "binary");
    bool from_clang = false;
    if (!check_binaries(&binaries, &from_clang) || !output_check(output))
        return command_status(false);
    struct sample_format format = {
        .encoding = args_choice(args, "format", from_clang ? SAMPLE_EXTBINARY : SAMPLE_GCOV)};

    struct recording recording = {0};
    struct process command = {.argv = args->operands.at, .supervised = true};
    bool ok = obtain(args, &recording, &command);
    if (ok && command.status)
        warn("'%s' %s; using the samples that it gave", command.argv[0], process_outcome(&command));
    int status = command_status(ok && convert(args, &recording, &binaries, format));
    return command.status ? command.status : status;
}

static const struct option options[] = {
    {"binary", "FILE", "the program or library to profile; may be repeated", NULL},
    {"output", "FILE", "the profile to write", "o"},
    {"perf-data", "FILE", "convert this recording of perf; - is standard input", NULL},
    {"format", "extbinary|binary|text|gcov",
     "the encoding (default: extbinary for clang's code, gcov for gcc's)", NULL},
    {"rate", "N", "samples per second of processor time (default: 499)", NULL},
    {0},
};

const struct command sample_command = {
    .name = "sample",
    .summary = "make a profile from samples of an ordinary build",
    .usage = "--binary FILE --output FILE [OPTION...] -- COMMAND...\n"
             "--binary FILE --output FILE [OPTION...] --perf-data FILE",
    .description =
        "Records a command, or reads a recording of perf, and writes a profile for clang's\n"
        "-fprofile-sample-use or gcc's -fauto-profile. Branch records are used where the\n"
        "processor has them; otherwise counts are inferred from timer samples. Build the\n"
        "program with 'temper build --for-sampling'. The exit status is the command's.",
    .example = "temper sample --binary src/lua --output lua.prof -- src/lua train.lua\n"
               "temper sample --binary server --output server.prof --perf-data perf.data",
    .options = options,
    .wraps_command = true,
    .run = run,
};
