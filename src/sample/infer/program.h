/* An x86-64 ELF program or library: its machine code by function, and how often each instruction
 * ran. Addresses are those that it was linked at. */
#pragma once

#include "base/sorted.h"
#include "sample/record/recording.h"

#include <elfutils/libdwfl.h>

/* What an instruction does, as far as its cost and the flow of control go. */
enum operation {
    OP_SIMPLE,
    OP_NOP,
    OP_LOAD,
    OP_STORE,
    OP_PUSH,
    OP_POP,
    OP_MULTIPLY, /* and floating-point arithmetic */
    OP_SLOW,     /* division, string operations, locks, system calls */
    OP_CALL,
    OP_INDIRECT_CALL,
    OP_BRANCH, /* this one and the rest end a block */
    OP_JUMP,   /* this one and the rest never go on to the next instruction */
    OP_INDIRECT_JUMP,
    OP_RETURN,
    OP_TRAP,
    OPERATIONS,
};

struct instruction {
    uint64_t address;
    uint64_t target; /* of a direct jump or call; the table of an indirect jump; or 0 */
    uint64_t hits;   /* samples taken here */
    uint64_t count;  /* times that it ran */
    uint32_t block;  /* its node in the routine's graph */
    uint32_t scope;  /* for attribution */
    uint16_t mnemonic;
    uint8_t size, operation;
};

struct call {
    uint64_t from;
    struct routine *callee;
    uint64_t count;
};

/* A function's symbol, or that of a part which the compiler split off. */
struct routine {
    uint64_t end, start;
    const char *symbol;
    bool ran;
    uint64_t entries;
    VEC(struct instruction) code; /* empty until routine_decode() */
    VEC(uint64_t) tables;         /* addresses of data that it refers to, sorted */
    VEC(struct call) calls;       /* sorted */
};

struct symbol {
    uint64_t start, size;
    const char *name;
};

struct segment {
    uint64_t address, offset, size;
    const uint8_t *bytes;
    bool executable;
};

struct program {
    const char *path;
    struct build_id build_id;
    bool fixed;      /* it is linked at its final address */
    bool has_loader; /* it names one, as programs do */
    VEC(struct segment) segments;
    VEC(struct symbol) symbols;   /* of functions, with their aliases; sorted */
    VEC(struct routine) routines; /* sorted and disjoint; empty without a symbol table */
    VEC(uint64_t) pointed_at;     /* code that data or exported symbols lead to; sorted */
    Dwfl *session;
    Dwfl_Module *module;
    Elf *elf;
};

/* Finds a separate debug file as gdb does: by build id, or by .gnu_debuglink. On failure too, the
 * program must be closed. */
bool program_open(struct program *program, const char *path);
/* The same without its symbols and routines: enough for program_section(). */
bool program_peek(struct program *program, const char *path);
void program_close(struct program *program);

bool program_is_from_clang(const struct program *program);

/* The address of an offset into the file's code, or 0. */
uint64_t program_address(const struct program *program, uint64_t offset);
/* The bytes at `address`, if the file has `size` of them there. */
const uint8_t *program_bytes(const struct program *program, uint64_t address, uint64_t size);
/* From the file or its debug file; `at` is NULL if there is no such section. */
struct cursor program_section(const struct program *program, const char *name);

/* The routine that holds `address`, or NULL. */
struct routine *program_routine(const struct program *program, uint64_t address);
/* The routine that starts at `address`, or NULL. A cold part is not called, so it does not count.
 */
struct routine *program_callee(const struct program *program, uint64_t address);
bool routine_is_cold_part(const struct routine *routine);

/* Fills `code` and `tables`, if that is not yet done. */
void routine_decode(const struct program *program, struct routine *routine);
/* The instruction that starts at `address`, or NULL. */
struct instruction *routine_instruction(const struct routine *routine, uint64_t address);
/* The same in any routine, which is decoded and given back too. */
struct instruction *program_instruction(const struct program *program, uint64_t address,
                                        struct routine **routine);
