/* Decodes a routine from its start to its end. Compilers for x86-64 keep data out of the code. */
#include "sample/infer/program.h"

#include <Zydis/Zydis.h>

enum { REGISTERS = 16 };

/* Follows a switch's table to its jump:
 *     lea table(%rip), %a;  movslq (%a,%i,4), %b;  add %a, %b;  jmp *%b
 * The first may be far from the rest. */
struct sweep {
    uint64_t loaded[REGISTERS]; /* the address that each register was last given */
    uint64_t table;             /* the last that was indexed in this block */
};

static bool uses_memory(const ZydisDecodedInstruction *decoded)
{
    return decoded->attributes & ZYDIS_ATTRIB_HAS_MODRM && decoded->raw.modrm.mod != 3 &&
           decoded->mnemonic != ZYDIS_MNEMONIC_LEA;
}

static enum operation classify_data(const ZydisDecodedInstruction *decoded)
{
    switch (decoded->mnemonic) {
    case ZYDIS_MNEMONIC_UD2:
    case ZYDIS_MNEMONIC_UD1:
    case ZYDIS_MNEMONIC_INT3:
    case ZYDIS_MNEMONIC_HLT:
        return OP_TRAP;
    case ZYDIS_MNEMONIC_DIV:
    case ZYDIS_MNEMONIC_IDIV:
    case ZYDIS_MNEMONIC_DIVSD:
    case ZYDIS_MNEMONIC_DIVSS:
    case ZYDIS_MNEMONIC_VDIVSD:
    case ZYDIS_MNEMONIC_VDIVSS:
    case ZYDIS_MNEMONIC_SQRTSD:
    case ZYDIS_MNEMONIC_VSQRTSD:
    case ZYDIS_MNEMONIC_PAUSE:
        return OP_SLOW;
    case ZYDIS_MNEMONIC_MUL:
    case ZYDIS_MNEMONIC_IMUL:
    case ZYDIS_MNEMONIC_ADDSD:
    case ZYDIS_MNEMONIC_SUBSD:
    case ZYDIS_MNEMONIC_MULSD:
    case ZYDIS_MNEMONIC_ADDSS:
    case ZYDIS_MNEMONIC_MULSS:
    case ZYDIS_MNEMONIC_VADDSD:
    case ZYDIS_MNEMONIC_VMULSD:
        return OP_MULTIPLY;
    default:
        return uses_memory(decoded) ? OP_LOAD : OP_SIMPLE;
    }
}

static enum operation classify(const ZydisDecodedInstruction *decoded)
{
    bool direct = decoded->raw.imm[0].is_relative;
    switch (decoded->meta.category) {
    case ZYDIS_CATEGORY_COND_BR:
        return OP_BRANCH;
    case ZYDIS_CATEGORY_UNCOND_BR:
        return direct ? OP_JUMP : OP_INDIRECT_JUMP;
    case ZYDIS_CATEGORY_CALL:
        return direct ? OP_CALL : OP_INDIRECT_CALL;
    case ZYDIS_CATEGORY_RET:
        return OP_RETURN;
    case ZYDIS_CATEGORY_NOP:
    case ZYDIS_CATEGORY_WIDENOP:
        return OP_NOP;
    case ZYDIS_CATEGORY_PUSH:
        return OP_PUSH;
    case ZYDIS_CATEGORY_POP:
        return OP_POP;
    case ZYDIS_CATEGORY_STRINGOP:
    case ZYDIS_CATEGORY_SYSCALL:
        return OP_SLOW;
    case ZYDIS_CATEGORY_CONVERT:
        return decoded->attributes & ZYDIS_ATTRIB_HAS_MODRM ? OP_MULTIPLY : OP_SIMPLE;
    default:
        return decoded->attributes & ZYDIS_ATTRIB_HAS_LOCK ? OP_SLOW : classify_data(decoded);
    }
}

static bool is_store(const ZydisDecodedInstruction *decoded)
{
    static const uint8_t plain[] = {0x88, 0x89, 0xc6, 0xc7};
    static const uint8_t vector[] = {0x11, 0x13, 0x17, 0x29, 0x7f, 0xd6};
    return decoded->opcode_map == ZYDIS_OPCODE_MAP_DEFAULT
               ? memchr(plain, decoded->opcode, sizeof plain) != NULL
               : decoded->opcode_map == ZYDIS_OPCODE_MAP_0F &&
                     memchr(vector, decoded->opcode, sizeof vector);
}

static void follow_tables(struct sweep *sweep, struct routine *routine,
                          const ZydisDecodedInstruction *decoded, uint64_t next)
{
    const ZydisDecodedInstructionRaw *raw = &decoded->raw;
    if (decoded->mnemonic == ZYDIS_MNEMONIC_LEA && raw->modrm.mod == 0 && raw->modrm.rm == 5) {
        uint64_t address = next + raw->disp.value;
        sweep->loaded[raw->modrm.reg | raw->rex.R << 3] = address;
        vec_push(&routine->tables, address);
    } else if (uses_memory(decoded) && decoded->attributes & ZYDIS_ATTRIB_HAS_SIB) {
        bool absolute = raw->modrm.mod == 0 && raw->sib.base == 5;
        if (absolute && raw->sib.scale == 3) {
            sweep->table = raw->disp.value;
            vec_push(&routine->tables, sweep->table);
        } else if (!absolute && raw->sib.scale == 2 && !raw->disp.value &&
                   decoded->mnemonic == ZYDIS_MNEMONIC_MOVSXD) {
            sweep->table = sweep->loaded[raw->sib.base | raw->rex.B << 3];
        }
    }
}

static void describe(struct instruction *instruction, const ZydisDecodedInstruction *decoded)
{
    instruction->size = decoded->length;
    instruction->mnemonic = decoded->mnemonic;
    instruction->operation = classify(decoded);
    if (instruction->operation == OP_LOAD && is_store(decoded))
        instruction->operation = OP_STORE;
    if (decoded->raw.imm[0].is_relative)
        instruction->target = instruction->address + decoded->length + decoded->raw.imm[0].value.s;
}

void routine_decode(const struct program *program, struct routine *routine)
{
    if (routine->code.count)
        return;
    ZydisDecoder decoder;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    uint64_t size = routine->end - routine->start;
    const uint8_t *bytes = program_bytes(program, routine->start, size);
    struct sweep sweep = {0};
    vec_reserve(&routine->code, size / 3 + 1);
    for (uint64_t offset = 0; offset < size;) {
        struct instruction instruction = {
            .address = routine->start + offset, .size = 1, .operation = OP_SIMPLE};
        ZydisDecodedInstruction decoded;
        if (ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(&decoder, NULL, bytes + offset,
                                                       size - offset, &decoded))) {
            describe(&instruction, &decoded);
            follow_tables(&sweep, routine, &decoded, instruction.address + instruction.size);
        }
        if (instruction.operation == OP_INDIRECT_JUMP)
            instruction.target = sweep.table;
        if (instruction.operation >= OP_BRANCH)
            sweep.table = 0;
        vec_push(&routine->code, instruction);
        offset += instruction.size;
    }
    vec_sort(&routine->tables, address_order);
}

struct instruction *program_instruction(const struct program *program, uint64_t address,
                                        struct routine **routine)
{
    if (!(*routine = program_routine(program, address)))
        return NULL;
    routine_decode(program, *routine);
    return routine_instruction(*routine, address);
}
