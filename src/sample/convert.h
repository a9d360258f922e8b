/* From a recording and the programs that it sampled to a sample profile. */
#pragma once

#include "sample/record/recording.h"
#include "sample/sample.h"

struct conversion {
    struct recording *recording;
    struct sample_profile *profile; /* grows with each program */
    bool for_gcc;
    bool lines_only; /* use lines even where there are pseudo-probes */

    uint64_t samples; /* that the profile rests on so far */
};

/* Adds the samples that fell in this ELF file, which is known by its build id, or by its name where
 * either side has none. Fails if there are none, or if they do not fit its code. Samples that
 * were added before, under another name of the file, are not added again. */
bool convert_program(struct conversion *conversion, const char *path);

/* Adds each sampled file under the folder `root`. One that cannot be used is skipped with a
 * warning, unless none can. */
bool convert_folder(struct conversion *conversion, const char *root);

/* Fails if the profile rests on too few samples, and warns of what makes it doubtful. */
bool conversion_check(const struct conversion *conversion);
