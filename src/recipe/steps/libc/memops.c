/* Inlines short copies and comparisons whose length varies. */
#include "recipe/step.h"
#include "toolchain/plugin/plugin.h"

static bool flags(const struct step_context *context, struct stage *stage)
{
    if (!gathers_profile(context))
        plugin_set(stage, "memops", "1");
    return true;
}

const struct step memops_step = {
    .name = "memops",
    .summary = "inline hot calls of memcpy, memmove and memcmp for their usual lengths",
    .needs = LIST("pgo"),
    .searched = true,
    .effort = EFFORT_NORMAL,
    .is_slight = true,
    .available = plugin_check,
    .flags = flags,
};
