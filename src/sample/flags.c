/* Compiler flags for the two builds of the step.
 *
 * clang gets pseudo-probes: they name its own blocks, so a count survives the merging and copying
 * of code that blurs line numbers, and they carry checksums that tell which functions have changed.
 * They would bring unique names for static functions with them, but those hash the source's path,
 * so a profile would fit only builds in the same folder.
 */
#include "sample/sample.h"
#include "sample/step.h"

#include <string.h>

enum { FIRST_CLANG_WITH_PROFI = 16 };

static const char *const PROBES[] = {"-fpseudo-probe-for-profiling",
                                     "-fno-unique-internal-linkage-names", NULL};

void sample_default_flags(struct sample_compiler compiler, const char *profile,
                          struct strings *flags)
{
    struct sample_profile content = {0};
    if (compiler.gcc || !profile || !sample_read(profile, &content) || !content.traits.probes)
        strings_add(flags, "-g1");
    sample_free(&content);
}

void sample_flags_for_recording(struct sample_compiler compiler, struct strings *flags)
{
    if (!compiler.gcc)
        strings_extend(flags, PROBES);
    strings_add(flags, "-Wl,--build-id");
}

static bool has_unique_names(const struct sample_profile *profile)
{
    for (size_t i = 0; i < profile->names.count; i++)
        if (strstr(profile->names.at[i]->text, ".__uniq."))
            return true;
    return false;
}

/* The profile may come from a build with other flags than temper's, and this one must match. */
static void add_clang_flags(unsigned major, const struct sample_profile *profile,
                            struct strings *flags)
{
    if (profile->traits.probes)
        strings_extend(flags, PROBES);
    else
        strings_add(flags, "-fdebug-info-for-profiling");
    if (!profile->traits.probes && major >= FIRST_CLANG_WITH_PROFI)
        strings_add(flags, "-fsample-profile-use-profi");
    /* Code that has changed since is no reason for -Werror to stop the build. */
    strings_add(flags, "-Wno-backend-plugin");
    if (has_unique_names(profile))
        strings_add(flags, "-funique-internal-linkage-names");
}

void sample_flags_for_use(struct sample_compiler compiler, const char *profile,
                          struct strings *flags)
{
    strings_add(flags, text_format(compiler.gcc ? "-fauto-profile=%s" : "-fprofile-sample-use=%s",
                                   profile));
    /* The compiler reports a profile that cannot be read. */
    struct sample_profile content = {0};
    if (!compiler.gcc && sample_read(profile, &content))
        add_clang_flags(compiler.major, &content, flags);
    sample_free(&content);
}
