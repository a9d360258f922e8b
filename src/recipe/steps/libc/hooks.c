#include "recipe/steps/libc/hooks.h"

#include "base/path.h"
#include "recipe/steps/libc/rows.h"

const char *libc_wrap_flag(const char *name)
{
    return text_format("-Wl,--wrap=%s", name);
}

static enum hook_result count_calls(struct hook_call *call)
{
    const char *wrappers = path_resource("runtime/libc/counting.a");
    struct strings *flags = &call->stage->link;
    if (strings_has(flags, wrappers))
        return HOOK_DONE;
    struct libc_use uses[LIBC_ROWS] = {0};
    libc_uses_add(uses, call->linked);
    size_t before = flags->count;
    for (int row = 0; row < LIBC_ROWS; row++)
        if (libc_rows[row].how != LIBC_INLINE && uses[row].imported && !uses[row].obstacle)
            strings_add(flags, libc_wrap_flag(libc_rows[row].name));
    if (flags->count == before)
        return HOOK_DONE;
    strings_add(flags, wrappers);
    return HOOK_LINK_AGAIN;
}

/* The counters need the C library. */
static void add_counters(struct hook_call *call)
{
    if (!cmdline_has(call->cmdline, LIST("-nostdlib", "-nodefaultlibs", "-nolibc")))
        strings_add(&call->stage->link, call->value);
}

const struct hook libc_count_hook = {"libc-count", add_counters, count_calls};
REGISTER_HOOK(libc_count_hook);

/* A sanitizer stands in for the library's functions, and must see each call. */
static bool is_sanitized(const struct hook_call *call)
{
    return cmdline_has(call->cmdline,
                       LIST("-fsanitize=*address*", "-fsanitize=*thread*", "-fsanitize=*memory*"));
}

static enum hook_result guard(struct hook_call *call)
{
    struct libc_use uses[LIBC_ROWS] = {0};
    struct strings chosen = strings_split(call->value, " ");
    if (!is_sanitized(call))
        libc_uses_add(uses, call->linked);
    for (int row = 0; row < LIBC_ROWS; row++)
        if (uses[row].replaced && strings_has(&chosen, libc_rows[row].name)) {
            fail("the recipe has a fast path for %s, but %s; optimise again, or take it out of "
                 "the recipe's libc.txt",
                 libc_rows[row].name, uses[row].obstacle);
            return HOOK_FAILED;
        }
    return HOOK_DONE;
}

const struct hook libc_guard_hook = {"libc-guard", .after_link = guard};
REGISTER_HOOK(libc_guard_hook);
