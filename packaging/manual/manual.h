/* Each prints a file made from the command table on standard output. */
#pragma once

#include "cli/command.h"

void print_man_page(void);
void print_bash_completion(void);
void print_zsh_completion(void);

/* The choices of an option whose value is "a|b", as "a b"; else NULL. */
const char *choice_words(const struct option *option);
/* The fixed words that the command's usage starts with, as "stats gc"; else NULL. */
const char *action_words(const struct command *command);
