/* The command line, parsed against a command's options. An option takes one dash or two, and its
 * value after "=" or as the next word. A flag may be given as --flag=false. Bad usage prints one
 * error and exits, here and in the getters. */
#pragma once

#include "cli/command.h"

/* For scripts that look for a release in the output of llvm-profdata --version. */
#define LLVM_STYLE_VERSION(own) "temper " own ", compatible with\n  LLVM version 22.1.8"

struct given_option {
    const struct option *option;
    const char *value;  /* "true" or "false" for a flag */
    const char *origin; /* "temper.conf, line 3"; NULL for the command line */
};

/* By its name or its alias; NULL if the command has none such. */
const struct option *option_find(const struct command *command, const char *name);
/* How a message names it: "option '--effort'", or "temper.conf, line 3: 'effort'". */
const char *given_label(const struct given_option *given);

struct args {
    const struct command *command;
    struct given_option *given; /* in command-line order */
    size_t given_count;
    struct strings operands;
};

/* `words` is what follows the command's name, NULL-ended. Answers --help itself. */
struct args args_parse(const struct command *command, const char *const *words);

/* Getters take an option's name, not its alias. Only args_values() lets it repeat. */
const struct given_option *args_given(const struct args *args, const char *name); /* or NULL */
bool args_flag(const struct args *args, const char *name);
const char *args_value(const struct args *args, const char *name); /* NULL if not given */
const char *args_required(const struct args *args, const char *name);
struct strings args_values(const struct args *args, const char *name);
/* The value's position among the option's "a|b|c" choices. */
int args_choice(const struct args *args, const char *name, int absent);
uint64_t args_count(const struct args *args, const char *name, uint64_t absent);
uint64_t args_size(const struct args *args, const char *name, uint64_t absent);
double args_decimal(const struct args *args, const char *name, double absent);
double args_percent(const struct args *args, const char *name, double absent);
double args_duration(const struct args *args, const char *name, double absent);
/* --for-llvm, or 0. */
unsigned args_llvm(const struct args *args);

_Noreturn void usage_error(const struct args *args, const char *format, ...) PRINTF(2, 3);
