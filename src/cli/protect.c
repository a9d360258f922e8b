#include "cli/protect.h"

#include "base/io/elf.h"
#include "base/io/path.h"

#include <fcntl.h>

/* NULL unless writing the output would replace a file. */
static const char *replaced_file(const struct args *args, const char *option)
{
    const char *output = args_value(args, option);
    return output && !text_equal(output, "-") && path_is_file(output) ? output : NULL;
}

void protect_file(const struct args *args, const char *option, const char *input)
{
    const char *output = replaced_file(args, option);
    if (output && path_same_file(output, text_equal(input, "-") ? "/dev/stdin" : input))
        usage_error(args, "the output would overwrite the input '%s'", input);
}

void protect_options(const struct args *args, const char *option, const char *const *names)
{
    for (size_t i = 0; i < args->given_count; i++)
        if (text_matches(args->given[i].option->name, names))
            protect_file(args, option, args->given[i].value);
}

static void protect_pieces(const struct args *args, const char *option, const char *word,
                           const char *separators)
{
    struct strings pieces = strings_split(word, separators);
    for (size_t i = 0; i < pieces.count; i++) {
        const char *program = path_find_program(pieces.at[i]);
        protect_file(args, option, pieces.at[i]);
        if (program)
            protect_file(args, option, program);
    }
}

static bool is_machine_code(const char *path)
{
    struct elf_file file = elf_file_open(path, O_RDONLY);
    bool found = elf_kind(file.elf) == ELF_K_ELF;
    elf_file_close(&file);
    return found;
}

void protect_words(const struct args *args, const char *option, const char *const *words)
{
    const char *output = replaced_file(args, option);
    if (!output)
        return;
    protect_file(args, option, "-");
    for (; words && *words; words++) {
        protect_file(args, option, *words);
        protect_pieces(args, option, *words, "'\"="); /* A name may have blanks in it. */
        protect_pieces(args, option, *words, "'\"= \t\n;&|<>()`,:@");
    }
    /* A command also runs programs and loads libraries that it does not mention. */
    if (is_machine_code(output))
        usage_error(args, "the output would overwrite the program or library '%s'", output);
}
