#include "optimize/search/lab.h"

#include "engine/progress.h"

struct candidate *lab_add(struct lab *lab, const struct recipe *recipe)
{
    struct candidate *candidate = forever_alloc(sizeof *candidate);
    struct report_candidate *entry = &candidate->entry;
    candidate->recipe = *recipe;
    entry->name = recipe_name(recipe);
    entry->steps = recipe_step_names(recipe);
    if (recipe->count)
        entry->compiler =
            text_format("%s %s", recipe->compiler.kind == COMPILER_GCC ? "gcc" : "clang",
                        recipe->compiler.version);
    for (size_t i = 0; i < recipe->count; i++)
        if (recipe->steps[i].step->needs_permission)
            strings_add(&entry->allowed, recipe->steps[i].step->name);
    vec_push(&lab->candidates, candidate);
    return candidate;
}

void lab_put_out(struct candidate *candidate, enum candidate_status status)
{
    candidate->out = true;
    candidate->entry.status = status;
    candidate->entry.reason = text_format("%s", failure_text());
    progress_make_room();
    warn("dropped %s: %s", candidate->entry.name, candidate->entry.reason);
}

void lab_skip(struct lab *lab, const char *what)
{
    for (size_t i = 0; i < lab->report.skipped.count; i++)
        if (text_equal(lab->report.skipped.at[i].what, what))
            return;
    vec_push(&lab->report.skipped, (struct report_skip){what, text_format("%s", failure_text())});
}

void lab_warn(struct lab *lab, const char *text)
{
    if (!strings_has(&lab->report.warnings, text))
        strings_add(&lab->report.warnings, text);
}

bool options_permit_step(const struct optimize_options *options, const struct step *step)
{
    if (options->fixed.count)
        return recipe_has(&options->fixed, step);
    return options->goal == GOAL_SPEED && step->searched && options->effort >= step->effort &&
           !strings_has(&options->excluded, step->name) &&
           (!step->needs_permission || strings_has(&options->allowed, step->name));
}
