/* The bitcode of a shared library's link, and what `direct-calls` does to each function in it.
 *
 *     int step(int x) { return x + 1; }
 *     int run(int x) { return step(x) * 2; }
 *
 * Both are exported, so `run` must call whatever the loader finds under the name `step`. They
 * become:
 *
 *     int step(int x) { return x + 1; }
 *     hidden int step.direct(int x) { return x + 1; }
 *     hidden int run.open(int x) { return step(x) * 2; }
 *     int run(int x) { return unsure ? run.open(x) : step.direct(x) * 2; }
 *
 * The test in `run` is its gate. A function that is itself called directly has its fast body in a
 * `.direct` copy, so fast code passes no gate until it leaves the library or calls by a pointer.
 * `unsure` becomes zero when the library's first constructors have seen that the loader gave it
 * its own `step`. No variable is copied, and the address of a function stays that of its name. */
#pragma once

#include "base/map.h"
#include "base/memory.h"
#include "plugin/ir.h"

enum treatment {
    TREATMENT_NONE,
    TREATMENT_GATE,   /* it has a fast body and an `.open` one */
    TREATMENT_GUARDS, /* it is not copied, so each of its direct calls has a test of its own */
};

/* A function, or an alias of one, that is sure to be what its name means within the library. */
struct symbol {
    const char *name;
    struct module *module;
    struct symbol *function; /* itself, unless it is an alias */
    bool local, odr;
    bool replaceable; /* by a program or another library */
    VEC(struct symbol *) callers;
    bool checked;  /* a direct call counts on its not being replaced */
    bool compared; /* with a pointer, in another module, though it is local */

    /* Of functions. */
    bool ran, copyable, editable;
    VEC(struct symbol *) aliases;
    struct strings callees;
    VEC(uint64_t) targets; /* of its indirect calls: see usual_targets() */
    enum treatment treatment;
    bool called; /* directly, so it has a `.direct` copy */
};

struct module {
    const char *path;
    size_t number;
    VEC(struct symbol *) symbols;
    struct map by_name;
    bool checks; /* some of its symbols are checked */
};

/* Lives until exit. */
struct library {
    VEC(struct module *) modules;
    struct map unexported; /* names */
    struct map by_name;    /* the symbols that are not local */
    struct table by_hash;  /* the functions that ran, by their names in profiles */
    size_t checking_modules;
    const struct module *first_checking;
};

/* See recipe/steps/direct/hook.h for the folders. */
bool library_read(struct library *library, const char *twins, const char *folder);
/* Reads a module, with what the link does not export made hidden. NULL on failure. */
LLVMModuleRef library_load(const struct library *library, const struct module *module,
                           LLVMContextRef context);

/* The symbol that a name means in a module, and the one that a call names; or NULL. */
struct symbol *library_find(const struct library *library, const struct module *module,
                            const char *name);
struct symbol *library_callee(const struct library *library, const struct module *module,
                              LLVMValueRef call);

/* Fills in what training saw at an indirect call, and returns how many of the first are so common
 * that a test for them pays. */
struct call_targets {
    struct profiled_value at[MAX_VALUES];
    unsigned count;
    uint64_t total;
};

unsigned usual_targets(LLVMValueRef call, struct call_targets *targets);

/* Sets each symbol's treatment, and all that follows from those. */
void library_choose(struct library *library);
/* Whether fast code calls the symbol's `.direct` copy. `symbol` may be NULL. */
bool is_called_directly(const struct symbol *symbol);

/* The planner's command. */
bool direct_calls_rewrite(const char *twins, const char *folder);
