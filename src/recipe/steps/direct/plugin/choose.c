/* Which functions get a fast body: those from which calls lead to a replaceable function. */
#include "recipe/steps/direct/plugin/library.h"

typedef VEC(struct symbol *) symbol_list;

/* One that never ran gains little, and may well be a handler that programs are meant to replace. */
bool is_called_directly(const struct symbol *symbol)
{
    if (!symbol || !symbol->function->copyable)
        return false;
    const struct symbol *function = symbol->function;
    return symbol->replaceable ? function->ran : function->treatment == TREATMENT_GATE;
}

static void add_caller(struct symbol *callee, struct symbol *caller)
{
    if (callee)
        vec_push(&callee->callers, caller);
}

static void add_calls_of(const struct library *library, struct symbol *caller)
{
    for (size_t i = 0; i < caller->callees.count; i++)
        add_caller(library_find(library, caller->module, caller->callees.at[i]), caller);
    for (size_t i = 0; caller->copyable && i < caller->targets.count; i++) {
        struct symbol *target =
            (struct symbol *)table_get(&library->by_hash, caller->targets.at[i]).pointer;
        add_caller(target, caller);
        if (target && target->local && target->module != caller->module)
            target->compared = true;
    }
}

static enum treatment treatment_for(const struct symbol *caller, const struct symbol *callee)
{
    if (!caller->editable)
        return TREATMENT_NONE;
    /* On jq this is as fast as a copy of each function that the training missed. */
    if (!caller->ran)
        return callee->replaceable ? TREATMENT_GUARDS : TREATMENT_NONE;
    return caller->copyable ? TREATMENT_GATE : TREATMENT_GUARDS;
}

/* `callee` is called directly. A function that gets a gate by that is added to `pending`. */
static void treat_callers(const struct symbol *callee, symbol_list *pending)
{
    for (size_t i = 0; i < callee->callers.count; i++) {
        struct symbol *caller = callee->callers.at[i];
        if (caller->treatment)
            continue;
        caller->treatment = treatment_for(caller, callee);
        if (caller->treatment == TREATMENT_GATE)
            vec_push(pending, caller);
    }
}

static void note_direct_calls(struct symbol *symbol)
{
    for (size_t i = 0; is_called_directly(symbol) && i < symbol->callers.count; i++) {
        if (!symbol->callers.at[i]->treatment)
            continue;
        symbol->function->called = true;
        symbol->checked = symbol->replaceable;
        symbol->module->checks |= symbol->checked;
    }
}

void library_choose(struct library *library)
{
    symbol_list all = {0}, pending = {0};
    for (size_t i = 0; i < library->modules.count; i++)
        for (size_t k = 0; k < library->modules.at[i]->symbols.count; k++)
            vec_push(&all, library->modules.at[i]->symbols.at[k]);
    for (size_t i = 0; i < all.count; i++)
        add_calls_of(library, all.at[i]);
    for (size_t i = 0; i < all.count; i++)
        if (all.at[i]->replaceable && is_called_directly(all.at[i]))
            treat_callers(all.at[i], &pending);
    while (pending.count) {
        const struct symbol *function = pending.at[--pending.count];
        if (is_called_directly(function))
            treat_callers(function, &pending);
        for (size_t i = 0; i < function->aliases.count; i++)
            if (is_called_directly(function->aliases.at[i]))
                treat_callers(function->aliases.at[i], &pending);
    }
    for (size_t i = 0; i < all.count; i++)
        note_direct_calls(all.at[i]);
    for (size_t i = 0; i < library->modules.count; i++)
        if (library->modules.at[i]->checks && !library->checking_modules++)
            library->first_checking = library->modules.at[i];
    vec_free(&all);
    vec_free(&pending);
}
