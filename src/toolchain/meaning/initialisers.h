/* LLVM runs static initialisers while it compiles, straight through pinned functions (see
 * interposition.h). It runs none that comes after one that it cannot run, so a guard goes first: a
 * constructor that does nothing, in a way that LLVM cannot see. */
#pragma once

#include "toolchain/meaning/habits.h"

/* Whether an initialiser may come to a pinned function. `ir` is the front end's output, as text. */
bool initialisers_reach_pins(const char *ir, const struct strings *pins);

/* The path of the guard, as bitcode for the typed compiler's target; or NULL. */
const char *initialiser_guard(const struct habits *typed, const struct habits *clang);
