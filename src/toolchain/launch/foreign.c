/* A link that no C compiler drives, such as gfortran's or a bare `ld`, may take in instrumented
 * objects. The launcher stands in for the linker then, and adds the profile runtime. */
#include "toolchain/intercept/journal.h"
#include "toolchain/launch/launch.h"
#include "toolchain/launch/linkers.h"
#include "toolchain/rewrite.h"

#include <string.h>

static bool has_counters(const struct stage *stage, const struct link_inputs *inputs)
{
    const char *prefix = dialect_of(stage->compiler.kind)->counter_symbol;
    for (size_t i = 0; i < inputs->objects.count; i++)
        if (memmem(inputs->objects.at[i].bytes, inputs->objects.at[i].size, prefix, strlen(prefix)))
            return true;
    return false;
}

/* The runtime goes before the last mention of the C library, which it calls. */
static struct strings with_runtime(const struct stage *stage, const link_words *words, bool shared)
{
    size_t place = words->count;
    for (size_t i = 0; i < words->count; i++)
        place = text_equal(words->at[i].text, "-lc") ? i : place;
    bool is_static = !link_words_have(words, LIST("*-dynamic-linker*")) ||
                     link_words_have(words, LIST("--no-dynamic-linker"));
    struct strings arguments = {0};
    for (size_t i = 0; i <= words->count; i++) {
        if (i == place)
            strings_extend(&arguments, rewrite_runtime(stage, shared, is_static).at);
        if (i < words->count)
            strings_add(&arguments, words->at[i].text);
    }
    if (place == words->count)
        strings_add(&arguments, "-lc");
    return arguments;
}

static struct cmdline as_driver_command(const struct strings *words)
{
    struct strings wrapped = {0};
    strings_add(&wrapped, "-nostdlib");
    for (size_t i = 0; i < words->count; i++)
        strings_extend(&wrapped, LIST("-Xlinker", words->at[i]));
    return cmdline_parse(wrapped.at);
}

struct strings linker_arguments(const struct launch *launch, const char *const *arguments)
{
    struct strings typed = cmdline_parse(arguments).words;
    struct cmdline cmdline = as_driver_command(&typed);
    struct link_inputs inputs;
    link_inputs_read(&cmdline, &(struct strings){0}, &inputs);
    const link_words *words = &inputs.words;
    if (link_words_have(words, LIST("-r", "-i", "-Ur", "--relocatable")) ||
        !has_counters(&launch->stage, &inputs))
        return typed;
    cmdline.shared = link_words_have(words, LIST("-shared", "--shared", "-Bshareable"));
    if (!link_is_bare(&cmdline, words))
        return with_runtime(&launch->stage, words, cmdline.shared);
    if (!link_inputs_as_typed(&inputs, &cmdline, launch->folder, &cmdline))
        return typed;
    journal_fallback(launch->folder, 0, "it does without the C library");
    link_words replaced = link_words_of(&cmdline);
    struct strings result = {0};
    for (size_t i = 0; i < replaced.count; i++)
        strings_add(&result, replaced.at[i].text);
    vec_free(&replaced);
    return result;
}
