#include "recipe/step.h"

static bool available(const struct compiler *compiler)
{
    (void)compiler;
    return fail("it is not written yet");
}

const struct step huge_pages_step = {
    .name = "huge-pages", .summary = "use huge pages", .available = available};
