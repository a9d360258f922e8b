#include "recipe/step.h"

extern const struct step interposable_step, native_step, no_interposition_step, no_pie_step,
    o3_step, os_step, libc_step, pgo_step, fe_pgo_step, sample_step, callsite_step, thin_step,
    full_step, slim_step, lipo_step, direct_calls_step, size_step, cold_step, memops_step, cs_step,
    allocator_step, static_step, heap_step, heap_mallinfo_step, huge_pages_step, bolt_step;

const struct step *const steps[] = {
    /* These change the code that gets instrumented, so a profile depends on them. */
    &interposable_step,
    &native_step,
    &no_interposition_step,
    &no_pie_step,
    &o3_step,
    &os_step,
    &libc_step,

    &pgo_step,
    &fe_pgo_step,
    &sample_step,
    &callsite_step,

    &thin_step,
    &full_step,
    &slim_step,
    &lipo_step,
    &direct_calls_step,

    &size_step,
    &cold_step,
    &memops_step,
    /* Its profile describes the code after inlining, so it follows all that affects inlining. */
    &cs_step,

    &heap_step,
    &heap_mallinfo_step,
    &huge_pages_step,
    &allocator_step,
    &static_step,
    &bolt_step,
    NULL,
};

const struct step *step_find(const char *name)
{
    for (const struct step *const *step = steps; *step; step++)
        if (text_equal((*step)->name, name))
            return *step;
    return NULL;
}

bool step_available(const struct step *step, const struct compiler *compiler)
{
    return !step->available || step->available(compiler);
}
