/* temper(1), in the man macros. */
#include "base/buffer.h"
#include "manual.h"
#include "version.h"

#include <ctype.h>
#include <string.h>

/* Dashes and quotes must survive as ASCII, since people paste the examples. */
static const char *roff(const char *text)
{
    static const char *const spellings[128] = {
        ['-'] = "\\-",   ['\\'] = "\\e",  ['\''] = "\\(aq", ['"'] = "\\(dq",
        ['`'] = "\\(ga", ['~'] = "\\(ti", ['^'] = "\\(ha",
    };
    struct buffer result = {0};
    for (const char *at = text; *at; at++) {
        const char *spelling = isascii(*at) ? spellings[(int)*at] : NULL;
        if (*at == '.' && (at == text || at[-1] == '\n'))
            spelling = "\\&.";
        buffer_add(&result, spelling ? spelling : at, spelling ? strlen(spelling) : 1);
    }
    return buffer_finish(&result);
}

static void print_option(const struct option *option)
{
    puts(".TP");
    if (option->alias)
        printf("\\fB%s\\fR, ", roff(dashed(option->alias)));
    printf("\\fB%s\\fR", roff(dashed(option->name)));
    if (option->value)
        printf(" \\fI%s\\fR", roff(option->value));
    printf("\n%s\n", roff(option->help));
}

static void print_command(const struct command *command)
{
    printf(".SS temper %s\n", command->name);
    struct strings forms = command_forms(command);
    for (size_t i = 0; i < forms.count; i++)
        printf("\\fBtemper\\fR %s\n.br\n", roff(forms.at[i]));
    /* The text is already wrapped, and may hold lists that are lined up. */
    printf(".sp\n.nf\n%s\n.fi\n", roff(command->description));
    for (const struct option *option = shown_options(command); option->name; option++)
        print_option(option);
    printf(".PP\nExample:\n.IP\n.EX\n%s\n.EE\n", roff(command->example));
}

void print_man_page(void)
{
    puts(".TH TEMPER 1 \"\" \"temper " TEMPER_VERSION "\" \"User Commands\"\n"
         ".nh\n.ad l\n"
         ".SH NAME\n"
         "temper \\- make a C or C++ project faster from how it really runs\n"
         ".SH SYNOPSIS\n"
         "\\fBtemper\\fR \\fICOMMAND\\fR [\\fIOPTIONS\\fR]\n.br\n"
         "\\fBtemper\\fR \\fICOMMAND\\fR \\fB\\-\\-help\\fR\n.br\n"
         "\\fBtemper \\-\\-version\\fR\n"
         ".SH DESCRIPTION\n"
         "temper builds an unmodified project with profile\\-guided and link\\-time optimisation,\n"
         "with stock clang or gcc, and measures the result.\n"
         "\\fBoptimize\\fR does the whole job; the other commands offer its parts.");
    for (const struct command *const *command = commands; *command; command++)
        printf(".TP 10\n.B %s\n%s\n", (*command)->name, roff((*command)->summary));
    puts(".SH COMMANDS");
    for (const struct command *const *command = commands; *command; command++)
        print_command(*command);
    puts(".SH EXIT STATUS\n"
         "0 on success, 1 on failure and 2 on bad usage.\n"
         "The commands that stand in for llvm\\-profdata exit with 1 on bad usage, as it does.\n"
         "Those that wrap another command pass on its status.\n"
         "One that a signal interrupts tidies up, and then ends by that signal.\n"
         ".SH ENVIRONMENT\n"
         ".TP\n.B NO_COLOR\nIf it is set and not empty, nothing is printed in colour.\n"
         ".TP\n.B TMPDIR\nThe folder for temporary files.\n"
         ".SH SEE ALSO\n"
         "\\fBclang\\fR(1), \\fBgcc\\fR(1), \\fBllvm\\-profdata\\fR(1), \\fBperf\\fR(1)\n"
         ".PP\nThe guides are in \\fIshare/doc/temper\\fR, below the prefix of the installation.");
}
