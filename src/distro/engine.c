#include "distro/engine.h"

#include "base/path.h"
#include "distro/subpackage.h"

const char *const *job_inputs(const char *const *words, const struct product *product)
{
    struct strings inputs = {0};
    strings_extend(&inputs, words);
    strings_extend(&inputs, product ? product->tokens.at : NULL);
    return inputs.at;
}

const char *unpacked_profile(const struct job *job)
{
    struct strings profiles = {0};
    if (job_find(job, path_join(job->folder, "files"), "*.profdata", &profiles) && !profiles.count)
        fail(NO_TRAINING);
    return profiles.count ? profiles.at[0] : NULL;
}

bool lesson_unpack(const struct lesson *lesson)
{
    const struct job *job = &lesson->job;
    const char *pattern = source_is_rpm(lesson->source) ? "*-" PROFILE_PACKAGE "-*.rpm"
                                                        : "*-" PROFILE_PACKAGE "_*.deb";
    struct strings packages = {0};
    if (!job_find(job, job->folder, pattern, &packages))
        return false;
    if (!packages.count)
        return fail("it has no profile package: it opts out, or is for all architectures");
    return job_unpack(job, packages.at, path_join(job->folder, "files")) && unpacked_profile(job);
}
