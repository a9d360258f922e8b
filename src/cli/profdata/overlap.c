#include "profile/commands/overlap.h"
#include "base/system/heap.h"
#include "cli/profdata/common.h"
#include "sample/commands.h"

static int run(const struct args *args)
{
    heap_use_huge_pages();
    expect_profiles(args, 2);
    struct overlap_options chosen = {
        .base = args->operands.at[0],
        .test = args->operands.at[1],
        .output = output_path(args),
        .function = function_filter(args),
        .value_cutoff = args_count(args, "value-cutoff", UINT64_MAX),
        .context_sensitive = args_flag(args, "cs"),
        .demangle = args_flag(args, "demangle"),
        .json = args_flag(args, "json"),
    };
    if (!wants_sample(args))
        return command_status(profile_overlap(&chosen));
    return command_status(sample_overlap(&(struct sample_overlap_options){
        .base = chosen.base,
        .test = chosen.test,
        .output = chosen.output,
        .discriminator_bits = discriminator_bits(args),
        .function = chosen.function,
        .value_cutoff = chosen.value_cutoff,
        .similarity_cutoff = args_count(args, "similarity-cutoff", 0),
        .demangle = chosen.demangle,
        .json = chosen.json,
    }));
}

const struct command overlap_command = {
    .name = "overlap",
    .summary = "measure how alike two profiles are",
    .usage = "[OPTIONS] BASE TEST",
    .description =
        "Takes each count as a share of its profile's total, and adds up the smaller of\n"
        "the two shares. 100% means that both ran the same code in the same proportions.",
    .example = "temper overlap training.profdata production.profdata",
    .options =
        (const struct option[]){
            OUTPUT_OPTION,
            KIND_OPTIONS,
            {"function", "TEXT", "also compare each function whose name contains TEXT", NULL},
            {"value-cutoff", "N", "and each that has a count of N or more in TEST", NULL},
            {"similarity-cutoff", "N", "sample: and each less than N millionths alike", NULL},
            {"cs", NULL, "compare the context-sensitive counts", NULL},
            {"demangle", NULL, "print names as the source spells them", NULL},
            {"json", NULL, "print JSON", NULL},
            {0},
        },
    .llvm_style = true,
    .run = run,
};
