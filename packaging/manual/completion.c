/* Completions for bash and zsh. */
#include "base/buffer.h"
#include "manual.h"

#include <string.h>

static void print_bash_command(const struct command *command)
{
    struct strings names = {0};
    printf("    %s)\n        case $previous in\n", command->name);
    for (const struct option *option = shown_options(command); option->name; option++) {
        strings_add(&names, dashed(option->name));
        if (!option->value)
            continue;
        const char *choices = choice_words(option);
        printf("        %s%s%s) words=%s ;;\n", dashed(option->name), option->alias ? " | " : "",
               option->alias ? dashed(option->alias) : "", text_shell_word(choices ? choices : ""));
    }
    strings_add(&names, "--help");
    printf("        *)\n            [[ $current != -* ]] || words='%s'\n",
           strings_join(&names, " "));
    if (action_words(command))
        printf("            [[ $words ]] || ((COMP_CWORD > 2)) || words='%s'\n",
               action_words(command));
    puts("            ;;\n        esac\n        ;;");
}

void print_bash_completion(void)
{
    struct strings names = {0};
    for (const struct command *const *command = commands; *command; command++)
        strings_add(&names, (*command)->name);
    printf("# bash completion for temper. Where no word fits, bash offers file names.\n"
           "_temper() {\n"
           "    local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]}\n"
           "    local command=${COMP_WORDS[1]} words='' i\n"
           "    # bash splits --option=value into three words.\n"
           "    [[ $current != = ]] || current=''\n"
           "    [[ $previous != = ]] || previous=${COMP_WORDS[COMP_CWORD - 2]}\n"
           "    for ((i = 2; i < COMP_CWORD; i++)); do\n"
           "        [[ ${COMP_WORDS[i]} == -- ]] || continue\n"
           "        ! declare -F _command_offset >/dev/null || _command_offset $((i + 1))\n"
           "        return\n"
           "    done\n"
           "    ((COMP_CWORD > 1)) || command=help\n"
           "    case $command in\n"
           "    help) words='%s --help --version' ;;\n",
           strings_join(&names, " "));
    for (const struct command *const *command = commands; *command; command++)
        print_bash_command(*command);
    puts("    esac\n"
         "    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$current\")\n"
         "}\n"
         "complete -o bashdefault -o default -F _temper temper");
}

/* Text inside one of the specifications that zsh's _arguments takes. */
static const char *zsh_text(const char *text)
{
    struct buffer result = {0};
    for (; *text; text++)
        buffer_printf(&result, strchr("[]:\\", *text) ? "\\%c" : "%c", *text);
    return buffer_finish(&result);
}

static const char *zsh_action(const struct option *option)
{
    if (choice_words(option))
        return text_format("(%s)", choice_words(option));
    if (text_matches(option->value, LIST("CMD", "CC")))
        return text_equal(option->value, "CC") ? "_command_names -e" : "_cmdstring";
    if (text_equal(option->value, "DIR"))
        return "_files -/";
    return strstr(option->value, "FILE") ? "_files" : " ";
}

static void print_zsh_word(const char *word)
{
    printf(" \\\n        %s", text_shell_word(word));
}

static void print_zsh_option(const struct option *option, const char *name)
{
    const char *value =
        option->value ? text_format(":%s:%s", zsh_text(option->value), zsh_action(option)) : "";
    print_zsh_word(text_format("*%s%s[%s]%s", dashed(name), option->value ? "=" : "",
                               zsh_text(option->help), value));
}

static void print_zsh_command(const struct command *command)
{
    printf("%s)\n    _arguments -S", command->name);
    for (const struct option *option = shown_options(command); option->name; option++) {
        print_zsh_option(option, option->name);
        if (option->alias)
            print_zsh_option(option, option->alias);
    }
    print_zsh_word("--help[show the options and an example]");
    if (action_words(command))
        print_zsh_word(text_format("1:action:(%s)", action_words(command)));
    print_zsh_word(command->wraps_command && !action_words(command) ? "*:::command:_normal"
                                                                    : "*:file:_files");
    puts("\n    ;;");
}

void print_zsh_completion(void)
{
    puts("#compdef temper\n\nlocal -a choices=(");
    for (const struct command *const *command = commands; *command; command++)
        printf("    %s\n",
               text_shell_word(text_format("%s:%s", (*command)->name, (*command)->summary)));
    puts(")\n"
         "if ((CURRENT == 2)) || [[ $words[2] == help ]]; then\n"
         "    _describe command choices\n"
         "    return\n"
         "fi\n"
         "shift words\n"
         "((CURRENT--))\n"
         "case $words[1] in");
    for (const struct command *const *command = commands; *command; command++)
        print_zsh_command(*command);
    puts("esac");
}
