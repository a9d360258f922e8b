#include "distro/backend/backend.h"

#include "base/io/path.h"
#include "distro/package/subpackage.h"

const char *const *job_inputs(const char *const *words, const struct package_set *built)
{
    struct strings inputs = {0};
    strings_extend(&inputs, words);
    strings_extend(&inputs, built ? built->result_ids.at : NULL);
    return inputs.at;
}

const char *unpacked_profile(const struct job *job)
{
    struct strings profiles = {0};
    if (job_find(job, path_join(job->folder, "files"), "*.profdata", &profiles) && !profiles.count)
        fail(NO_TRAINING);
    return profiles.count ? profiles.at[0] : NULL;
}

bool unpack_profile_package(const struct training_package *package)
{
    const struct job *job = &package->job;
    const char *pattern = source_is_rpm(package->source) ? "*-" PROFILE_PACKAGE "-*.rpm"
                                                         : "*-" PROFILE_PACKAGE "_*.deb";
    struct strings packages = {0};
    if (!job_find(job, job->folder, pattern, &packages))
        return false;
    if (!packages.count)
        return fail("it has no profile package: it opts out, or is for all architectures");
    return job_unpack(job, packages.at, path_join(job->folder, "files")) && unpacked_profile(job);
}
