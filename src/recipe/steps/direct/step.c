/* A shared library calls its own exported functions through the loader, so that a program can
 * replace them, and no such call is inlined. This step gives the library a second version of its
 * code, which calls them directly, and runs only if none was replaced. See plugin/library.h. */
#include "recipe/step.h"
#include "recipe/steps/direct/hook.h"
#include "toolchain/hook.h"
#include "toolchain/plugin/plugin.h"

static const double LEAST_OWN_LIBRARY_SHARE = 0.03;

static bool may_pay(const struct run_facts *facts)
{
    return facts->own_library_share >= LEAST_OWN_LIBRARY_SHARE ||
           fail("only %.1f%% of the time is in the project's shared libraries",
                facts->own_library_share * 100);
}

static bool flags(const struct step_context *context, struct stage *stage)
{
    (void)context;
    stage_add_hook(stage, &direct_calls_hook, "");
    return true;
}

const struct step direct_calls_step = {
    .name = "direct-calls",
    .summary = "inline a library's calls to its own functions, unless a program replaces one",
    .needs = LIST("thin", "full"),
    .link_only = true,
    .searched = true,
    .effort = EFFORT_QUICK,
    .available = plugin_check,
    .may_pay = may_pay,
    .flags = flags,
};
