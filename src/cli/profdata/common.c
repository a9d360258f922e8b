#include "cli/profdata/common.h"

const char *output_path(const struct args *args)
{
    const char *path = args_value(args, "output");
    if (path && !*path)
        usage_error(args, "option '--output' needs a file name");
    return path ? path : "-";
}

const char *function_filter(const struct args *args)
{
    const char *text = args_value(args, "function");
    return text && *text ? text : NULL;
}

int last_flag(const struct args *args, const char *const *names, int absent)
{
    for (size_t i = args->given_count; i--;)
        for (int j = 0; names[j]; j++)
            if (text_equal(args->given[i].option->name, names[j]) &&
                text_equal(args->given[i].value, "true"))
                return j;
    return absent;
}

bool wants_sample(const struct args *args)
{
    return last_flag(args, LIST("instr", "sample"), 0) == 1;
}

unsigned discriminator_bits(const struct args *args)
{
    static const unsigned bits[] = {8, 14, 20, 26, 0};
    return bits[args_choice(args, "fs-discriminator-pass", COUNT(bits) - 1)];
}

void refuse_options(const struct args *args, const char *const *names, const char *why)
{
    for (; *names; names++) {
        const char *value = args_value(args, *names);
        if (value && !text_equal(value, "false"))
            usage_error(args, "option '--%s' %s", *names, why);
    }
}

void expect_profiles(const struct args *args, size_t count)
{
    if (args->operands.count != count)
        usage_error(args, "%s takes %s, and got %zu", args->command->name,
                    count == 1 ? "one profile" : "two profiles", args->operands.count);
    for (size_t i = 0; i < count; i++)
        protect_file(args, "output", args->operands.at[i]);
}
