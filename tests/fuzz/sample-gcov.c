// layers: base profile sample
#include "samples.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    return gcov_recognised(bytes, size) ? fuzz_samples(bytes, size) : -1;
}
