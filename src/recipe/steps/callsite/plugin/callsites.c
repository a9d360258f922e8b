/* Profiles per call site. Clones are made just before LLVM adds or reads counters, so each gets a
 * record of its own with the same checksum as its original. Calls are sent to them only just
 * after, so no caller's checksum depends on the plan, and a context can be dropped from a plan
 * without training again.
 *
 * Where a name may mean another definition than the one that was cloned (it is in another file, or
 * can be interposed), the call becomes
 *
 *     f == __f.callsite.3.of ? f.callsite.3(...) : f(...)
 *
 * The cloning file defines the hidden alias in that test, and others refer to it weakly. So the
 * clone runs only if it is in the same binary and its original is the f that would have run. */
#include "base/map.h"
#include "recipe/steps/callsite/plugin/passes.h"

#include <llvm-c/Comdat.h>
#include <string.h>

struct clone {
    const struct plan_context *context;
    const struct plan_clone *planned;
    LLVMValueRef original;
    LLVMValueRef function; /* NULL if another file makes it */
    LLVMValueRef fixed;
};

/* These last from callsites_clone() to callsites_connect(). */
static struct callsite_plan plan;
static struct map functions; /* the module's, defined or not, by their names in plans */
static VEC(struct clone) clones;

static const char *symbol_of(const struct clone *clone)
{
    return text_format("%s" CLONE_MARK "%u", ir_name(clone->original), clone->context->number);
}

static const char *alias_of(const struct clone *clone)
{
    return text_format(ALIAS_PREFIX "%s.of", symbol_of(clone));
}

static void index_functions(LLVMModuleRef module)
{
    for (LLVMValueRef f = LLVMGetFirstFunction(module); f; f = LLVMGetNextFunction(f)) {
        char *name = shim_profile_name(f);
        const char *key = text_format("%s", plan_key(name));
        map_put(&functions, key, strlen(key))->pointer = f;
        free(name);
    }
}

static LLVMValueRef find_function(const char *key)
{
    union map_value *found = map_get(&functions, key, strlen(key));
    return found ? found->pointer : NULL;
}

static void make_clone(struct clone *clone)
{
    LLVMValueRef original = clone->original;
    clone->function =
        shim_clone_function(original, plan_clone_name(ir_name(original), clone->context));
    LLVMSetUnnamedAddress(clone->function, LLVMGlobalUnnamedAddr);
    if (ir_is_local(original))
        return;
    ir_hide(clone->function, LLVMGetLinkage(original));
    if (ir_is_odr(original))
        LLVMSetComdat(clone->function,
                      LLVMGetOrInsertComdat(LLVMGetGlobalParent(original), symbol_of(clone)));
}

bool callsites_clone(LLVMModuleRef module, const char *path)
{
    if (!callsite_plan_read(path, &plan)) {
        plan.contexts.count = 0;
        return false;
    }
    index_functions(module);
    for (size_t i = 0; i < plan.contexts.count; i++) {
        const struct plan_context *context = &plan.contexts.at[i];
        for (size_t k = 0; k < context->clones.count; k++) {
            struct clone clone = {.context = context, .planned = &context->clones.at[k]};
            clone.original = find_function(clone.planned->function);
            if (!clone.original)
                continue;
            if (ir_can_copy(clone.original))
                make_clone(&clone);
            if (clone.function || LLVMIsDeclaration(clone.original))
                vec_push(&clones, clone);
        }
    }
    return true;
}

static bool needs_guard(const struct clone *clone)
{
    return !clone->function ||
           (!ir_is_odr(clone->original) && !shim_binds_locally(clone->original));
}

struct redirect {
    LLVMValueRef call;
    const struct clone *to;
};

/* Calls are changed only once all are found, since a change renumbers those after it. */
struct redirects {
    VEC(struct redirect) list;
    struct map calls;
    struct arena keys;
};

/* The first choice for a call stands. */
static void add_redirect(struct redirects *redirects, LLVMValueRef call, const struct clone *to)
{
    const void *key = arena_copy(&redirects->keys, &call, sizeof call);
    if (!map_put(&redirects->calls, key, sizeof call)->number++)
        vec_push(&redirects->list, (struct redirect){call, to});
}

enum { EVERY_CALL = -1 };

static void find_calls(struct redirects *redirects, LLVMValueRef caller, const struct clone *to,
                       int64_t wanted)
{
    int64_t ordinal = 0;
    for (LLVMValueRef at = ir_first(caller); at; at = ir_next(at))
        if (ir_is_call(at) && ir_callee(at) == to->original &&
            (wanted == EVERY_CALL || ordinal++ == wanted))
            add_redirect(redirects, at, to);
}

static void find_calls_within_context(struct redirects *redirects, const struct clone *caller)
{
    for (size_t i = 0; i < clones.count; i++)
        if (clones.at[i].context == caller->context)
            find_calls(redirects, caller->function, &clones.at[i], EVERY_CALL);
}

/* A site is also in each clone of its caller. */
static void find_sites(struct redirects *redirects, const struct clone *root)
{
    for (size_t i = 0; i < root->context->sites.count; i++) {
        const struct plan_site *site = &root->context->sites.at[i];
        LLVMValueRef caller = find_function(site->caller);
        if (!caller || LLVMIsDeclaration(caller))
            continue;
        find_calls(redirects, caller, root, site->ordinal);
        for (size_t k = 0; k < clones.count; k++)
            if (clones.at[k].original == caller)
                find_calls(redirects, clones.at[k].function, root, site->ordinal);
    }
}

static void redirect_call(LLVMModuleRef module, LLVMValueRef call, const struct clone *to)
{
    if (needs_guard(to))
        call =
            shim_guard_call(call, ir_reference(module, alias_of(to), to->original), GUARD_ODDS, 1);
    shim_set_callee(call, ir_reference(module, symbol_of(to), to->original));
}

static void redirect_calls(LLVMModuleRef module)
{
    struct redirects redirects = {0};
    for (size_t i = 0; i < clones.count; i++)
        if (clones.at[i].function)
            find_calls_within_context(&redirects, &clones.at[i]);
    for (size_t i = 0; i < clones.count; i++)
        if (clones.at[i].planned == clones.at[i].context->clones.at)
            find_sites(&redirects, &clones.at[i]);
    for (size_t i = 0; i < redirects.list.count; i++)
        redirect_call(module, redirects.list.at[i].call, redirects.list.at[i].to);
    vec_free(&redirects.list);
    map_free(&redirects.calls);
    arena_free(&redirects.keys);
}

static void publish(const struct clone *clone)
{
    ir_rename(clone->function, symbol_of(clone));
    if (LLVMGetLinkage(clone->original) == LLVMExternalLinkage)
        ir_add_alias(clone->original, alias_of(clone), LLVMExternalLinkage);
}

static void watch(const struct clone *clone)
{
    char *name = shim_profile_name(clone->original);
    arguments_watch(clone->function, clone->planned, plan_watch_name(name, clone->context));
    free(name);
}

static void specialise(void)
{
    for (size_t i = 0; i < clones.count; i++)
        if (clones.at[i].function)
            clones.at[i].fixed = arguments_fix(clones.at[i].function, clones.at[i].planned);
    for (size_t i = 0; i < clones.count; i++)
        if (clones.at[i].fixed)
            arguments_shortcut(clones.at[i].function, clones.at[i].planned, clones.at[i].fixed);
}

void callsites_connect(LLVMModuleRef module, bool training)
{
    for (size_t i = 0; i < clones.count; i++) {
        if (!clones.at[i].function)
            continue;
        publish(&clones.at[i]);
        if (training)
            watch(&clones.at[i]);
    }
    redirect_calls(module);
    if (!training)
        specialise();
    vec_free(&clones);
    vec_free(&plan.contexts);
    map_free(&functions);
}
