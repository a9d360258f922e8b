#include "optimize/training.h"

#include "base/folder.h"
#include "collect/collect.h"
#include "engine/progress.h"
#include "sample/step.h"
#include "toolchain/intercept.h"

#include <inttypes.h>

/* A profile that lacks more than this of the training no longer describes it. */
static const double MOST_LOST = 0.25;

static bool wrote_nothing(const char *why)
{
    fail("the training wrote no profile: %s", why);
    return fail_hint("it runs in a copy of the project, so it must start what was built there, by "
                     "a relative path such as ./app");
}

static bool train_with_collector(struct session *session, struct process *process,
                                 const struct step_context *context)
{
    struct collect_result result;
    struct collect_options options = {
        .output = context->gathered,
        .llvm = (unsigned)context->compiler->major,
        .fresh = true,
    };
    if (!collect_run(process, &options, &result) || process->status)
        return false;
    if (!result.merged && !result.empty && !result.damaged)
        return wrote_nothing("it ran no instrumented program");
    double lost = collect_lost_share(&result);
    const char *loss =
        text_format("%" PRIu64 " of %" PRIu64 " runs left no usable profile: %s",
                    result.empty + result.damaged, result.empty + result.damaged + result.merged,
                    result.damage ? result.damage : "they crashed or were killed with SIGKILL");
    if (!result.written || lost > MOST_LOST)
        return fail("%.0f%% of the training was lost: %s", lost * 100,
                    result.empty || result.damaged || !result.clash ? loss : result.clash);
    if (result.empty || result.damaged)
        note_warning(session, loss);
    if (result.clash)
        note_warning(session, text_format("left out of the profile: %s", result.clash));
    if (result.values_dropped)
        note_warning(session, "some call targets and sizes were not counted, for lack of counters");
    return true;
}

static bool train_into_folder(struct process *process, const struct step_context *context)
{
    struct strings files = {0};
    return folder_make(context->gathered) && process_run(process) &&
           folder_files(context->gathered, &files) &&
           (files.count || wrote_nothing("it ran no instrumented program that ended by exit()"));
}

static bool run_training(struct session *session, struct process *process,
                         const struct step_context *context)
{
    const struct compiler *compiler = context->compiler;
    if (context->training->training == TRAINING_SAMPLES)
        return sample_train(
            process, context->root,
            (struct sample_compiler){compiler->kind == COMPILER_GCC, (unsigned)compiler->major},
            context->gathered);
    if (context->training->training == TRAINING_COUNTERS && compiler->kind == COMPILER_CLANG)
        return train_with_collector(session, process, context);
    return train_into_folder(process, context);
}

bool train(struct session *session, const struct recipe *recipe, const struct step_context *context,
           const char *log_name)
{
    struct process process = user_command(session, session->options->train, log_name);
    /* A command such as "make check" builds programs of its own. */
    struct strings env = intercept_environment(session->workspace.bin);
    strings_add(&env, "GCOV_PREFIX");
    process.env = env.at;
    process.deadline = session->deadline;
    progress_begin("training %s", recipe_name(recipe));
    bool ok = folder_remove(context->gathered) && run_training(session, &process, context);
    progress_end(ok ? NULL : "failed");
    session->fatal = !ok && !session->trained && !process.late;
    return process.status || process_interrupted()
               ? user_command_failed(session, &process, "training")
               : ok;
}
