#include "profile/merge.h"
#include "base/io/path.h"
#include "base/system/heap.h"
#include "cli/profdata/common.h"
#include "cli/profdata/inputs.h"
#include "profile/commands/filter.h"
#include "profile/commands/remap.h"
#include "profile/commands/similar.h"
#include "profile/format/correlate.h"
#include "profile/read.h"
#include "profile/write.h"
#include "sample/commands.h"
#include "sample/commands/supplement.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

enum { FEW_INPUTS = 16 };

static const struct option options[] = {
    OUTPUT_OPTION,
    {"for-llvm", "N", "write what LLVM N reads (default: the inputs' compiler)", NULL},
    {"input-files", "FILE", "a list of inputs, one FILE or WEIGHT,FILE a line", "f"},
    {"weighted-input", "WEIGHT,FILE", "an input whose counts are multiplied", NULL},
    {"failure-mode", "any|all|warn", "fail if any input is damaged (default), if all are, or never",
     NULL},
    {"num-threads", "N", "threads to use (default: one for each processor)", "j"},
    {"sparse", NULL, "leave out the functions that never ran", NULL},
    {"function", "REGEX", "keep only the functions that match", NULL},
    {"no-function", "REGEX", "leave out the functions that match", NULL},
    {"remapping-file", "FILE", "rename functions, by lines of 'OLD NEW'", "r"},
    {"keep-similar", "FILE", "keep this earlier profile's counts where the new ones are similar",
     NULL},
    KIND_OPTIONS,
    {"text", NULL, "write text", NULL},
    {"binary", NULL, "write the indexed or the plain binary encoding", NULL},
    {"extbinary", NULL, "write the indexed or the extensible encoding (default)", NULL},
    {"gcc", NULL, "write a sample profile for gcc's -fauto-profile", NULL},
    {"for-gcc", "N", "sample: write what gcc N reads (default: as the inputs, else 12 to 15)",
     NULL},
    {"dump-input-file-list", NULL, "print the inputs and their weights, and stop", NULL},

    {"debug-info", "FILE", "the debug info that describes the profiles' functions", NULL},
    {"binary-file", "FILE", "the unstripped binary that describes them", NULL},
    {"debug-file-directory", "DIR", "where to look for either by build id", NULL},
    {"correlate", "debug-info|binary", "which of the two --debug-file-directory holds", NULL},
    {"max-debug-info-correlation-warnings", "N", "0 for no limit (default: 5)", NULL},
    {"temporal-profile-trace-reservoir-size", "N", "traces to keep (default: 100)", NULL},
    {"temporal-profile-max-trace-length", "N", "functions to keep in each (default: 10000)", NULL},
    {"keep-vtable-symbols", NULL, "store the names of vtables", NULL},
    {"write-prev-version", NULL, "write indexed version 11", NULL},
    {"supplement-instr-with-sample", "FILE",
     "raise the counts of functions that these samples show as warm", NULL},
    {"zero-counter-threshold", "SHARE", "but drop them if more are zero (default: 0.7)", NULL},
    {"suppl-min-size-threshold", "N", "skip those with fewer counters (default: 10)", NULL},
    {"instr-prof-cold-threshold", "N", "and those with a count above N", NULL},

    {"compress-all-sections", NULL, "sample: compress the extensible encoding", NULL},
    {"use-md5", NULL, "sample: store names as hashes", NULL},
    {"split-layout", NULL, "sample: store functions without inlined calls apart", NULL},
    {"extbinary-write-vtable-type-prof", NULL, "sample: store vtable profiles", NULL},
    {"gen-partial-profile", NULL, "sample: mark the profile as partial", NULL},
    {"prof-sym-list", "FILE", "sample: the program's symbols, one a line", NULL},
    {"drop-profile-symbol-list", NULL, "sample: leave out the inputs' symbol lists", NULL},
    {"convert-sample-profile-layout", "nest|flat",
     "sample: nest contexts, or flatten inlined calls", NULL},
    {"sample-merge-cold-context", NULL, "sample: shorten cold contexts", NULL},
    {"sample-trim-cold-context", NULL, "sample: leave out cold contexts", NULL},
    {"sample-frame-depth-for-cold-context", "N", "sample: frames to keep (default: 1)", NULL},
    {"output-size-limit", "BYTES", "sample: leave out cold functions to fit", NULL},

    {"debuginfod", NULL, NULL, NULL},
    {"profiled-binary", "FILE", NULL, NULL},
    {"memprof-version", "N", NULL, NULL},
    {"memprof-full-schema", NULL, NULL, NULL},
    {"memprof-random-hotness", NULL, NULL, NULL},
    {"memprof-random-hotness-seed", "N", NULL, NULL},
    {0},
};

static enum sample_encoding encoding(const struct args *args)
{
    return (enum sample_encoding)last_flag(args, LIST("extbinary", "binary", "text", "gcc"),
                                           SAMPLE_EXTBINARY);
}

static enum sample_failure_mode failure_mode(const struct args *args)
{
    return (enum sample_failure_mode)args_choice(args, "failure-mode", SAMPLE_FAIL_ANY);
}

static bool merge_samples(const struct args *args, const struct merge_inputs *inputs)
{
    refuse_options(args,
                   LIST("debug-info", "binary-file", "debug-file-directory", "correlate",
                        "supplement-instr-with-sample", "keep-similar"),
                   "is for instrumentation profiles");
    return sample_merge(&(struct sample_merge_options){
        .inputs = inputs->files.at,
        .input_count = inputs->files.count,
        .output = output_path(args),
        .format.encoding = encoding(args),
        .format.llvm = args_llvm(args),
        .format.gcc = (unsigned)args_count(args, "for-gcc", 0),
        .format.compress = args_flag(args, "compress-all-sections"),
        .format.md5 = args_flag(args, "use-md5"),
        .format.split_layout = args_flag(args, "split-layout"),
        .format.vtables = args_flag(args, "extbinary-write-vtable-type-prof"),
        .failure_mode = failure_mode(args),
        .layout = (enum sample_layout)(args_choice(args, "convert-sample-profile-layout", -1) + 1),
        .discriminator_bits = discriminator_bits(args),
        .function = args_value(args, "function"),
        .no_function = args_value(args, "no-function"),
        .remapping_file = args_value(args, "remapping-file"),
        .symbol_list = args_value(args, "prof-sym-list"),
        .drop_symbol_list = args_flag(args, "drop-profile-symbol-list"),
        .partial = args_flag(args, "gen-partial-profile"),
        .merge_cold_contexts = args_flag(args, "sample-merge-cold-context"),
        .trim_cold_contexts = args_flag(args, "sample-trim-cold-context"),
        .cold_context_depth = args_count(args, "sample-frame-depth-for-cold-context", 1),
        .size_limit = args_count(args, "output-size-limit", 0),
    });
}

static struct correlator *correlator(const struct args *args)
{
    const char *debug_info = args_value(args, "debug-info"),
               *binary = args_value(args, "binary-file");
    struct correlate_options chosen = {
        .path = debug_info ? debug_info : binary,
        .folders = args_values(args, "debug-file-directory"),
        .from_binary = binary || args_choice(args, "correlate", 0) == 1,
        .max_warnings = args_count(args, "max-debug-info-correlation-warnings", 5),
    };
    if (!!debug_info + !!binary + !!chosen.folders.count > 1)
        usage_error(args,
                    "give only one of --debug-info, --binary-file and --debug-file-directory");
    if (!args_value(args, "correlate") != !chosen.folders.count)
        usage_error(args, "options '--correlate' and '--debug-file-directory' go together");
    return chosen.path || chosen.folders.count ? correlator_new(&chosen) : NULL;
}

struct reporter {
    bool strict; /* damage is an error, not a warning */
    bool clashed, overflowed;
};

static void report(void *context, const struct merge_verdict *verdict)
{
    struct reporter *reporter = context;
    for (size_t i = 0; i < verdict->note_count; i++) {
        reporter->clashed |= verdict->notes[i].clash & (CLASH_COUNTERS | CLASH_SITES);
        reporter->overflowed |= verdict->notes[i].clash == CLASH_OVERFLOW;
    }
    if (reporter->strict && verdict->outcome >= MERGE_PARTIAL) {
        merge_verdict_fail(verdict);
        failure_print();
    } else {
        merge_verdict_print(verdict);
    }
}

/* NULL if the failure mode says that too much was damaged. */
static struct profile *add_inputs(const struct args *args, const struct merge_inputs *inputs)
{
    uint64_t threads = args_count(args, "num-threads", 0);
    struct merger *merger = merger_new(&(struct merge_options){
        .threads = threads < 256 ? (unsigned)threads : 256,
        .correlator = correlator(args),
        .limit_traces = true,
        .max_traces = args_count(args, "temporal-profile-trace-reservoir-size", 100),
        .max_trace_length = args_count(args, "temporal-profile-max-trace-length", 10000),
    });
    struct reporter reporter = {.strict = failure_mode(args) == SAMPLE_FAIL_ANY};
    merger_add_all(merger, inputs->files.at, inputs->files.count, report, &reporter);
    struct profile *profile = merger_profile(merger);
    struct merge_totals totals = merger_totals(merger);
    size_t damaged = totals.skipped_files + totals.partial_files;
    if ((damaged && reporter.strict) ||
        (damaged == totals.files && failure_mode(args) == SAMPLE_FAIL_ALL)) {
        fail("no profile can be merged");
        if (totals.skipped_files + totals.empty_files < totals.files)
            fail_hint("--failure-mode=warn merges all that is sound");
        return NULL;
    }
    if (reporter.clashed)
        note(
            "hint: make sure that all profile data to be merged is generated from the same binary");
    if (totals.saturated_functions && !reporter.overflowed)
        warn("counter overflow: some counts have saturated");
    struct buffer loss = {0};
    if (merge_describe_loss(&totals, &loss))
        warn("%s", buffer_finish(&loss));
    return profile;
}

static bool remap_name(void *remap, const char *name, struct buffer *renamed)
{
    const char *found = remap_find(remap, name, strlen(name));
    if (found)
        buffer_add_text(renamed, found);
    return found;
}

static bool filter_record(void *filter, const struct record *record)
{
    return filter_keeps(filter, record->name);
}

static size_t name_count(const struct profile *profile)
{
    struct table names = profile_symbols(&(struct profile){.records = profile->records});
    size_t count = names.count;
    table_free(&names);
    return count;
}

static unsigned choose_version(const struct args *args, const struct profile *profile)
{
    unsigned version = args_flag(args, "write-prev-version") ? 11 : 0;
    if (args_llvm(args))
        version = indexed_version_for_llvm(args_llvm(args));
    const char *lost = version ? indexed_version_loses(profile, version) : NULL, *doubt = NULL;
    if (lost && !(profile->flags & PROFILE_LOOP_ENTRIES))
        warn("indexed version %u has no place for the %s, which are left out", version, lost);
    if (!version)
        version = indexed_version_for_inputs(profile, &doubt);
    if (doubt)
        warn("%s; writing indexed version %u, and --for-llvm N names the compiler", doubt, version);
    return version;
}

static bool supplement(const struct args *args, struct profile *profile)
{
    struct supplement_options chosen = {
        .samples = args_value(args, "supplement-instr-with-sample"),
        .discriminator_bits = discriminator_bits(args),
        .zero_share = args_decimal(args, "zero-counter-threshold", 0.7),
        .least_counters = args_count(args, "suppl-min-size-threshold", 10),
        .cold_count = args_count(args, "instr-prof-cold-threshold", 0),
    };
    return !chosen.samples || profile_supplement(profile, &chosen);
}

static bool keep_similar(const char *earlier, struct profile *profile, struct write_options *how)
{
    struct similarity *found = forever_alloc(sizeof *found);
    if (!profile_keep_similar(profile, earlier, found))
        return false;
    if (found->applied) {
        how->summaries = found->summaries;
        note("kept %zu of %zu functions from '%s', with %.1f%% of the counts",
             found->kept_functions, profile->records.count, earlier, 100 * found->kept_share);
    } else {
        note("kept nothing from '%s': only %.1f%% of the counts are similar", earlier,
             100 * found->kept_share);
    }
    return true;
}

/* llvm-profdata accepts these, so scripts may pass them. */
static void warn_of_sample_options(const struct args *args)
{
    for (size_t i = 0; i < args->given_count; i++) {
        const struct option *option = args->given[i].option;
        if (option->help && text_starts(option->help, "sample:"))
            warn("option '--%s' has no effect on instrumentation profiles", option->name);
    }
}

static bool merge_counts(const struct args *args, const struct merge_inputs *inputs)
{
    const char *output = output_path(args), *remapping = args_value(args, "remapping-file");
    const char *wanted = args_value(args, "function"), *unwanted = args_value(args, "no-function");
    bool text = encoding(args) == SAMPLE_TEXT;
    if (encoding(args) == SAMPLE_GCOV)
        usage_error(args, "option '--gcc' is for sample profiles");
    if (args_llvm(args) && args_flag(args, "write-prev-version"))
        usage_error(args, "give only one of --for-llvm and --write-prev-version");
    if (!text && text_equal(output, "-") && isatty(STDOUT_FILENO))
        usage_error(args, "cannot write a binary profile to the terminal; give --output or --text");
    if (text)
        refuse_options(args, LIST("keep-similar"), "needs indexed output, which holds a summary");
    warn_of_sample_options(args);
    struct remap remap = {0};
    struct filter filter;
    if ((remapping && !remap_read(remapping, &remap)) || !filter_open(&filter, wanted, unwanted))
        return false;
    struct profile *profile = add_inputs(args, inputs);
    if (!profile || !supplement(args, profile))
        return false;
    if (remapping)
        profile_rename(profile, remap_name, &remap);
    struct write_options how = {
        .version = text ? 0 : choose_version(args, profile),
        .sparse = args_flag(args, "sparse"),
        .vtable_names = args_flag(args, "keep-vtable-symbols"),
    };
    if (wanted || unwanted) {
        size_t before = name_count(profile);
        profile_filter(profile, filter_record, &filter);
        filter_close(&filter, before - name_count(profile), before);
    }
    const char *earlier = args_value(args, "keep-similar");
    if (earlier && !keep_similar(earlier, profile, &how))
        return false;
    return (text ? profile_write_text : profile_write)(profile, output, &how);
}

/* Two merges that each add to the output must not both start from the same counts. */
static bool claim_output(const struct args *args, const struct merge_inputs *inputs)
{
    const char *output = output_path(args);
    protect_options(args, "output",
                    LIST("input-files", "remapping-file", "debug-info", "binary-file",
                         "prof-sym-list", "supplement-instr-with-sample"));
    if (!output_check(output))
        return false;
    struct stat status;
    if (text_equal(output, "-") || stat(output, &status) != 0 || !S_ISREG(status.st_mode))
        return true;
    /* Another merge may replace the file at any moment, so its name counts too. */
    for (size_t i = 0; i < inputs->files.count; i++)
        if (text_equal(inputs->files.at[i].path, output) ||
            path_is_this(inputs->files.at[i].path, &status))
            return file_await_turn(output);
    return true;
}

/* The output lies in an input folder. That is fine if an earlier merge can have written it. */
static void check_passed_over(const struct args *args, const char *path)
{
    struct input input;
    if (!input_open(&input, path))
        return;
    enum profile_format format = profile_format_of(&input);
    input_close(&input);
    bool writes_indexed = !wants_sample(args) && encoding(args) != SAMPLE_TEXT;
    if (format == FORMAT_RAW ||
        (writes_indexed && format != FORMAT_INDEXED && format != FORMAT_EMPTY))
        protect_file(args, "output", path);
}

static int run(const struct args *args)
{
    refuse_options(args,
                   LIST("profiled-binary", "memprof-version", "memprof-full-schema",
                        "memprof-random-hotness", "memprof-random-hotness-seed"),
                   "is for MemProf data, which is not supported");
    refuse_options(args, LIST("debuginfod"),
                   "is not implemented; fetch the file and give --debug-file-directory");
    struct merge_inputs inputs = {.output = output_path(args)};
    if (!gather_inputs(args, &inputs))
        return command_status(false);
    if (inputs.passed_over)
        check_passed_over(args, inputs.passed_over);
    if (!inputs.files.count)
        usage_error(args, "no input files specified");
    /* A long merge reuses its memory, and its threads are better off with a heap each. */
    if (inputs.files.count <= FEW_INPUTS)
        heap_use_huge_pages();
    if (!args_flag(args, "dump-input-file-list"))
        return command_status(claim_output(args, &inputs) &&
                              (wants_sample(args) ? merge_samples : merge_counts)(args, &inputs));
    for (size_t i = 0; i < inputs.files.count; i++)
        printf("%" PRIu64 ",%s\n", inputs.files.at[i].weight, inputs.files.at[i].path);
    return EXIT_SUCCESS;
}

const struct command merge_command = {
    .name = "merge",
    .summary = "add up profiles into one that a compiler reads",
    .usage = "[OPTIONS] -o OUTPUT (FILE | FOLDER)...",
    .description =
        "Merges raw, indexed and text profiles from any clang, or sample profiles. It takes\n"
        "llvm-profdata's options. By default, the output is in the version that the\n"
        "compiler behind the inputs accepts.",
    .example = "temper merge -o app.profdata profiles/\n"
               "temper merge --for-llvm 19 --weighted-input 3,a.profraw b.profraw -o app.profdata",
    .options = options,
    .llvm_style = true,
    .run = run,
};
