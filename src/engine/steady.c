#include "engine/steady.h"

#include "base/io/path.h"
#include "engine/progress.h"
#include "engine/state.h"
#include "profile/commands/similar.h"
#include "profile/read.h"
#include "recipe/materials.h"

/* A smaller program compiles in a moment, and may as well have its exact counts. */
enum { FEWEST_FUNCTIONS = 100 };

static bool gathered_main_counts(const struct step_context *context)
{
    return context->compiler->kind == COMPILER_CLANG && gathers_profile(context) &&
           context->training->training == TRAINING_COUNTERS;
}

static bool compare_with_last(const struct engine *engine, const struct step_context *context,
                              struct profile *profile, struct similarity *found)
{
    const struct engine_paths *paths = &engine->workspace.paths;
    const char *stored = text_format("%s/recipe/%s", paths->out, path_name(context->profile));
    struct step_context last = *context;
    last.profile = path_join(paths->scratch, "last.profdata");
    return materials_import_profile(&last, stored) &&
           profile_keep_similar(profile, last.profile, found);
}

static bool write_steadied(const struct step_context *context, const struct profile *profile,
                           const struct similarity *found)
{
    progress_make_room();
    note("%zu of %zu functions ran much as last time, and keep their counts", found->kept_functions,
         profile->records.count);
    struct write_options options = {
        .version = indexed_version_for_llvm((unsigned)context->compiler->major),
        .summaries = found->summaries,
    };
    return profile_write(profile, context->gathered, &options);
}

bool steady_counts(struct engine *engine, const struct step_context *context)
{
    if (!engine->workspace.had_repo || engine->options.profile || !gathered_main_counts(context))
        return true;
    struct profile profile = {0};
    struct similarity found;
    bool ok = engine_enter(engine, NULL) && profile_read(&profile, context->gathered);
    bool is_worth_it = ok && profile.records.count >= FEWEST_FUNCTIONS;
    if (is_worth_it && compare_with_last(engine, context, &profile, &found) && found.applied)
        ok = write_steadied(context, &profile, &found);
    profile_free(&profile);
    return ok;
}
