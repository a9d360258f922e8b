#include "toolchain/meaning/preprocessed.h"

#include "base/io/file.h"
#include "toolchain/compiler.h"
#include "toolchain/files/fields.h"
#include "toolchain/meaning/options.h"

#include <string.h>

const char *preprocessed_text(const char *compiler, const struct cmdline *cmdline)
{
    const char *source = cmdline->words.at[cmdline_first_input(cmdline)];
    struct strings command = {0}, words = cmdline_for_source(cmdline, source);
    strings_add(&command, compiler);
    for (size_t i = 0; i < words.count; i++)
        if (!text_matches(words.at[i], gcc_module_options) &&
            !text_matches(words.at[i], LIST("-C", "-CC", "-P", "-g3", "-ggdb3")))
            strings_add(&command, words.at[i]);
    strings_extend(&command, LIST("-E", "-w"));
    const char *text = command_output(command_within_limits(&command).at);
    struct buffer as_it_is = {0}; /* gcc writes nothing for a source that is preprocessed. */
    return text && !*text && file_read(source, &as_it_is) ? buffer_finish(&as_it_is) : text;
}

const char *preprocessed_digest(const char *text)
{
    if (!text || strstr(text, "incbin") || strstr(text, ".include "))
        return NULL;
    return fields_digest(text, strlen(text));
}
