/* A profile for each hot call site: its callees are cloned, and the program is trained again. */
#include "base/io/path.h"
#include "profile/names.h"
#include "profile/read.h"
#include "profile/write.h"
#include "recipe/steps/callsite/clones.h"
#include "recipe/steps/survey.h"
#include "toolchain/plugin/plugin.h"

static const char *plan_path(const struct step_context *context)
{
    return path_join(context->materials, "callsites.txt");
}

static bool prepare(const struct step_context *context)
{
    return plugin_plan(LIST("callsites", context->survey, context->profile, plan_path(context)));
}

static bool flags(const struct step_context *context, struct stage *stage)
{
    struct callsite_plan plan = {0};
    if (!callsite_plan_read(plan_path(context), &plan))
        return false;
    if (plan.contexts.count)
        plugin_set(stage, "callsites", plan_path(context));
    return true;
}

static bool trained(const struct step_context *context)
{
    struct callsite_plan plan = {0};
    struct profile profile = {0};
    struct write_options options = {.version = indexed_version_for_llvm(context->compiler->major)};
    bool ok =
        callsite_plan_read(plan_path(context), &plan) && profile_read(&profile, context->gathered);
    if (ok)
        callsites_fold(&profile, &plan);
    ok = ok && profile_write(&profile, context->profile, &options) &&
         callsite_plan_write(plan_path(context), &plan);
    profile_free(&profile);
    callsite_plan_free(&plan);
    return ok;
}

static const char *readable(const char *key)
{
    struct buffer text = {0};
    const char *name = name_without_file(key);
    name_demangle(&text, name, strlen(name));
    return buffer_finish(&text);
}

static const char *describe_context(const struct plan_context *context)
{
    struct buffer line = {0};
    for (size_t i = 0; i < context->sites.count; i++)
        buffer_printf(&line, "%s%s", i ? ", " : "", readable(context->sites.at[i].caller));
    for (size_t i = 0; i < context->clones.count; i++) {
        const struct plan_clone *clone = &context->clones.at[i];
        buffer_printf(&line, "%s%s", i ? ", " : " -> ", readable(clone->function));
        for (size_t k = 0; k < clone->fixed.count; k++)
            buffer_printf(&line, " [argument %u = %d]", clone->fixed.at[k].position + 1,
                          clone->fixed.at[k].value);
    }
    return buffer_finish(&line);
}

static void describe(const struct step_context *context, struct strings *lines)
{
    struct callsite_plan plan = {0};
    if (!callsite_plan_read(plan_path(context), &plan))
        return;
    size_t clones = 0, sites = 0;
    for (size_t i = 0; i < plan.contexts.count; i++) {
        clones += plan.contexts.at[i].clones.count;
        sites += plan.contexts.at[i].sites.count;
    }
    strings_add(lines, text_format("%zu clones kept, for %zu call sites", clones, sites));
    for (size_t i = 0; i < plan.contexts.count; i++)
        strings_add(lines, describe_context(&plan.contexts.at[i]));
}

const struct step callsite_step = {
    .name = "callsite",
    .summary = "train again with hot callees cloned, for each call site's own counts",
    .needs = LIST("pgo"),
    .searched = true,
    .effort = EFFORT_NORMAL,
    .is_slight = true,
    .training = TRAINING_COUNTERS,
    .retrains_profile = true,
    .available = plugin_check,
    .survey = survey_with_plugin,
    .prepare = prepare,
    .flags = flags,
    .trained = trained,
    .describe = describe,
};
