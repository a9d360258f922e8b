/* A command describes itself in one struct. Dispatch, option parsing, --help, the manual page and
 * the shell completions all read it. */
#pragma once

#include "base/text.h"

#include <stdio.h>

enum { EXIT_USAGE = 2 };

struct option {
    const char *name;  /* without dashes */
    const char *value; /* the value's name in help, "FILE"; "a|b" lists all choices; NULL: a flag */
    const char *help;  /* lower case, no full stop; NULL hides the option */
    const char *alias; /* another name, without dashes, or NULL */
};

struct args;

struct command {
    const char *name;
    const char *summary;          /* one line, lower case */
    const char *usage;            /* what follows "temper NAME"; one form a line */
    const char *description;      /* sentences, wrapped at 80 columns */
    const char *example;          /* whole commands, one a line */
    const struct option *options; /* ends with a zeroed entry */
    bool no_operands;             /* it takes only options */
    bool wraps_command;           /* the first operand ends temper's options */
    bool llvm_style;              /* as llvm-profdata: bad usage exits 1, @FILE holds arguments */
    int (*run)(const struct args *args); /* returns the exit status */
};

/* NULL-ended, in the order of the help. */
extern const struct command *const commands[];

const struct command *command_find(const char *name);
void print_overview(FILE *stream);
void print_help(const struct command *command);

/* What follows "temper" in each form of the command: "repo gc [OPTIONS]". */
struct strings command_forms(const struct command *command);
/* The options that --help shows, ending with a zeroed entry. */
const struct option *shown_options(const struct command *command);
/* "-o" or "--output". */
const char *dashed(const char *name);

/* The exit status for a command's result. Prints the recorded failure if there was one. After an
 * interruption, that is 128 plus the signal. */
int command_status(bool ok);
