#include "profile/commands/show.h"
#include "base/system/heap.h"
#include "base/units.h"
#include "cli/profdata/common.h"
#include "profile/format/correlate.h"
#include "profile/read.h"
#include "recipe/steps/callsite/clones.h"
#include "sample/commands.h"

static const struct option options[] = {
    OUTPUT_OPTION,
    KIND_OPTIONS,
    {"all-functions", NULL, "list every function", NULL},
    {"function", "TEXT", "list the functions whose names contain TEXT", NULL},
    {"counts", NULL, "with their counters", NULL},
    {"ic-targets", NULL, "with the targets of their indirect calls", NULL},
    {"memop-sizes", NULL, "with the sizes of their memory operations", NULL},
    {"show-vtables", NULL, "with the vtables of their virtual calls", NULL},
    {"text", NULL, "list them in the text format", NULL},
    {"value-cutoff", "N", "leave out the functions whose counts are all below N", NULL},
    {"list-below-cutoff", NULL, "list only those", NULL},
    {"covered", NULL, "print only the names of the functions that ran", NULL},
    {"callsites", NULL, "print only each function's counts per caller", NULL},
    {"showcs", NULL, "take the context-sensitive counts", NULL},
    {"topn", "N", "rank the N functions with the largest counts", NULL},
    {"hot-func-list", NULL, "rank the functions that the compiler takes as hot", NULL},
    {"detailed-summary", NULL, "print how the counts are distributed", NULL},
    {"detailed-summary-cutoffs", "N,...", "at these millionths of the total", NULL},
    {"binary-ids", NULL, "print the build ids of the profiled binaries", NULL},
    {"profile-version", NULL, "print the version of the format", NULL},
    {"temporal-profile-traces", NULL, "print the temporal traces", NULL},
    {"demangle", NULL, "print names as the source spells them", NULL},
    {"json", NULL, "print JSON", NULL},
    {"show-format", "text|json|yaml", NULL, NULL},
    {"debug-info", "FILE", "describe the counters in a binary's debug info instead", NULL},
    {"max-debug-info-correlation-warnings", "N", "0 for no limit (default: 5)", NULL},
    {"show-prof-sym-list", NULL, "sample, or --debug-info: print the list of symbols", NULL},
    {"show-sec-info-only", NULL, "sample: print the sections of the extensible encoding", NULL},
    {"memory", NULL, NULL, NULL},
    {"profiled-binary", "FILE", NULL, NULL},
    {0},
};

static bool wants_json(const struct args *args)
{
    enum { TEXT, JSON, YAML };
    int format = args_choice(args, "show-format", TEXT);
    if (format == YAML)
        usage_error(args, "option '--show-format=yaml' is not implemented");
    return format == JSON || args_flag(args, "json");
}

static int by_cutoff(const void *a, const void *b)
{
    const struct summary_cutoff *x = a, *y = b;
    return (x->cutoff > y->cutoff) - (x->cutoff < y->cutoff);
}

static void take_cutoffs(const struct args *args, struct show_options *chosen)
{
    struct strings lists = args_values(args, "detailed-summary-cutoffs");
    struct strings words = strings_split(strings_join(&lists, ","), ",");
    if (!words.count)
        return;
    chosen->cutoffs = forever_alloc(words.count * sizeof *chosen->cutoffs);
    chosen->cutoff_count = words.count;
    for (size_t i = 0; i < words.count; i++)
        if (!parse_count(words.at[i], &chosen->cutoffs[i].cutoff) ||
            chosen->cutoffs[i].cutoff >= SUMMARY_SCALE)
            usage_error(args,
                        "option '--detailed-summary-cutoffs' takes numbers below %d, not '%s'",
                        SUMMARY_SCALE, words.at[i]);
    qsort(chosen->cutoffs, words.count, sizeof *chosen->cutoffs, by_cutoff);
}

static bool show_counts(const struct args *args)
{
    struct show_options chosen = {
        .all_functions = args_flag(args, "all-functions"),
        .function = function_filter(args),
        .context_sensitive = args_flag(args, "showcs"),
        .value_cutoff = args_count(args, "value-cutoff", 0),
        .counts = args_flag(args, "counts"),
        .values[VALUE_CALL_TARGET] = args_flag(args, "ic-targets"),
        .values[VALUE_MEMORY_SIZE] = args_flag(args, "memop-sizes"),
        .values[VALUE_VTABLE] = args_flag(args, "show-vtables"),
        .as_text = args_flag(args, "text"),
        .covered = args_flag(args, "covered"),
        .list_below_cutoff = args_flag(args, "list-below-cutoff"),
        .top = args_count(args, "topn", 0),
        .hot_functions = args_flag(args, "hot-func-list"),
        .detailed_summary = args_flag(args, "detailed-summary"),
        .binary_ids = args_flag(args, "binary-ids"),
        .version = args_flag(args, "profile-version"),
        .traces = args_flag(args, "temporal-profile-traces"),
        .demangle = args_flag(args, "demangle"),
        .json = wants_json(args),
    };
    if (chosen.as_text && (chosen.json || chosen.demangle))
        usage_error(args, "option '--text' cannot be combined with --json or --demangle");
    take_cutoffs(args, &chosen);
    return profile_show(args->operands.at[0], output_path(args), &chosen);
}

static bool show_samples(const struct args *args)
{
    return sample_show(&(struct sample_show_options){
        .input = args->operands.at[0],
        .output = output_path(args),
        .discriminator_bits = discriminator_bits(args),
        .function = args_flag(args, "all-functions") ? NULL : function_filter(args),
        .topn = args_count(args, "topn", 0),
        .hot_functions = args_flag(args, "hot-func-list"),
        .detailed_summary = args_flag(args, "detailed-summary"),
        .symbol_list = args_flag(args, "show-prof-sym-list"),
        .sections_only = args_flag(args, "show-sec-info-only"),
        .json = wants_json(args),
        .demangle = args_flag(args, "demangle"),
    });
}

static bool show_callsites(const struct args *args)
{
    for (size_t i = 0; i < args->given_count; i++)
        if (!text_matches(args->given[i].option->name, LIST("callsites", "output", "instr")))
            usage_error(args, "option '--callsites' cannot be combined with --%s",
                        args->given[i].option->name);
    struct profile profile = {0};
    struct printer out;
    if (!profile_read(&profile, args->operands.at[0]) || !printer_open(&out, output_path(args)))
        return false;
    callsites_show(&profile, &out);
    return printer_close(&out, OUTPUT_CACHED);
}

static bool show_debug_info(const struct args *args)
{
    if (wants_json(args) || args_flag(args, "demangle"))
        usage_error(args, "option '--debug-info' cannot be combined with --json or --demangle");
    protect_options(args, "output", LIST("debug-info"));
    return correlation_show(
        args_value(args, "debug-info"), output_path(args),
        &(struct correlation_show_options){
            .symbols = args_flag(args, "show-prof-sym-list"),
            .counters_size = args_flag(args, "detailed-summary"),
            .max_warnings = args_count(args, "max-debug-info-correlation-warnings", 5),
        });
}

static int run(const struct args *args)
{
    heap_use_huge_pages();
    refuse_options(args, LIST("memory", "profiled-binary"),
                   "is for MemProf data, which is not supported");
    if (args_value(args, "debug-info"))
        return command_status(show_debug_info(args));
    expect_profiles(args, 1);
    if (args_flag(args, "callsites"))
        return command_status(show_callsites(args));
    if (args_flag(args, "all-functions") && function_filter(args))
        warn("--function argument ignored: showing all functions");
    return command_status((wants_sample(args) ? show_samples : show_counts)(args));
}

const struct command show_command = {
    .name = "show",
    .summary = "print what a profile holds",
    .usage = "[OPTIONS] PROFILE",
    .description =
        "Prints the totals of a raw, indexed, text or sample profile, and the functions\n"
        "asked for. It takes llvm-profdata's options and prints the same text.",
    .example = "temper show --topn 10 --demangle app.profdata\n"
               "temper show --function parse --counts --json app.profdata",
    .options = options,
    .llvm_style = true,
    .run = run,
};
