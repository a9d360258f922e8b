#include "toolchain/hook.h"

extern const struct hook *const __start_temper_hooks[], *const __stop_temper_hooks[];

void stage_add_hook(struct stage *stage, const struct hook *hook, const char *value)
{
    strings_extend(&stage->hooks, LIST(hook->name, value));
}

static const struct hook *hook_find(const char *name)
{
    for (const struct hook *const *hook = __start_temper_hooks; hook < __stop_temper_hooks; hook++)
        if (text_equal((*hook)->name, name))
            return *hook;
    return NULL;
}

void hooks_before(struct hook_call *call)
{
    for (size_t i = 0; i + 1 < call->stage->hooks.count; i += 2) {
        const struct hook *hook = hook_find(call->stage->hooks.at[i]);
        call->value = call->stage->hooks.at[i + 1];
        if (hook && hook->before)
            hook->before(call);
    }
}

enum hook_result hooks_after_link(struct hook_call *call)
{
    enum hook_result result = HOOK_DONE;
    for (size_t i = 0; result == HOOK_DONE && i + 1 < call->stage->hooks.count; i += 2) {
        const struct hook *hook = hook_find(call->stage->hooks.at[i]);
        call->value = call->stage->hooks.at[i + 1];
        if (hook && hook->after_link)
            result = hook->after_link(call);
    }
    return result;
}

bool hooks_before_lto(struct hook_call *call)
{
    for (size_t i = 0; i + 1 < call->stage->hooks.count; i += 2) {
        const struct hook *hook = hook_find(call->stage->hooks.at[i]);
        call->value = call->stage->hooks.at[i + 1];
        if (hook && hook->before_lto && !hook->before_lto(call))
            return false;
    }
    return true;
}
