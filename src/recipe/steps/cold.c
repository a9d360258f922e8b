/* Leaves cold code unoptimised, to save build time. */
#include "recipe/step.h"
#include "sample/heat.h"
#include "toolchain/plugin/plugin.h"

static bool flags(const struct step_context *context, struct stage *stage)
{
    if (!gathers_profile(context))
        plugin_set_cold(stage, context->argument, context->profile);
    return true;
}

static void describe(const struct step_context *context, struct strings *lines)
{
    struct heat heat = {0};
    if (heat_read(context->profile, &heat)) {
        strings_add(lines, text_format("%zu of %zu functions left unoptimised; %zu never ran",
                                       heat_cold_count(&heat, context->argument),
                                       heat.functions.count, heat.never_ran));
        if (heat_caveat(&heat))
            strings_add(lines, text_format("the profile %s", heat_caveat(&heat)));
    }
    heat_free(&heat);
}

const struct step cold_step = {
    .name = "cold",
    .summary = "leave unoptimised what never ran, and the coldest N percent of functions",
    .takes_percent = true,
    .gives_up_cold_code = true,
    .needs = LIST("pgo", "fe-pgo", "sample"),
    .available = plugin_check,
    .flags = flags,
    .describe = describe,
};
