/* Before base/memory.h, which renames the allocators that this declares. */
#include "base/iberty.h"

#include "cli/args.h"

#include "base/memory.h"
#include "base/spelling.h"
#include "base/units.h"
#include "profile/write.h"
#include "version.h"

#include <assert.h>
#include <inttypes.h>
#include <stdarg.h>
#include <string.h>

static _Noreturn void exit_with_hint(const struct args *args, const char *hint)
{
    fail_hint("%s", hint ? hint : text_format("see 'temper %s --help'", args->command->name));
    failure_print();
    exit(args->command->llvm_style ? EXIT_FAILURE : EXIT_USAGE);
}

void usage_error(const struct args *args, const char *format, ...)
{
    char text[4096];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    fail("%s", text);
    exit_with_hint(args, NULL);
}

const char *given_label(const struct given_option *given)
{
    return given->origin ? text_format("%s: '%s'", given->origin, given->option->name)
                         : text_format("option '--%s'", given->option->name);
}

const struct option *option_find(const struct command *command, const char *name)
{
    for (const struct option *option = command->options; option && option->name; option++)
        if (text_equal(option->name, name) || (option->alias && text_equal(option->alias, name)))
            return option;
    return NULL;
}

static const char *flag_value(const struct args *args, const char *name, const char *value)
{
    if (!value || text_matches(value, LIST("true", "True", "TRUE", "1")))
        return "true";
    if (!text_matches(value, LIST("false", "False", "FALSE", "0")))
        usage_error(args, "option '--%s' is true or false, not '%s'", name, value);
    return "false";
}

/* The command that the last option began, if the shell has split it at `word`. */
static const char *quoting_hint(const struct args *args, const char *word)
{
    const struct given_option *last =
        args->given_count ? &args->given[args->given_count - 1] : NULL;
    if (!last || !last->option->value || !text_equal(last->option->value, "CMD"))
        return NULL;
    return text_format("put the whole command in quotes: --%s '%s %s ...'", last->option->name,
                       last->value, word);
}

static _Noreturn void unknown_option(const struct args *args, const char *word, const char *name)
{
    struct strings names = {0};
    strings_add(&names, "help");
    for (const struct option *option = shown_options(args->command); option->name; option++)
        strings_add(&names, option->name);
    const char *closest = strlen(name) > 2 ? spelling_closest(name, names.at) : NULL;
    fail("unknown option '%.*s'", (int)strcspn(word, "="), word);
    exit_with_hint(args, closest ? text_format("did you mean '--%s'?", closest)
                                 : quoting_hint(args, word));
}

/* Takes the option at `words[0]`, and returns how many words it used. */
static size_t take_option(struct args *args, const char *const *words)
{
    const char *start = words[0] + (words[0][1] == '-' ? 2 : 1);
    const char *equals = strchr(start, '=');
    const char *name = equals ? text_copy(start, (size_t)(equals - start)) : start;
    const char *value = equals ? equals + 1 : NULL;
    const struct option *option = option_find(args->command, name);
    if (!option && text_matches(name, LIST("help", "h"))) {
        print_help(args->command);
        exit(EXIT_SUCCESS);
    }
    if (!option && args->command->llvm_style && text_equal(name, "version")) {
        puts(LLVM_STYLE_VERSION(TEMPER_VERSION));
        exit(EXIT_SUCCESS);
    }
    if (!option)
        unknown_option(args, words[0], name);
    bool separate = option->value && !value;
    if (separate && !words[1])
        usage_error(args, "option '%s' needs a value", words[0]);
    args->given[args->given_count++] = (struct given_option){
        option, option->value ? (separate ? words[1] : value) : flag_value(args, name, value),
        NULL};
    return separate ? 2 : 1;
}

/* Replaces each @FILE with the words in that file. */
static const char *const *expand_response_files(const char *const *words)
{
    struct strings argv = {0};
    strings_add(&argv, "temper");
    strings_extend(&argv, words);
    int count = (int)argv.count;
    char **expanded = (char **)argv.at;
    expandargv(&count, &expanded);
    struct strings clean = {0};
    for (int i = 0; i < count; i++) {
        const char *after_mark = text_after(expanded[i], "\xef\xbb\xbf");
        if (!after_mark || *after_mark)
            strings_add(&clean, after_mark ? after_mark : expanded[i]);
    }
    return clean.at + 1;
}

struct args args_parse(const struct command *command, const char *const *words)
{
    if (command->llvm_style)
        words = expand_response_files(words);
    size_t count = 0;
    while (words[count])
        count++;
    struct args args = {.command = command, .given = forever_alloc(count * sizeof *args.given)};
    while (*words) {
        bool operand = words[0][0] != '-' || !words[0][1];
        if (text_equal(*words, "--") || (operand && command->wraps_command)) {
            strings_extend(&args.operands, operand ? words : words + 1);
            break;
        }
        if (operand && command->no_operands) {
            fail("unexpected argument '%s'", *words);
            exit_with_hint(&args, quoting_hint(&args, *words));
        }
        if (operand)
            strings_add(&args.operands, *words++);
        else
            words += take_option(&args, words);
    }
    if (command->no_operands && args.operands.count)
        usage_error(&args, "unexpected argument '%s'", args.operands.at[0]);
    return args;
}

struct strings args_values(const struct args *args, const char *name)
{
    const struct option *option = option_find(args->command, name);
    assert(option);
    struct strings values = {0};
    for (size_t i = 0; i < args->given_count; i++)
        if (args->given[i].option == option)
            strings_add(&values, args->given[i].value);
    return values;
}

const struct given_option *args_given(const struct args *args, const char *name)
{
    const struct option *option = option_find(args->command, name);
    const struct given_option *found = NULL;
    assert(option);
    for (size_t i = 0; i < args->given_count; i++) {
        if (args->given[i].option != option)
            continue;
        if (found)
            usage_error(args, "%s is given twice", given_label(&args->given[i]));
        found = &args->given[i];
    }
    return found;
}

const char *args_value(const struct args *args, const char *name)
{
    const struct given_option *given = args_given(args, name);
    return given ? given->value : NULL;
}

bool args_flag(const struct args *args, const char *name)
{
    const char *value = args_value(args, name);
    return value && text_equal(value, "true");
}

const char *args_required(const struct args *args, const char *name)
{
    const char *value = args_value(args, name);
    if (!value || !*value)
        usage_error(args, "option '--%s' is required", name);
    return value;
}

int args_choice(const struct args *args, const char *name, int absent)
{
    const char *value = args_value(args, name);
    if (!value)
        return absent;
    struct strings choices = strings_split(option_find(args->command, name)->value, "|");
    for (size_t i = 0; i < choices.count; i++)
        if (text_equal(choices.at[i], value))
            return (int)i;
    usage_error(args, "%s is one of %s, not '%s'", given_label(args_given(args, name)),
                strings_join(&choices, ", "), value);
}

#define NUMBER_GETTER(type, getter, parse)                                                         \
    type getter(const struct args *args, const char *name, type absent)                            \
    {                                                                                              \
        const char *value = args_value(args, name);                                                \
        if (value && !parse(value, &absent))                                                       \
            usage_error(args, "%s: %s", given_label(args_given(args, name)), failure_text());      \
        return absent;                                                                             \
    }

NUMBER_GETTER(uint64_t, args_count, parse_count)
NUMBER_GETTER(uint64_t, args_size, parse_size)
NUMBER_GETTER(double, args_decimal, parse_decimal)
NUMBER_GETTER(double, args_percent, parse_percent)
NUMBER_GETTER(double, args_duration, parse_duration)

unsigned args_llvm(const struct args *args)
{
    uint64_t major = args_count(args, "for-llvm", 0);
    if (args_value(args, "for-llvm") && (major < LLVM_OLDEST || major > 999))
        usage_error(args, "option '--for-llvm' takes a major release from %d on, not %" PRIu64,
                    LLVM_OLDEST, major);
    return (unsigned)major;
}
