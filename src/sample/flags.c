/* Compiler flags for the two builds of the step. */
#include "sample/step.h"

void sample_flags_for_recording(struct sample_compiler compiler, struct strings *flags)
{
    if (compiler.gcc)
        strings_add(flags, "-g");
    else
        strings_extend(flags, LIST("-gline-tables-only", "-fdebug-info-for-profiling"));
    strings_add(flags, "-Wl,--build-id");
}

void sample_flags_for_use(struct sample_compiler compiler, const char *profile,
                          struct strings *flags)
{
    sample_flags_for_recording(compiler, flags);
    strings_add(flags, text_format(compiler.gcc ? "-fauto-profile=%s" : "-fprofile-sample-use=%s",
                                   profile));
}
