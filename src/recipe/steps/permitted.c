/* The steps that change where or how a program can run. Each is tried only under --allow. */
#include "base/system/packages.h"
#include "recipe/step.h"

static bool native_flags(const struct step_context *context, struct stage *stage)
{
    (void)context;
    /* Fused multiply-adds, which the new instructions bring, would round differently. */
    strings_add(&stage->defaults, "-ffp-contract=off");
    strings_add(&stage->compile, "-march=native");
    return true;
}

static bool no_interposition_flags(const struct step_context *context, struct stage *stage)
{
    (void)context;
    stage->binding = BINDING_LOCAL;
    strings_add(&stage->compile, "-fno-semantic-interposition");
    strings_add(&stage->link_library, "-Wl,-Bsymbolic-functions");
    return true;
}

static bool no_pie_flags(const struct step_context *context, struct stage *stage)
{
    (void)context;
    strings_add(&stage->defaults, "-fno-pie"); /* A library's own -fPIC overrides it. */
    strings_extend(&stage->dropped, LIST("-fPIE", "-fpie", "-pie"));
    strings_add(&stage->link_dynamic, "-no-pie");
    return true;
}

static bool static_flags(const struct step_context *context, struct stage *stage)
{
    (void)context;
    bool pie = !strings_has(&stage->link_dynamic, "-no-pie");
    strings_extend(&stage->dropped_from_links,
                   LIST("-Wl,-E", "-rdynamic", "-Wl,--export-dynamic", "-pie"));
    strings_add(&stage->link_dynamic, pie ? "-static-pie" : "-static");
    return true;
}

static bool allocator_available(const struct compiler *compiler)
{
    return compiler_library(compiler, "libmimalloc.so") ||
           fail("mimalloc is not installed (package %s)", package_name("libmimalloc-dev", 0));
}

static bool allocator_flags(const struct step_context *context, struct stage *stage)
{
    (void)context;
    strings_extend(&stage->link_dynamic,
                   LIST("-Wl,--push-state,--no-as-needed", "-lmimalloc", "-Wl,--pop-state"));
    return true;
}

#define PERMITTED .needs_permission = true, .searched = true, .effort = EFFORT_QUICK

const struct step native_step = {
    .name = "native",
    .summary = "use all of this processor's instructions",
    .flags = native_flags,
    PERMITTED,
};

const struct step no_interposition_step = {
    .name = "no-interposition",
    .summary = "bind a library's calls to its own functions",
    .flags = no_interposition_flags,
    PERMITTED,
};

const struct step no_pie_step = {
    .name = "no-pie",
    .summary = "load programs at a fixed address",
    .flags = no_pie_flags,
    PERMITTED,
};

const struct step static_step = {
    .name = "static",
    .summary = "link programs statically",
    .link_only = true,
    .flags = static_flags,
    PERMITTED,
};

const struct step allocator_step = {
    .name = "allocator",
    .summary = "link programs with mimalloc",
    .available = allocator_available,
    .link_only = true,
    .flags = allocator_flags,
    PERMITTED,
};
