#include "profile/commands/order.h"
#include "base/system/heap.h"
#include "cli/profdata/common.h"

static int run(const struct args *args)
{
    heap_use_huge_pages();
    expect_profiles(args, 1);
    return command_status(profile_order(args->operands.at[0], output_path(args),
                                        args_count(args, "num-test-traces", 0)));
}

const struct command order_command = {
    .name = "order",
    .summary = "order functions for a fast start, from temporal traces",
    .usage = "[OPTIONS] PROFILE",
    .description = "Prints a list for the linker's --symbol-ordering-file that lets the program\n"
                   "start with fewer page faults. The profile comes from a build with\n"
                   "-fprofile-generate -mllvm -pgo-temporal-instrumentation.",
    .example = "temper order app.profdata -o app.order",
    .options =
        (const struct option[]){
            OUTPUT_OPTION,
            {"num-test-traces", "N", "keep the last N traces aside, and score the order on them",
             NULL},
            {0},
        },
    .llvm_style = true,
    .run = run,
};
