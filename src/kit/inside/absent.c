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

enum parsed_outcome parsed_compile(const char *folder, const char *const *command,
                                   parsed_runner *run, struct buffer *messages)
{
    (void)folder, (void)command, (void)run, (void)messages;
    return PARSED_UNFIT;
}

void plugin_add(struct strings *flags, const char *key, const char *value)
{
    (void)flags, (void)key, (void)value;
}

void plugin_load(struct strings *flags)
{
    (void)flags;
}
