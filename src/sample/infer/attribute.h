/* From counts of instructions to counts of source. Both add the routines that ran to `profile`. */
#pragma once

#include "sample/edit.h"
#include "sample/infer/program.h"

struct attribution {
    bool for_gcc;    /* functions go by their symbols */
    bool sum_copies; /* add up the copies that unrolling and the like made of an instruction */
};

/* Whether the compiler left pseudo-probes: marks of its own blocks and calls in the code. */
bool program_has_probes(const struct program *program);
bool attribute_to_probes(struct program *program, struct sample_profile *profile);
/* Calls `visit` for each function that has probes. */
bool program_checksums(const struct program *program,
                       void (*visit)(void *context, const char *name, size_t length,
                                     uint64_t checksum),
                       void *context);

/* Through DWARF. Fails if there is none. Routines that it does not describe are left out. */
bool attribute_to_lines(struct program *program, struct attribution how,
                        struct sample_profile *profile);

/* The name without what optimisation appends to it, such as ".llvm.123" or ".constprop.0". */
struct sample_name *source_name(struct sample_profile *profile, const char *name, size_t length);
/* Appends the calls of the instruction at `address` to the function's, at `place`. */
void attribute_calls(struct sample_profile *profile, struct arena *arena,
                     struct sample_function *function, uint64_t place,
                     const struct routine *routine, uint64_t address);
