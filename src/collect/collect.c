#include "collect/collect.h"

bool collect_run(struct process *process, const struct collect_options *options,
                 struct collect_result *result)
{
    (void)process;
    *result = (struct collect_result){0};
    return fail("cannot write '%s': collecting is not implemented", options->output);
}

double collect_lost_share(const struct collect_result *result)
{
    uint64_t lost = result->empty + result->damaged;
    return lost ? (double)lost / (double)(lost + result->merged) : 0;
}

void collect_warn(const struct collect_result *result)
{
    (void)result;
}
