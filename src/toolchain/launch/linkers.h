/* Where lld, or LTO, would make another program of a link's inputs than GNU ld does. */
#pragma once

#include "toolchain/launch/inputs.h"

/* Each returns what stands in the way of lld and of LTO, or NULL. The first goes by options. */
const char *linker_obstacle_in_words(const link_words *words);
/* Only lld minds these. */
const char *lld_obstacle_in_objects(const struct link_inputs *inputs);

/* Whether an object holds only gcc's LTO form, as gfortran -flto writes it. To any other linker
 * than gcc's own, it looks empty. */
bool link_needs_gcc(const struct link_inputs *inputs);

/* Whether an object that is sure to be linked asks for an executable stack. lld must be told. */
bool link_needs_executable_stack(const struct link_inputs *inputs);

/* Under --as-needed, GNU ld keeps a library for the sake of an earlier one that uses it without
 * naming it. lld does not. Returns the words that name such libraries. */
struct strings libraries_needed_indirectly(const struct link_inputs *inputs);

/* The builtins (see meaning/builtins.h) that the objects define, or the libraries under `root`. */
struct strings link_own_builtins(const struct link_inputs *inputs, const char *root);

/* LTO takes a symbol for what its definition says, or for the C library's function of that name.
 * Each of these takes back the replacements of the objects for which that would be wrong, and
 * returns whether there were any. The first keeps each use of the symbols `names`. */
bool keep_uses(struct link_inputs *inputs, struct strings names);
/* For a shared library, whose exported constants another module may replace. */
bool keep_constants_replaceable(struct link_inputs *inputs);

/* Whether the link makes a program that does without the C library. */
bool link_is_bare(const struct cmdline *cmdline, const link_words *words);
