/* What the fuzzers of sample profiles do with an input: read it, add it to itself, rearrange it
 * and write it. */
#pragma once

#include "sample/format/read.h"
#include "sample/format/write.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

static inline int fuzz_samples(const uint8_t *bytes, size_t size)
{
    struct sample_profile profile = {0};
    bool ok = true;
    for (uint64_t weight = 1; ok && weight <= 2; weight++) {
        struct sample_reader reader = {.profile = &profile};
        if ((ok = reader_parse(&reader, bytes, size)))
            reader_deliver(&reader, weight, "input");
        reader_free(&reader);
    }
    if (ok) {
        sample_reduce_cold_contexts(&profile, size & 4, size & 8, 1);
        if (size & 16)
            sample_nest(&profile);
        if (size & 32)
            sample_flatten(&profile);
        sample_write(&profile, &(struct sample_format){.encoding = size & 3, .vtables = true},
                     "/dev/null");
    }
    sample_free(&profile);
    return 0;
}
