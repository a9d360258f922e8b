/* Which pass runs when. Each is asked for by an option, -mllvm -temper-KEY=VALUE; docs/plugin.md
 * lists them. */
#include "base/units.h"
#include "plugin/passes.h"
#include "recipe/steps/callsite/plugin/passes.h"
#include "recipe/steps/lipo/plugin/passes.h"

#include <unistd.h>

static bool mark_cold(LLVMModuleRef module, const char *value)
{
    double percent;
    const char *suspect = shim_option("warn-if-sparse");
    return parse_percent(value, &percent) && (!suspect || cold_warn_if_sparse(module, suspect)) &&
           cold_mark(module, percent, shim_option("profile"));
}

/* The front end applies its own kind of profile, and leaves the summary as a sign of it. */
static bool mark_cold_if_profiled(LLVMModuleRef module, const char *value)
{
    static const char flag[] = "ProfileSummary";
    return !LLVMGetModuleFlag(module, flag, sizeof flag - 1) || mark_cold(module, value);
}

static bool connect_for_training(LLVMModuleRef module, const char *plan)
{
    (void)plan;
    callsites_connect(module, true);
    return true;
}

static bool connect_for_use(LLVMModuleRef module, const char *plan)
{
    (void)plan;
    callsites_connect(module, false);
    return true;
}

/* The launcher says where each file's exports are, in "export:FILE" and "import:FILE". */
static bool share_bodies(LLVMModuleRef module, const char *path)
{
    struct groups groups = {0};
    const char *root = shim_option("root");
    if (!root)
        return fail("-temper-lipo needs -temper-root");
    if (!groups_read(path, &groups))
        return false;
    const struct group_file *file = groups_find_source(&groups, root, ir_source(module));
    if (!file)
        return true;
    if (file->exports.count &&
        !lipo_export(module, &file->exports, shim_option(text_format("export:%s", file->path))))
        return false;
    if (shim_option("export-only"))
        _exit(EXIT_SUCCESS);

    struct strings imports = {0};
    for (size_t i = 0; i < file->imports.count; i++) {
        const char *exports = shim_option(text_format("import:%s", file->imports.at[i]));
        if (exports && !strings_has(&imports, exports))
            strings_add(&imports, exports);
    }
    return !imports.count || lipo_import(module, &imports, groups.hot_count);
}

static bool finish_sharing(LLVMModuleRef module, const char *path)
{
    (void)path;
    lipo_finish(module);
    return true;
}

static const struct {
    enum moment moment;
    const char *option;
    bool (*run)(LLVMModuleRef module, const char *value);
} passes[] = {
    {MOMENT_START, "cold", mark_cold_if_profiled},
    {MOMENT_SAMPLED, "cold", mark_cold},
    {MOMENT_BEFORE_COUNTS, "survey", survey_save},
    {MOMENT_BEFORE_COUNTS, "callsites", callsites_clone},
    {MOMENT_INSTRUMENTED, "callsites", connect_for_training},
    {MOMENT_PROFILED, "callsites", connect_for_use},
    {MOMENT_PROFILED, "cold", mark_cold},
    {MOMENT_PROFILED, "memops", memops_inline},
    {MOMENT_PROFILED, "lipo", share_bodies},
    {MOMENT_INLINED, "lipo", finish_sharing},
};

bool plugin_run(enum moment moment, LLVMModuleRef module)
{
    bool ran = false;
    for (size_t i = 0; i < COUNT(passes); i++) {
        const char *value = passes[i].moment == moment ? shim_option(passes[i].option) : NULL;
        if (!value)
            continue;
        ran = true;
        if (!passes[i].run(module, value) || (shim_option("verify") && !ir_verify(module)))
            shim_error(module, failure_text());
    }
    return ran;
}
