#include "recipe/step.h"

static bool available(const struct compiler *compiler)
{
    (void)compiler;
    return fail("it is not written yet");
}

const struct step heap_step = {
    .name = "heap", .summary = "link programs with a faster allocator", .available = available};
