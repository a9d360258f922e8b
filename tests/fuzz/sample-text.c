// layers: base profile sample
#include "samples.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    return !memchr(bytes, 0, size) ? fuzz_samples(bytes, size) : -1;
}
