/* The parts of the launcher that no kit's stage asks for, and that need more of temper. */
#include "toolchain/parsed.h"
#include "toolchain/plugin/plugin.h"
#include "toolchain/profiles/census.h"

struct strings census_take(const struct stage *stage, const struct cmdline *cmdline, bool cxx,
                           struct buffer *messages)
{
    (void)stage, (void)cmdline, (void)cxx, (void)messages;
    return (struct strings){0};
}

enum parsed_outcome parsed_run(struct parsed_compile *compile)
{
    (void)compile;
    return PARSED_UNFIT;
}

void parsed_note_header(const struct parsed_compile *compile)
{
    (void)compile;
}

void plugin_add(struct strings *flags, const char *key, const char *value)
{
    (void)flags, (void)key, (void)value;
}

void plugin_load(struct strings *flags)
{
    (void)flags;
}
