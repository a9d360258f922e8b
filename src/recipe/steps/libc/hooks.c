#include "recipe/steps/libc/hooks.h"

#include "base/io/path.h"
#include "recipe/steps/libc/rows.h"

const char *libc_wrap_flag(const char *name)
{
    /* Without -u, the archive would not serve the libraries that the driver adds after it. */
    return text_format("-Wl,--wrap=%s,-u,__wrap_%s", name, name);
}

static bool lacks_library(const struct hook_call *call)
{
    return cmdline_has(call->cmdline, LIST("-nostdlib", "-nodefaultlibs", "-nolibc")) &&
           !strings_has(&call->cmdline->words, "-lc");
}

/* Without the code that this adds, no fast path runs. */
static void add_start(struct hook_call *call, const char *archive)
{
    strings_extend(&call->stage->link, LIST("-Wl,-u,__temper_libc_start", path_resource(archive)));
}

static enum hook_result count_calls(struct hook_call *call)
{
    static bool wrapped;
    struct strings *flags = &call->stage->link;
    if (wrapped || lacks_library(call))
        return HOOK_DONE;
    wrapped = true;
    struct libc_uses uses = {0};
    libc_uses_add(&uses, call->linked);
    size_t before = flags->count;
    for (int row = 0; row < LIBC_ROWS; row++)
        if (libc_rows[row].how != LIBC_INLINE && uses.of[row].imported && !uses.of[row].obstacle)
            strings_add(flags, libc_wrap_flag(libc_rows[row].name));
    return flags->count == before ? HOOK_DONE : HOOK_LINK_AGAIN;
}

static void add_counters(struct hook_call *call)
{
    if (lacks_library(call))
        return;
    strings_add(&call->stage->link, call->value);
    add_start(call, "runtime/libc/counting.a");
}

const struct hook libc_count_hook = {"libc-count", .before = add_counters,
                                     .after_link = count_calls};
REGISTER_HOOK(libc_count_hook);

static bool is_wrapping_flag(const char *flag)
{
    return text_matches(flag, LIST(libc_wrap_flag("*"), "*/runtime/libc/fast.a"));
}

static bool is_cast_flag(const char *flag)
{
    return text_equal(flag, libc_wrap_flag("__dynamic_cast"));
}

/* Moves the flags of a kind from one list to another, and says whether there were any. */
static bool move_flags(bool (*is_of_kind)(const char *), struct strings *from, struct strings *to)
{
    struct strings kept = {0};
    for (size_t i = 0; i < from->count; i++)
        strings_add(is_of_kind(from->at[i]) ? to : &kept, from->at[i]);
    bool moved = kept.count < from->count;
    *from = kept;
    return moved;
}

static struct strings *flags_of_link(const struct hook_call *call)
{
    return call->cmdline->shared ? &call->stage->link_library : &call->stage->link_dynamic;
}

/* A sanitizer stands in for the library's functions, and must see each call. */
static bool is_sanitized(const struct hook_call *call)
{
    return cmdline_has(call->cmdline,
                       LIST("-fsanitize=*address*", "-fsanitize=*thread*", "-fsanitize=*memory*"));
}

static void prepare_link(struct hook_call *call)
{
    struct strings dropped = {0};
    if (!call->cxx)
        move_flags(is_cast_flag, flags_of_link(call), &dropped);
    if (is_sanitized(call) || lacks_library(call))
        move_flags(is_wrapping_flag, flags_of_link(call), &dropped);
    else
        add_start(call, "runtime/libc/fast.a");
}

static enum hook_result guard(struct hook_call *call)
{
    static struct strings put_aside; /* while a library is linked without, to see what it calls */
    static bool settled;
    struct strings chosen = strings_split(call->value, " ");
    struct libc_uses uses = {0};
    bool wrapped_is_called = false, wrapped_is_replaced = false;
    if (settled || is_sanitized(call))
        return HOOK_DONE;
    libc_uses_add(&uses, call->linked);
    /* A wrapper's weak reference does not fetch its function from a static C++ library. */
    if (!uses.needs_libstdcxx &&
        move_flags(is_cast_flag, flags_of_link(call), &(struct strings){0}))
        return HOOK_LINK_AGAIN;
    for (int row = 0; row < LIBC_ROWS; row++) {
        const struct libc_use *use = &uses.of[row];
        if (!strings_has(&chosen, libc_rows[row].name))
            continue;
        if (libc_rows[row].how != LIBC_INLINE) {
            wrapped_is_called |= use->imported;
            wrapped_is_replaced |= use->replaced;
        } else if (use->replaced) {
            fail("the recipe has a fast path for %s, but %s; optimise again, or take it out of "
                 "the recipe's libc.txt",
                 libc_rows[row].name, use->obstacle);
            return HOOK_FAILED;
        }
    }
    if (put_aside.count) {
        settled = true;
        if (!wrapped_is_called || wrapped_is_replaced)
            return HOOK_DONE;
        strings_extend(flags_of_link(call), put_aside.at);
        return HOOK_LINK_AGAIN;
    }
    /* The wrappers may be all that makes a library need the C library. */
    bool doubtful = wrapped_is_replaced || (call->cmdline->shared && !uses.other_imports);
    return doubtful && move_flags(is_wrapping_flag, flags_of_link(call), &put_aside)
               ? HOOK_LINK_AGAIN
               : HOOK_DONE;
}

const struct hook libc_guard_hook = {"libc-guard", .before = prepare_link, .after_link = guard};
REGISTER_HOOK(libc_guard_hook);
