/* What becomes of gcc's options when clang stands in for it. clang accepts many that it does not
 * act on, some without a word, so only an option that is known here may reach it. */
#pragma once

enum option_fate {
    OPTION_PASSED,  /* clang does what gcc does, or refuses the command */
    OPTION_DROPPED, /* it only tunes the optimiser or the messages */
    OPTION_UNKNOWN, /* it may change what a program does */
};

enum option_fate gcc_option_fate(const char *option);

/* With which CMake has gcc look for C++ modules, whether or not a source has any. NULL-ended. */
extern const char *const gcc_module_options[];
