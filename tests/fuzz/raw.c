// layers: base profile
#include "instrumentation.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    return fuzz_format(FORMAT_RAW, bytes, size);
}
