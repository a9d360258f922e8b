#include "base/io/folder.h"
#include "base/io/path.h"
#include "base/system/packages.h"
#include "cli/args.h"
#include "engine/workspace/isolation.h"
#include "recipe/step.h"
#include "sample/step.h"

/* Steps that are missing for the same reason share a line. */
static void print_steps(const struct compiler *compiler)
{
    struct strings possible = {0}, missing = {0}, reasons = {0};
    for (const struct step *const *step = steps; *step; step++) {
        bool available = step_available(*step, compiler) &&
                         ((*step)->training != TRAINING_SAMPLES || sample_training_possible());
        size_t i = 0;
        while (!available && i < reasons.count && !text_equal(reasons.at[i], failure_text()))
            i++;
        if (available) {
            strings_add(&possible, (*step)->name);
        } else if (i < reasons.count) {
            missing.at[i] = text_format("%s, %s", missing.at[i], (*step)->name);
        } else {
            strings_add(&missing, (*step)->name);
            strings_add(&reasons, text_format("%s", failure_text()));
        }
    }
    printf("  steps:   %s\n", strings_join(&possible, " "));
    for (size_t i = 0; i < missing.count; i++)
        printf("  missing: %s: %s\n", missing.at[i], reasons.at[i]);
}

static void print_compiler(const struct compiler *compiler, bool is_default)
{
    printf("%s (%s, %s)%s\n", compiler->name, compiler->version, compiler->cc,
           is_default ? ", the default" : "");
    if (!compiler->cxx)
        printf("  missing: C++: it has no C++ driver (package %s)\n",
               package_name("g++", compiler->major));
    struct strings tools = {0};
    for (const char *const *tool = LIST("ld.lld", "llvm-ar", "llvm-bolt"); *tool; tool++)
        if (compiler->kind == COMPILER_CLANG && compiler_tool(compiler, *tool))
            strings_add(&tools, *tool);
    if (tools.count)
        printf("  tools:   %s\n", strings_join(&tools, " "));
    print_steps(compiler);
    putchar('\n');
}

static void print_missing(const char *compiler, const char *const *packages, int major)
{
    struct strings names = {0};
    for (; *packages; packages++)
        strings_add(&names, package_name(*packages, major));
    printf("%s is missing (packages %s)\n\n", compiler, strings_join(&names, ", "));
}

/* The output folder is usually on the project's file system, so that is tried where it can be. */
static void print_isolation(void)
{
    char name[] = ".temper-XXXXXX";
    const char *scratch = mkdtemp(name) ? path_real(name) : folder_make_temporary();
    const char *project = path_real(".");
    if (scratch && project && isolation_is_possible(project, scratch))
        puts("isolation: each build gets a mount namespace with overlays\n");
    else
        printf("isolation: each build gets a copy of the project, because %s\n\n", failure_text());
    if (scratch)
        folder_remove(scratch);
}

static int run(const struct args *args)
{
    if (args->operands.count)
        usage_error(args, "unexpected argument '%s'", args->operands.at[0]);
    compiler_list compilers = compilers_installed();
    for (size_t i = 0; i < compilers.count; i++)
        print_compiler(&compilers.at[i], i == 0);
    if (!compilers.count || compilers.at[0].kind != COMPILER_CLANG)
        print_missing("clang", LIST("clang", "lld", "llvm", "libclang-rt-dev"), 22);
    if (!compilers.count || compilers.at[compilers.count - 1].kind != COMPILER_GCC)
        print_missing("gcc", LIST("gcc", "g++"), 0);
    print_isolation();
    puts("steps:");
    for (const struct step *const *step = steps; *step; step++)
        printf("  %-18s%s%s\n",
               text_format("%s%s", (*step)->name, (*step)->takes_percent ? "=N" : ""),
               (*step)->summary, (*step)->needs_permission ? " (needs --allow)" : "");
    return command_status(compilers.count || fail("there is no compiler that temper can use"));
}

const struct command doctor_command = {
    .name = "doctor",
    .summary = "list the compilers found and the steps that they allow",
    .usage = "",
    .description =
        "Lists the compilers and tools on this machine, the steps that each allows, and\n"
        "the package that brings what is missing. Says how builds are isolated.\n"
        "Fails if there is no compiler.",
    .example = "temper doctor",
    .run = run,
};
