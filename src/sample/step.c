#include "sample/step.h"

bool sample_recording_allowed(void)
{
    return fail("recording is not implemented");
}

bool sample_train(struct process *command, const char *root, struct sample_compiler compiler,
                  const char *output)
{
    (void)command, (void)root, (void)compiler, (void)output;
    return sample_recording_allowed();
}

bool sample_match(const char *profile, const char *root, double *share)
{
    (void)profile, (void)root, (void)share;
    return fail("matching is not implemented");
}
