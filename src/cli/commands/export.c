#include "kit/export.h"
#include "cli/args.h"

static int run(const struct args *args)
{
    const char *recipe = args_required(args, "recipe"), *to = args_required(args, "to");
    return command_status(kit_export(recipe, args_value(args, "compiler"), to));
}

const struct command export_command = {
    .name = "export",
    .summary = "write a kit that repeats a recipe without temper",
    .usage = "--recipe DIR --to KIT [--compiler CC]",
    .description =
        "Writes a folder that repeats a recipe with only the stock compiler. It can be\n"
        "moved and committed. Put KIT/bin first on PATH, or give temper.cmake to CMake,\n"
        "temper.ini to Meson or temper.mk to make. Steps that need temper's plugin or\n"
        "BOLT are left out, and named.",
    .example = "temper export --recipe temper-out/recipe --to kit",
    .options =
        (const struct option[]){
            {"recipe", "DIR", "a result of 'temper optimize'", NULL},
            {"to", "KIT", "the folder to write; an earlier kit there is replaced", NULL},
            {"compiler", "CC", "the compiler for the kit (default: the recipe's)", NULL},
            {0},
        },
    .no_operands = true,
    .run = run,
};
