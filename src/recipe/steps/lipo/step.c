/* Inlining across files without an LTO link: each file is compiled with the hot bodies of its
 * group at hand. */
#include "base/io/path.h"
#include "recipe/steps/lipo/hook.h"
#include "recipe/steps/survey.h"
#include "toolchain/plugin/plugin.h"

static const char *groups_path(const struct step_context *context)
{
    return path_join(context->materials, "groups.txt");
}

static bool prepare(const struct step_context *context)
{
    struct groups groups = {0};
    const char *path = groups_path(context);
    return plugin_plan(LIST("groups", context->survey, context->profile, path, context->root)) &&
           groups_read(path, &groups) && lipo_add_commands(&groups, context->survey) &&
           groups_write(path, &groups);
}

static bool flags(const struct step_context *context, struct stage *stage)
{
    if (gathers_profile(context))
        return true;
    struct groups groups = {0};
    if (!groups_read(groups_path(context), &groups))
        return false;
    plugin_set(stage, "lipo", groups_path(context));
    stage_add_hook(stage, &lipo_hook, "");
    plugin_set(stage, "root", context->root);
    plugin_set(stage, "scratch", context->scratch);
    return true;
}

static void describe(const struct step_context *context, struct strings *lines)
{
    struct groups groups = {0};
    if (!groups_read(groups_path(context), &groups))
        return;
    struct strings details = {0};
    size_t functions = 0;
    for (size_t i = 0; i < groups.files.count; i++) {
        const struct group_file *file = groups.files.at[i];
        functions += file->exports.count;
        if (file->imports.count)
            strings_add(&details,
                        text_format("%s: %s", file->path, strings_join(&file->imports, ", ")));
    }
    strings_sort(&details);
    strings_add(lines, text_format("groups: %zu; hot functions that they share: %zu", details.count,
                                   functions));
    strings_extend(lines, details.at);
}

const struct step lipo_step = {
    .name = "lipo",
    .summary = "inline hot calls across files, with no LTO link",
    .role = ROLE_CROSS_FILE,
    .compiles_see_each_other = true,
    .needs = LIST("pgo"),
    .available = plugin_check,
    .survey = survey_with_plugin,
    .prepare = prepare,
    .flags = flags,
    .describe = describe,
};
