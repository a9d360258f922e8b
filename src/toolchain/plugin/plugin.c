#include "toolchain/plugin/plugin.h"

#include "base/io/path.h"
#include "base/system/packages.h"
#include "base/system/process.h"
#include "src/toolchain/plugin/llvm_folder.h"

#include <stdlib.h>
#include <string.h>

static const char *real_program(const char *program)
{
    const char *found = path_find_program(program);
    return found ? path_real(found) : NULL;
}

/* ccache's links are named after the compiler, which they look for further along PATH. */
static const char *behind_ccache(const char *name)
{
    const char *search = getenv("PATH");
    struct strings folders = strings_split(search ? search : "", ":");
    for (size_t i = 0; i < folders.count; i++) {
        const char *real = real_program(path_join(folders.at[i], name));
        if (real && !text_equal(path_name(real), "ccache"))
            return real;
    }
    return NULL;
}

const char *plugin_real_compiler(const char *program)
{
    const char *real = real_program(program);
    return real && text_equal(path_name(real), "ccache") ? behind_ccache(path_name(program)) : real;
}

bool plugin_fits(const char *program)
{
    static const char clang[] = LLVM_FOLDER "/clang";
    const char *real = plugin_real_compiler(program), *wanted = path_real(clang);
    if (!real || !wanted || !text_equal(real, wanted)) {
        fail("temper's plugin needs clang 22, and does not load into '%s'", program);
        return fail_hint("use '%s' (package %s)", clang, package_name("clang", 22));
    }
    const char *plugin = path_resource("plugin/temper.so");
    return path_exists(plugin) || fail("cannot find temper's plugin '%s'", plugin);
}

bool plugin_check(const struct compiler *compiler)
{
    return plugin_fits(compiler->cc);
}

/* -mllvm alone would reach the assembler too, which has not loaded the plugin. */
static void add_option(struct strings *flags, const char *key, const char *value)
{
    strings_extend(flags,
                   LIST("-Xclang", "-mllvm", "-Xclang", text_format("-temper-%s=%s", key, value)));
}

void plugin_load(struct strings *flags)
{
    const char *load = text_format("-fpass-plugin=%s", path_resource("plugin/temper.so"));
    if (!strings_has(flags, load)) {
        strings_add(flags, load);
        if (getenv("TEMPER_VERIFY")) {
            strings_add(flags, "-fverify-intermediate-code");
            add_option(flags, "verify", "1");
        }
    }
}

void plugin_add(struct strings *flags, const char *key, const char *value)
{
    plugin_load(flags);
    add_option(flags, key, value);
}

void plugin_set(struct stage *stage, const char *key, const char *value)
{
    strings_extend(&stage->plugin, LIST(key, value));
}

const char *plugin_option(const struct stage *stage, const char *key)
{
    for (size_t i = stage->plugin.count; i >= 2; i -= 2)
        if (text_equal(stage->plugin.at[i - 2], key))
            return stage->plugin.at[i - 1];
    return NULL;
}

void plugin_set_cold(struct stage *stage, double percent, const char *profile)
{
    plugin_set(stage, "cold", text_format("%g", percent));
    if (percent > 0)
        plugin_set(stage, "profile", profile);
}

bool plugin_plan(const char *const *arguments)
{
    struct strings command = {0};
    strings_add(&command, path_resource("plugin/planner"));
    strings_extend(&command, arguments);
    return process_run(&(struct process){.argv = command.at});
}
