/* Writes temper's manual page and completions at build time. It is not installed. */
#include "manual.h"

const char *choice_words(const struct option *option)
{
    struct strings choices = strings_split(option->value ? option->value : "", "|");
    return choices.count > 1 ? strings_join(&choices, " ") : NULL;
}

const char *action_words(const struct command *command)
{
    struct strings forms = strings_split(command->usage, "\n|"), actions = {0};
    for (size_t i = 0; i < forms.count; i++) {
        struct strings words = strings_split(forms.at[i], " ()");
        size_t first = words.count > 1 && text_equal(words.at[0], "[OPTIONS]");
        if (words.count && text_matches(words.at[first], LIST("[a-z]*[a-z]")) &&
            !strings_has(&actions, words.at[first]))
            strings_add(&actions, words.at[first]);
    }
    return actions.count ? strings_join(&actions, " ") : NULL;
}

int main(int argc, char **argv)
{
    const char *kind = argc == 2 ? argv[1] : "";
    if (text_equal(kind, "man"))
        print_man_page();
    else if (text_equal(kind, "bash"))
        print_bash_completion();
    else if (text_equal(kind, "zsh"))
        print_zsh_completion();
    else
        return command_status(fail("expected man, bash or zsh"));
    return command_status(fflush(stdout) == 0 || fail("cannot write: %m"));
}
