#include "recipe/recipe.h"

#include "base/io/file.h"
#include "base/io/path.h"
#include "base/io/settings.h"
#include "base/spelling.h"
#include "base/units.h"
#include "profile/read.h"
#include "same/interface/mend.h"
#include "toolchain/stand_in.h"

#include <string.h>

static const struct settings_format FORMAT = {"temper-recipe", 1, LIST("compiler", "steps"), NULL};
static const char FILE_NAME[] = "recipe.txt", NO_STEPS[] = "none";

static const struct recipe_step *find(const struct recipe *recipe, const struct step *step)
{
    for (size_t i = 0; i < recipe->count; i++)
        if (recipe->steps[i].step == step)
            return &recipe->steps[i];
    return NULL;
}

bool recipe_has(const struct recipe *recipe, const struct step *step)
{
    return find(recipe, step) != NULL;
}

const struct step *recipe_step_of(const struct recipe *recipe, enum step_role role)
{
    for (size_t i = 0; role != ROLE_EXTRA && i < recipe->count; i++)
        if (recipe->steps[i].step->role == role)
            return recipe->steps[i].step;
    return NULL;
}

void recipe_add(struct recipe *recipe, const struct step *step, unsigned argument)
{
    struct recipe old = *recipe;
    const struct step *displaced = recipe_step_of(&old, step->role);
    recipe->count = 0;
    for (const struct step *const *row = steps; *row; row++)
        if (*row == step)
            recipe->steps[recipe->count++] = (struct recipe_step){step, argument};
        else if (*row != displaced && recipe_has(&old, *row))
            recipe->steps[recipe->count++] = *find(&old, *row);
}

void recipe_remove(struct recipe *recipe, const struct step *step)
{
    size_t kept = 0;
    for (size_t i = 0; i < recipe->count; i++)
        if (recipe->steps[i].step != step)
            recipe->steps[kept++] = recipe->steps[i];
    recipe->count = kept;
}

static bool unknown_step(const char *name)
{
    struct strings names = {0}, forms = {0};
    for (const struct step *const *row = steps; *row; row++) {
        strings_add(&names, (*row)->name);
        strings_add(&forms, text_format("%s%s", (*row)->name, (*row)->takes_percent ? "=N" : ""));
    }
    const char *closest = spelling_closest(name, names.at);
    fail("unknown step '%.60s'", name);
    return fail_hint("%sthe steps are %s",
                     closest ? text_format("did you mean '%s'? ", closest) : "",
                     strings_join(&forms, ", "));
}

static bool parse_step(struct recipe *recipe, const char *word)
{
    const char *equals = strchr(word, '=');
    const char *name = equals ? text_copy(word, (size_t)(equals - word)) : word;
    const struct step *step = step_find(name);
    uint64_t argument = 0;
    if (!step)
        return unknown_step(name);
    if (!step->takes_percent && equals)
        return fail("the step '%s' takes no number", name);
    if (step->takes_percent && (!equals || !parse_count(equals + 1, &argument) || argument > 100))
        return fail("the step '%s' needs a percentage from 0 to 100, as in '%s=0'", name, name);
    const struct step *rival = recipe_step_of(recipe, step->role);
    if (recipe_has(recipe, step))
        return fail("the step '%s' is listed twice", name);
    if (rival)
        return fail("the steps '%s' and '%s' exclude each other", rival->name, name);
    recipe_add(recipe, step, (unsigned)argument);
    return true;
}

bool recipe_parse_steps(struct recipe *recipe, const char *list)
{
    struct strings words = strings_split(list, ", \t");
    for (size_t i = 0; i < words.count; i++)
        if (!parse_step(recipe, words.at[i]))
            return false;
    return words.count || fail("the list of steps is empty");
}

static bool has_what_it_needs(const struct recipe *recipe, const struct step *step)
{
    struct strings needs = {0};
    strings_extend(&needs, step->needs);
    for (size_t i = 0; i < needs.count; i++)
        if (recipe_has(recipe, step_find(needs.at[i])))
            return true;
    return !needs.count || fail("it needs the step %s", strings_join(&needs, " or "));
}

bool recipe_check(const struct recipe *recipe)
{
    for (size_t i = 0; i < recipe->count; i++) {
        const struct step *step = recipe->steps[i].step;
        if (!has_what_it_needs(recipe, step) || !step_available(step, &recipe->compiler))
            return fail_context("cannot use the step '%s' with %s", step->name,
                                recipe->compiler.name);
    }
    return true;
}

struct recipe recipe_for_training(const struct recipe *recipe, size_t index)
{
    struct recipe start = *recipe;
    start.count = index + 1;
    const struct step *cross_file = recipe_step_of(recipe, ROLE_CROSS_FILE);
    if (cross_file && !cross_file->needs && recipe->steps[index].step->trains_with_cross_file)
        recipe_add(&start, cross_file, 0);
    return start;
}

const struct step *recipe_step_for_profile(const char *path)
{
    enum profile_kind kind;
    if (path_is_folder(path))
        return step_find("pgo");
    if (!profile_probe(path, &kind))
        return NULL;
    return step_find(kind == KIND_NONE ? "sample" : kind == KIND_FRONT_END ? "fe-pgo" : "pgo");
}

bool recipe_fits_profile(const struct recipe *recipe, const char *path)
{
    const struct step *implied = recipe_step_for_profile(path);
    const struct step *chosen = recipe_step_of(recipe, ROLE_PROFILE);
    if (!implied)
        return false;
    if (!chosen)
        return fail("'%s' is for the step '%s', which the recipe lacks", path, implied->name);
    if (chosen != implied)
        return fail("the step '%s' does not go with '%s', which is for the step '%s'", chosen->name,
                    path, implied->name);
    bool gcc = recipe->compiler.kind == COMPILER_GCC;
    if (implied->training == TRAINING_COUNTERS && gcc != path_is_folder(path))
        return fail(
            "cannot use '%s' with %s: gcc takes a folder of .gcda files, and clang one file", path,
            recipe->compiler.name);
    return true;
}

struct strings recipe_step_names(const struct recipe *recipe)
{
    struct strings names = {0};
    for (const struct recipe_step *use = recipe->steps; use < recipe->steps + recipe->count; use++)
        strings_add(&names, use->step->takes_percent
                                ? text_format("%s=%u", use->step->name, use->argument)
                                : use->step->name);
    return names;
}

const char *recipe_name(const struct recipe *recipe)
{
    struct strings names = recipe_step_names(recipe);
    return names.count ? text_format("%s %s", recipe->compiler.name, strings_join(&names, ","))
                       : "baseline";
}

static bool find_named_compiler(const char *name, struct compiler *compiler)
{
    if (!text_matches(name, LIST("clang-[1-9][0-9]", "gcc-[1-9][0-9]")))
        return fail("expected a compiler such as clang-22 or gcc-12, found '%.60s'", name);
    return compiler_find(name, compiler) ||
           fail_hint("install it, or choose another with --compiler");
}

bool recipe_read(const char *folder, const char *compiler, struct recipe *recipe)
{
    struct settings file;
    *recipe = (struct recipe){0};
    if (!settings_read(path_join(folder, FILE_NAME), &FORMAT, &file))
        return false;
    const struct setting *list = settings_find(&file, "steps");
    const struct setting *name = settings_find(&file, "compiler");
    if (list && text_equal(list->value, NO_STEPS))
        return true;
    if (!list || !name)
        return fail("cannot read '%s': it has no '%s' line", file.path,
                    list ? "compiler" : "steps");
    if (!recipe_parse_steps(recipe, list->value))
        return settings_blame(&file, list);
    if (compiler)
        return compiler_find(compiler, &recipe->compiler);
    return find_named_compiler(name->value, &recipe->compiler) || settings_blame(&file, name);
}

bool recipe_has_steps(const char *folder)
{
    struct settings file;
    if (!settings_read(path_join(folder, FILE_NAME), &FORMAT, &file))
        return false;
    const struct setting *list = settings_find(&file, "steps");
    return list && !text_equal(list->value, NO_STEPS);
}

bool recipe_write(const struct recipe *recipe, const char *folder)
{
    struct buffer text = {0};
    struct strings names = recipe_step_names(recipe);
    buffer_printf(&text, "%s %u\n# Repeat with: temper build --recipe FOLDER -- COMMAND\n",
                  FORMAT.name, FORMAT.version);
    if (names.count)
        buffer_printf(&text, "compiler %s\n", recipe->compiler.name);
    buffer_printf(&text, "steps %s\n", names.count ? strings_join(&names, ",") : NO_STEPS);
    return file_write_text(path_join(folder, FILE_NAME), buffer_finish(&text));
}

struct step_context recipe_context(const struct recipe *recipe, const char *root,
                                   const char *materials)
{
    const struct step *source = recipe_step_of(recipe, ROLE_PROFILE);
    const char *profile = recipe->compiler.kind == COMPILER_CLANG          ? "profile.profdata"
                          : source && source->training == TRAINING_SAMPLES ? "profile.afdo"
                                                                           : "gcda";
    return (struct step_context){
        .compiler = &recipe->compiler,
        .threads = true,
        .root = root,
        .materials = materials,
        .profile = path_join(materials, profile),
    };
}

bool recipe_stage(const struct recipe *recipe, const struct step_context *context,
                  struct stage *stage)
{
    *stage = (struct stage){.compiler = recipe->compiler, .root = context->root};
    stage_stand_in(stage);
    struct step_context own = *context;
    for (size_t i = 0; i < recipe->count; i++)
        own.gives_up_cold_code |= recipe->steps[i].step->gives_up_cold_code;
    for (size_t i = 0; i < recipe->count; i++) {
        own.argument = recipe->steps[i].argument;
        if (!recipe->steps[i].step->flags(&own, stage))
            return false;
    }
    return mend_stage(context->materials, stage);
}

void recipe_survey(const struct recipe *recipe, const struct step_context *context,
                   struct stage *stage)
{
    void (*last)(const struct step_context *, struct stage *) = NULL; /* Steps may share one. */
    for (size_t i = 0; i < recipe->count; i++)
        if (recipe->steps[i].step->survey && recipe->steps[i].step->survey != last)
            (last = recipe->steps[i].step->survey)(context, stage);
}

struct strings recipe_describe(const struct recipe *recipe, size_t index,
                               const struct step_context *context)
{
    struct strings lines = {0};
    struct step_context own = *context;
    own.argument = recipe->steps[index].argument;
    if (recipe->steps[index].step->describe)
        recipe->steps[index].step->describe(&own, &lines);
    return lines;
}
