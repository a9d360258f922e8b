#include "sample/step.h"

#include "base/text.h"
#include "sample/convert.h"
#include "sample/format/write.h"

/* Nobody waits on a training run's speed, and its profile gets better with every sample. */
enum { TRAINING_RATE = 50000 };

bool sample_training_possible(void)
{
#ifdef __x86_64__
    return sample_recording_allowed();
#else
    return fail("it needs x86-64");
#endif
}

static bool record(struct recording *recording, struct process *command)
{
    if (!recording_make(recording, command, TRAINING_RATE))
        return false;
    return !command->status || fail("'%s' %s", command->argv[0], process_outcome(command));
}

bool sample_train(struct process *command, const char *root, struct sample_compiler compiler,
                  const char *output)
{
    struct recording recording = {0};
    struct sample_profile profile = {0};
    struct conversion conversion = {&recording, &profile, .for_gcc = compiler.gcc};
    struct sample_format format = {.encoding = compiler.gcc ? SAMPLE_GCOV : SAMPLE_EXTBINARY};
    bool ok = record(&recording, command) && convert_folder(&conversion, root);
    ok = ok && conversion_check(&conversion) && sample_write(&profile, &format, output);
    recording_free(&recording);
    sample_free(&profile);
    return ok;
}
