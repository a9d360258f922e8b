/* Fast paths for calls of the C library; they are in runtime/libc. A build of its own counts how
 * often each would be taken. The inline ones then change the code that the profile is made of,
 * which gives each call its own branch counts. */
#include "recipe/step.h"
#include "base/io/file.h"
#include "base/io/path.h"
#include "recipe/steps/libc/choice.h"
#include "recipe/steps/libc/hooks.h"
#include "recipe/steps/libc/rows.h"
#include "runtime/libc/count/counts.h"

#include <string.h>

static const double LEAST_LIBRARY_SHARE = 0.015;

static bool available(const struct compiler *compiler)
{
    (void)compiler;
    return path_exists(path_resource("runtime/libc/fast.a")) ||
           fail("it needs x86-64 and glibc 2.34 or later");
}

static bool may_pay(const struct run_facts *facts)
{
    return facts->library_share >= LEAST_LIBRARY_SHARE ||
           fail("only %.1f%% of the time is in the C library", facts->library_share * 100);
}

static const char *counts_path(const struct step_context *context)
{
    return path_join(context->gathered, "libc.counts");
}

/* Writes a copy of the counters' object that knows where the counts go. */
static bool write_counters(const struct step_context *context, const char *copy)
{
    const char *original = path_resource("runtime/libc/count.o"), *counts = counts_path(context);
    struct buffer object = {0};
    if (strlen(counts) >= LIBC_COUNTS_PATH_ROOM)
        return fail("cannot write '%s': the path is too long", counts);
    if (!file_read(original, &object))
        return false;
    char *place =
        memmem(object.bytes, object.size, LIBC_COUNTS_PLACEHOLDER, sizeof LIBC_COUNTS_PLACEHOLDER);
    if (!place)
        return fail("cannot read '%s': it is not from this version of temper", original);
    memcpy(place, counts, strlen(counts) + 1);
    bool ok = file_write(copy, object.bytes, object.size, OUTPUT_CACHED);
    buffer_free(&object);
    return ok;
}

static void add_inline(struct stage *stage, const char *name)
{
    const char *headers = path_resource("runtime/libc/include");
    if (!strings_has(&stage->compile, headers))
        strings_extend(&stage->compile, LIST("-isystem", headers));
    strings_add(&stage->compile, text_format("-D__TEMPER_LIBC_%s", name));
}

static bool training_flags(const struct step_context *context, struct stage *stage)
{
    const char *counters = path_join(context->scratch, "libc-count.o");
    add_inline(stage, "COUNT");
    for (int row = 0; row < LIBC_ROWS; row++)
        if (libc_rows[row].how == LIBC_INLINE)
            add_inline(stage, libc_rows[row].name);
    /* The symbols tell which functions the project defines. */
    strings_extend(&stage->dropped_from_links, LIST("-s", "-Wl,-s", "-Wl,--strip-all"));
    stage_add_hook(stage, &libc_count_hook, counters);
    return write_counters(context, counters);
}

static bool flags(const struct step_context *context, struct stage *stage)
{
    if (context->training && context->training->flags == flags)
        return training_flags(context, stage);
    struct strings names = {0}, wraps = {0};
    if (!libc_choice_read(context->materials, &names))
        return false;
    for (size_t i = 0; i < names.count; i++) {
        enum libc_how how = libc_rows[libc_row_find(names.at[i])].how;
        if (how == LIBC_INLINE || how == LIBC_FRONTED)
            add_inline(stage, names.at[i]);
        if (how != LIBC_INLINE)
            strings_add(&wraps, libc_wrap_flag(names.at[i]));
    }
    if (wraps.count)
        strings_add(&wraps, path_resource("runtime/libc/fast.a"));
    /* In a static link, --wrap would catch the library's own calls too. */
    strings_extend(&stage->link_dynamic, wraps.at);
    strings_extend(&stage->link_library, wraps.at);
    if (names.count)
        stage_add_hook(stage, &libc_guard_hook, strings_join(&names, " "));
    return true;
}

static bool trained(const struct step_context *context)
{
    return libc_choice_write(context->materials, counts_path(context), context->root);
}

static void describe(const struct step_context *context, struct strings *lines)
{
    struct strings names = {0};
    if (libc_choice_read(context->materials, &names))
        strings_add(lines, names.count
                               ? text_format("fast paths for %s", strings_join(&names, ", "))
                               : "no call of the library has a fast path that pays");
}

const struct step libc_step = {
    .name = "libc",
    .summary = "give the usual cases of calls to the C library a faster path",
    .searched = true,
    .effort = EFFORT_QUICK,
    .training = TRAINING_FILES,
    .trains_for_all_compilers = true,
    .available = available,
    .may_pay = may_pay,
    .flags = flags,
    .trained = trained,
    .describe = describe,
};
