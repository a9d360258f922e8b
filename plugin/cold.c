/* Cold code. A cold function gets `optnone`, so that the optimiser passes over it and the code
 * generator takes its fast path. This happens only once the profile is applied: done sooner, it
 * would change the early inliner's choices, and with them the callers' checksums. */
#include "plugin/passes.h"
#include "sample/heat.h"

/* Outlining upsets a function's register allocation, which cost PCRE2 8% of its speed. Below this
 * percentage, hot functions are spared. */
enum { OUTLINE_HOT_PERCENT = 50 };

/* Code that uses GCC's `error` or `warning` attribute counts on the optimiser to delete calls. */
static bool needs_optimiser(LLVMValueRef function)
{
    for (LLVMValueRef at = ir_first(function); at; at = ir_next(at)) {
        if (!LLVMIsACallInst(at) && !LLVMIsAInvokeInst(at))
            continue;
        LLVMValueRef callee = LLVMIsAFunction(LLVMGetCalledValue(at));
        if (callee && (ir_text(callee, "dontcall-error") || ir_text(callee, "dontcall-warn")))
            return true;
    }
    return false;
}

static bool may_leave_unoptimised(LLVMValueRef function)
{
    return !ir_has(function, "alwaysinline") && !ir_has(function, "hot") &&
           !ir_has(function, "presplitcoroutine") && !needs_optimiser(function);
}

struct cold_blocks {
    const uint64_t *counts;
    uint64_t limit;
};

static bool is_cold_block(void *context, unsigned block)
{
    const struct cold_blocks *cold = context;
    return cold->counts[block] <= cold->limit;
}

/* Returns the count of the function's hottest block. */
static uint64_t keep_cold_loops_rolled(LLVMValueRef function, uint64_t limit)
{
    uint64_t *counts = shim_block_counts(function), hottest = 0;
    /* This stops unrolling and vectorising, except where a pragma asks for them. */
    shim_mark_loops(function, "llvm.loop.disable_nonforced", is_cold_block,
                    &(struct cold_blocks){counts, limit});
    for (unsigned i = LLVMCountBasicBlocks(function); i-- > 0;)
        hottest = counts[i] > hottest ? counts[i] : hottest;
    free(counts);
    return hottest;
}

static bool ranks_cold(const struct heat *heat, double percent, LLVMValueRef function)
{
    if (percent == 0)
        return false;
    if (heat->sampled)
        return heat_is_cold(heat, percent, ir_name(function));
    char *name = shim_profile_name(function);
    bool cold = heat_is_cold(heat, percent, name);
    free(name);
    return cold;
}

bool cold_mark(LLVMModuleRef module, double percent, const char *profile)
{
    struct heat heat = {0};
    if (percent > 0 && !profile)
        return fail("-temper-cold above 0 needs -temper-profile");
    if (percent > 0 && !heat_read(profile, &heat))
        return false;
    size_t cold_count = heat_cold_count(&heat, percent);
    uint64_t limit = cold_count ? heat.functions.at[cold_count - 1].hottest : 0;
    /* Block counts are derived from rounded odds, so allow for a little less. */
    uint64_t too_hot = percent >= OUTLINE_HOT_PERCENT ? UINT64_MAX : shim_hot_count(module) / 2;

    for (LLVMValueRef f = ir_first_function(module); f; f = ir_next_function(f)) {
        uint64_t entries;
        if (ir_has(f, "optnone") || !shim_entry_count(f, &entries))
            continue;
        bool eligible = may_leave_unoptimised(f);
        if (eligible && (entries == 0 || ranks_cold(&heat, percent, f))) {
            leave_unoptimised(f);
            continue;
        }
        if (keep_cold_loops_rolled(f, limit) < too_hot && eligible)
            cold_outline(f);
    }
    heat_free(&heat);
    return true;
}

/* Reads the profile only if this file gives cause: it has functions that the profile lacks, and
 * none that never ran. */
bool cold_warn_if_sparse(LLVMModuleRef module, const char *profile)
{
    bool unknown = false;
    for (LLVMValueRef f = ir_first_function(module); f; f = ir_next_function(f)) {
        uint64_t entries;
        if (!shim_entry_count(f, &entries))
            unknown |= LLVMGetLinkage(f) != LLVMAvailableExternallyLinkage;
        else if (entries == 0)
            return true;
    }
    struct heat heat = {0};
    bool ok = !unknown || heat_read(profile, &heat);
    if (ok && unknown && heat_caveat(&heat))
        warn("'%s' %s", profile, heat_caveat(&heat));
    heat_free(&heat);
    return ok;
}
