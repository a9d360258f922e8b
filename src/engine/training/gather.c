#include "engine/training/gather.h"

#include "base/io/path.h"
#include "collect/collect.h"
#include "collect/gathered.h"
#include "sample/step.h"

#include <inttypes.h>

/* A profile that lacks more than this of the training no longer describes it. */
static const double MOST_LOST = 0.25;

static bool wrote_nothing(const char *why)
{
    fail("the training wrote no profile: %s", why);
    return fail_hint("it runs in a copy of the project, so it must start what was built there, by "
                     "a relative path such as ./app");
}

static bool train_with_collector(struct process *process, const struct step_context *context,
                                 struct strings *warnings)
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
        strings_add(warnings, loss);
    if (result.clash)
        strings_add(warnings, text_format("left out of the profile: %s", result.clash));
    if (result.values_dropped)
        strings_add(warnings, "some call targets and sizes were not counted, for lack of counters");
    return true;
}

static bool train_into_folder(struct process *process, const struct step_context *context,
                              struct strings *warnings)
{
    if (!gathered_prepare(context->gathered))
        return false;
    bool ran = process_run(process);
    struct gathered_tally tally;
    if (!gathered_finish(context->gathered, &tally) || !ran)
        return false;
    const char *loss = gathered_loss(&tally);
    if (!tally.files)
        return loss ? fail("the training wrote no profile: %s", loss)
                    : wrote_nothing("it ran no instrumented program");
    if (loss)
        strings_add(warnings, loss);
    return true;
}

bool gather(struct process *process, const struct step_context *context, struct strings *warnings)
{
    const struct compiler *compiler = context->compiler;
    if (context->training->training == TRAINING_SAMPLES)
        return sample_train(
            process, path_folder(context->root), /* Builds may put programs beside the tree. */
            (struct sample_compiler){compiler->kind == COMPILER_GCC, (unsigned)compiler->major},
            context->gathered);
    if (context->training->training == TRAINING_COUNTERS && compiler->kind == COMPILER_CLANG)
        return train_with_collector(process, context, warnings);
    return train_into_folder(process, context, warnings);
}
