/* The steps that link parts of runtime/heap into programs. They change no compile. */
#include "base/io/file.h"
#include "base/io/path.h"
#include "recipe/step.h"
#include "recipe/steps/heap/link.h"
#include "recipe/steps/heap/outcomes.h"

#include <gnu/libc-version.h>
#include <string.h>

enum { LARGE_HEAP_BYTES = 8 << 20 };

static bool heap_available(const struct compiler *compiler)
{
    (void)compiler;
    /* Before it, dlsym() and the threads were libraries of their own, which programs would need. */
    if (strverscmp(gnu_get_libc_version(), "2.34") < 0)
        return fail("it needs glibc 2.34 or later, and this is %s", gnu_get_libc_version());
    const char *core = path_resource("runtime/heap/core.o");
    return path_exists(core) || fail("'%s' is missing", core);
}

static bool heap_may_pay(const struct run_facts *facts)
{
    return facts->library_share + facts->kernel_share >= 0.02 ||
           fail("under 2%% of the time is in the C library and the kernel");
}

static bool huge_pages_may_pay(const struct run_facts *facts)
{
    if (facts->peak_bytes < LARGE_HEAP_BYTES && facts->text_bytes < LARGE_TEXT_BYTES)
        return fail("the program needs under 8 MiB, and has under 4 MiB of code");
    struct buffer setting = {0};
    bool enabled = file_read("/sys/kernel/mm/transparent_hugepage/enabled", &setting) &&
                   !strstr(buffer_text(&setting), "[never]");
    buffer_free(&setting);
    return enabled || fail("this machine has transparent huge pages turned off");
}

static bool heap_flags(const struct step_context *context, struct stage *stage)
{
    stage_add_hook(stage, &heap_hook, context->scratch);
    return true;
}

static bool heap_mallinfo_flags(const struct step_context *context, struct stage *stage)
{
    if (!strings_has(&stage->hooks, heap_hook.name))
        heap_flags(context, stage);
    stage_add_hook(stage, &heap_statistics_hook, context->scratch);
    return true;
}

static bool huge_pages_flags(const struct step_context *context, struct stage *stage)
{
    stage_add_hook(stage, &huge_pages_hook, context->scratch);
    return true;
}

static const char *heap_detail(const struct heap_outcome *outcome)
{
    if (outcome->library)
        return "a library uses its host's allocator";
    if (!heap_outcome_has(outcome, "core.o"))
        return text_format("left alone, because %s", outcome->reason);
    if (*outcome->reason)
        return text_format("malloc only, because %s", outcome->reason);
    return heap_outcome_has(outcome, "new.o") ? "malloc and operator new" : "malloc";
}

static const char *huge_pages_detail(const struct heap_outcome *outcome)
{
    if (outcome->library)
        return "a library uses its host's heap";
    bool text = heap_outcome_has(outcome, "text.o");
    if (heap_outcome_has(outcome, "huge.o"))
        return text ? "the heap and the code" : "the heap";
    return text_format("%s, because %s", text ? "the code only" : "left alone", outcome->reason);
}

static void describe_links(const struct step_context *context, const char *gift,
                           const char *(*detail)(const struct heap_outcome *),
                           struct strings *lines)
{
    heap_outcome_list outcomes = heap_outcomes(context->scratch);
    struct strings details = {0};
    size_t programs = 0, served = 0;
    for (size_t i = 0; i < outcomes.count; i++) {
        const struct heap_outcome *outcome = &outcomes.at[i];
        programs += !outcome->library;
        served += heap_outcome_has(outcome, "core.o");
        strings_add(&details, text_format("%s: %s", outcome->name, detail(outcome)));
    }
    strings_add(lines, text_format("%zu of %zu program%s got %s", served, programs,
                                   programs == 1 ? "" : "s", gift));
    strings_extend(lines, details.at);
    vec_free(&outcomes);
}

static void heap_describe(const struct step_context *context, struct strings *lines)
{
    describe_links(context, "the allocator", heap_detail, lines);
}

static void huge_pages_describe(const struct step_context *context, struct strings *lines)
{
    describe_links(context, "huge pages for a large heap", huge_pages_detail, lines);
}

const struct step heap_step = {
    .name = "heap",
    .summary = "link programs with a faster allocator for small blocks",
    .link_only = true,
    .searched = true,
    .effort = EFFORT_QUICK,
    .available = heap_available,
    .may_pay = heap_may_pay,
    .flags = heap_flags,
    .describe = heap_describe,
};

const struct step heap_mallinfo_step = {
    .name = "heap-mallinfo",
    .summary = "as heap, also for programs that call mallinfo",
    .needs_permission = true,
    .link_only = true,
    .searched = true,
    .effort = EFFORT_QUICK,
    .available = heap_available,
    .may_pay = heap_may_pay,
    .flags = heap_mallinfo_flags,
    .describe = heap_describe,
};

const struct step huge_pages_step = {
    .name = "huge-pages",
    .summary = "put a large heap, and large code, on huge pages",
    .link_only = true,
    .searched = true,
    .effort = EFFORT_QUICK,
    .available = heap_available,
    .may_pay = huge_pages_may_pay,
    .flags = huge_pages_flags,
    .describe = huge_pages_describe,
};
