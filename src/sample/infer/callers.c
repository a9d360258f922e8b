/* The unwinding tables say which of the words that were kept from a stack is the return address. */
#include "sample/infer/callers.h"

#include <dwarf.h>

enum { DWARF_RBP = 6, DWARF_RSP = 7, SLOT_UNKNOWN = SLOT_CHAIN - 1 };

static unsigned return_slot(Dwarf_CFI *tables, uint64_t address)
{
    Dwarf_Frame *frame;
    if (dwarf_cfi_addrframe(tables, address, &frame) != 0)
        return SLOT_UNKNOWN;
    Dwarf_Op *rule;
    size_t length;
    unsigned slot = SLOT_UNKNOWN;
    if (dwarf_frame_cfa(frame, &rule, &length) == 0 && length == 1 && rule->atom == DW_OP_bregx) {
        if (rule->number == DWARF_RBP)
            slot = SLOT_CHAIN;
        else if (rule->number == DWARF_RSP && rule->number2 / 8 - 1 < STACK_WORDS)
            slot = rule->number2 / 8 - 1;
    }
    free(frame);
    return slot;
}

/* The call that returns to `address`, or NULL. */
static const struct instruction *call_before(const struct program *program, uint64_t address)
{
    struct routine *routine;
    const struct instruction *next = program_instruction(program, address, &routine);
    const struct instruction *call = next && next > routine->code.at ? next - 1 : NULL;
    return call && (call->operation == OP_CALL || call->operation == OP_INDIRECT_CALL) ? call
                                                                                       : NULL;
}

void find_callers(const struct program *program, const module_vec *modules, struct tally *calls)
{
    Dwarf_Addr bias;
    Dwarf_CFI *tables = dwfl_module_eh_cfi(program->module, &bias);
    struct table slots = {0}; /* from an address to its slot plus 1 */
    for (size_t m = 0; tables && m < modules->count; m++) {
        const struct tally *callers = &modules->at[m]->callers;
        for (size_t i = 0; i < callers->count; i++) {
            struct tally_entry seen = callers->at[i];
            uint64_t address = program_address(program, seen.first);
            const struct routine *callee = address ? program_routine(program, address) : NULL;
            if (!callee || routine_is_cold_part(callee))
                continue;
            union table_value *slot = table_put(&slots, address);
            if (!slot->number)
                slot->number = return_slot(tables, address - bias) + 1;
            if (slot->number - 1 != (seen.second & ((1 << SLOT_BITS) - 1)))
                continue;
            const struct instruction *call =
                call_before(program, program_address(program, seen.second >> SLOT_BITS));
            if (call || seen.second >= OUTSIDE << SLOT_BITS)
                tally_add(calls, call ? call->address : OUTSIDE, callee->start, seen.count);
        }
    }
    table_free(&slots);
}
