/* What merge, show, overlap and order share. */
#pragma once

#include "cli/protect.h"

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define OUTPUT_OPTION {"output", "FILE", "where to write (default: standard output)", "o"}
#define KIND_OPTIONS                                                                               \
    {"instr", NULL, "the profiles are instrumentation profiles (default)", NULL},                  \
        {"sample", NULL, "the profiles are sample profiles", NULL},                                \
    {                                                                                              \
        "fs-discriminator-pass", "Base|Pass1|Pass2|Pass3|PassLast", NULL, NULL                     \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

/* --output, or "-". */
const char *output_path(const struct args *args);
/* --function, or NULL if that is absent or empty. */
const char *function_filter(const struct args *args);

/* The position in the NULL-ended `names` of the flag that was given last, or `absent`. */
int last_flag(const struct args *args, const char *const *names, int absent);
bool wants_sample(const struct args *args);
/* --fs-discriminator-pass, as sample/commands.h takes it. */
unsigned discriminator_bits(const struct args *args);

/* Exits with "option '--NAME' WHY" if any of the NULL-ended options was given. */
void refuse_options(const struct args *args, const char *const *names, const char *why);
/* Exits unless there are `count` operands, and the output is none of them. */
void expect_profiles(const struct args *args, size_t count);
