#include "recipe/steps/survey.h"

#include "recipe/steps/lipo/hook.h"
#include "toolchain/plugin/plugin.h"

void survey_with_plugin(const struct step_context *context, struct stage *stage)
{
    plugin_set(stage, "survey", context->survey);
    stage_add_hook(stage, &lipo_hook, "");
}
