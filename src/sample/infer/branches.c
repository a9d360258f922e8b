/* Counts from branch records: each range between two branches ran once. */
#include "sample/infer/counts.h"

/* Marks where the count rises and falls. */
static void add_range(struct program *program, struct tally_entry range, struct fit *fit)
{
    struct routine *routine;
    uint64_t end = program_address(program, range.second);
    struct instruction *first =
        program_instruction(program, program_address(program, range.first), &routine);
    /* An interrupt between two branches leaves a range that spans functions. */
    if (!routine || end >= routine->end)
        return;
    struct instruction *last = routine_instruction(routine, end);
    if (!first || !last || last < first) {
        fit->misplaced += range.count;
        return;
    }
    fit->placed += range.count;
    routine->ran = true;
    first->count += range.count;
    if (last + 1 < routine->code.at + routine->code.count)
        last[1].count -= range.count;
}

static void add_branch(struct program *program, struct tally_entry branch)
{
    struct routine *callee = program_callee(program, program_address(program, branch.second));
    if (!callee)
        return;
    struct routine *caller;
    const struct instruction *from =
        program_instruction(program, program_address(program, branch.first), &caller);
    /* A loop may start at a function's first instruction. */
    if (from && caller == callee && from->operation >= OP_BRANCH)
        return;
    routine_decode(program, callee);
    callee->ran = true;
    callee->entries += branch.count;
    if (from) {
        caller->ran = true;
        vec_push(&caller->calls, (struct call){from->address, callee, branch.count});
    }
}

struct fit count_from_branches(struct program *program, const module_vec *modules)
{
    struct fit fit = {0};
    for (size_t m = 0; m < modules->count; m++) {
        const struct module *module = modules->at[m];
        for (size_t i = 0; i < module->ranges.count; i++)
            add_range(program, module->ranges.at[i], &fit);
        for (size_t i = 0; i < module->branches.count; i++)
            add_branch(program, module->branches.at[i]);
    }
    for (size_t r = 0; r < program->routines.count; r++) {
        struct routine *routine = &program->routines.at[r];
        vec_sort(&routine->calls, address_order);
        for (size_t i = 1; i < routine->code.count; i++)
            routine->code.at[i].count += routine->code.at[i - 1].count;
    }
    return fit;
}
