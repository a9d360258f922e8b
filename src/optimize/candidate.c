#include "optimize/candidate.h"

#include "base/elf.h"
#include "base/path.h"
#include "base/units.h"
#include "engine/progress.h"
#include "optimize/stages.h"
#include "toolchain/intercept.h"

bool candidate_reject(struct session *session, struct candidate *candidate,
                      enum candidate_status status)
{
    if (session->fatal || process_interrupted() || candidate == baseline_of(session) ||
        session->options->fixed.count || disk_is_full(session))
        return false;
    candidate->out = true;
    candidate->entry.status = status;
    candidate->entry.reason = text_format("%s", failure_text());
    if (session->failed_log)
        candidate->entry.log = path_inside(session->failed_log, session->workspace.out);
    session->failed_log = NULL;
    warn("dropped %s: %s", candidate->entry.name, candidate->entry.reason);
    return true;
}

/* Of the files that a journal's build linked, or else compiled, as they are in `slot`. */
static struct elf_text build_text(const struct session *session, const struct journal *journal,
                                  const char *slot)
{
    struct strings files = {0};
    for (size_t i = 0; i < journal->links.count; i++)
        strings_add(&files, journal->links.at[i].output);
    if (!files.count)
        strings_extend(&files, journal->objects.at);
    strings_sort(&files);
    struct elf_text text = {0};
    const char *tree = slot_path(&session->workspace, slot, "tree");
    for (size_t i = 0; i < files.count; i++) {
        const char *name = path_inside(files.at[i], session->workspace.tree);
        if (name && (i == 0 || !text_equal(files.at[i], files.at[i - 1])))
            elf_text_add(&text, path_join(tree, name));
    }
    return text;
}

struct recipe candidate_recipe(struct session *session, struct recipe recipe)
{
    if (!session->traits.interposition || recipe.compiler.kind != COMPILER_CLANG)
        return recipe;
    recipe_add(&recipe, step_find("interposable"), 0);
    note_warning(session, text_format("clang's recipes have the step 'interposable', because %s",
                                      session->traits.interposition));
    return recipe;
}

static struct report_candidate describe(const struct recipe *recipe)
{
    struct report_candidate entry = {.name = recipe_name(recipe),
                                     .steps = recipe_step_names(recipe)};
    if (recipe->count)
        entry.compiler =
            text_format("%s %s", recipe->compiler.kind == COMPILER_GCC ? "gcc" : "clang",
                        recipe->compiler.version);
    for (size_t i = 0; i < recipe->count; i++)
        if (recipe->steps[i].step->needs_permission)
            strings_add(&entry.allowed, recipe->steps[i].step->name);
    return entry;
}

bool candidate_build(struct session *session, const struct recipe *recipe,
                     struct candidate **result)
{
    struct candidate *candidate = *result = forever_alloc(sizeof *candidate);
    *candidate = (struct candidate){.recipe = *recipe, .entry = describe(recipe)};
    vec_push(&session->candidates, candidate);
    const struct build *build = &candidate->build;
    if (!build_recipe(session, recipe, &candidate->build))
        return candidate_reject(session, candidate, CANDIDATE_FAILED_BUILD);
    candidate->entry.log = text_format("logs/%s.log", build->slot);
    candidate->entry.build_seconds = build->seconds;
    candidate->entry.build_cpu_seconds = build->cpu_seconds;
    struct candidate *baseline = baseline_of(session);
    if (candidate == baseline)
        return inspect_tree(slot_path(&session->workspace, build->slot, "tree"), &session->traits);
    struct elf_text text = build_text(session, &build->journal, build->slot);
    candidate->entry.text_bytes = text.bytes;
    candidate->text_digest = text.digest;
    /* The baseline ran without the launcher, so another build must say which files it makes. */
    if (!baseline->entry.text_bytes)
        baseline->entry.text_bytes =
            build_text(session, &build->journal, baseline->build.slot).bytes;
    return true;
}

static bool run_check(struct session *session, struct candidate *candidate)
{
    const char *slot = candidate->build.slot;
    struct process process =
        user_command(session, session->options->check, text_format("check-%s", slot));
    if (candidate->recipe.count)
        process.env = intercept_environment(session->workspace.bin).at;
    progress_begin("checking %s", candidate->entry.name);
    candidate->checked = slot_place(&session->workspace, slot) && process_run(&process);
    progress_end(candidate->checked ? NULL : "failed");
    return process.status ? user_command_failed(session, &process, "check") : candidate->checked;
}

bool candidate_check(struct session *session, struct candidate *candidate)
{
    if (!session->options->check || candidate->checked || candidate->out ||
        run_check(session, candidate))
        return true;
    if (!candidate_reject(session, candidate, CANDIDATE_FAILED_CHECK))
        return fail_context("%s", candidate->entry.name);
    /* If the baseline fails too, no candidate is at fault. */
    return candidate_check(session, baseline_of(session));
}
