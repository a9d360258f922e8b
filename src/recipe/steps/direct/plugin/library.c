/* Reads who calls whom. Only one module is in memory at a time. */
#include "recipe/steps/direct/plugin/library.h"

#include "base/io/lines.h"
#include "base/io/path.h"
#include "recipe/steps/direct/hook.h"

#include <string.h>

/* As LLVM has them for the indirect calls that it promotes itself. */
enum { MOST_TARGETS = 3, PERCENT_OF_ALL = 5, PERCENT_OF_REST = 30 };

unsigned usual_targets(LLVMValueRef call, struct call_targets *targets)
{
    targets->count = ir_values(call, VALUES_TARGETS, targets->at, &targets->total);
    uint64_t rest = targets->total;
    unsigned usual = 0;
    for (; usual < targets->count && usual < MOST_TARGETS; usual++) {
        uint64_t count = targets->at[usual].count;
        if (!count || count > rest || count * 100 < rest * PERCENT_OF_REST ||
            count * 100 < targets->total * PERCENT_OF_ALL)
            break;
        rest -= count;
    }
    return usual;
}

static struct symbol *find_in(const struct map *symbols, const char *name)
{
    union map_value *value = map_get(symbols, name, strlen(name));
    return value ? value->pointer : NULL;
}

struct symbol *library_find(const struct library *library, const struct module *module,
                            const char *name)
{
    struct symbol *own = find_in(&module->by_name, name), *any = find_in(&library->by_name, name);
    return own && (own->local || any->odr) ? own : any;
}

/* NULL for an indirect call. A local alias or ifunc must not pass for another module's symbol. */
static const char *callee_name(LLVMValueRef call)
{
    LLVMValueRef callee = LLVMGetCalledValue(call);
    if (!LLVMIsAGlobalValue(callee))
        return NULL;
    return LLVMIsAFunction(callee) || !ir_is_local(callee) ? ir_name(callee) : "";
}

struct symbol *library_callee(const struct library *library, const struct module *module,
                              LLVMValueRef call)
{
    const char *name = callee_name(call);
    return name ? library_find(library, module, name) : NULL;
}

static void hide_if_unexported(const struct library *library, LLVMValueRef global)
{
    const char *name = ir_name(global);
    if (!LLVMIsDeclaration(global) && LLVMGetLinkage(global) == LLVMExternalLinkage &&
        map_get(&library->unexported, name, strlen(name)))
        ir_hide(global, LLVMExternalLinkage);
}

LLVMModuleRef library_load(const struct library *library, const struct module *module,
                           LLVMContextRef context)
{
    LLVMModuleRef code = ir_read(context, module->path);
    if (!code)
        return NULL;
    for (LLVMValueRef at = LLVMGetFirstFunction(code); at; at = LLVMGetNextFunction(at))
        hide_if_unexported(library, at);
    for (LLVMValueRef at = LLVMGetFirstGlobal(code); at; at = LLVMGetNextGlobal(at))
        hide_if_unexported(library, at);
    for (LLVMValueRef at = LLVMGetFirstGlobalAlias(code); at; at = LLVMGetNextGlobalAlias(at))
        hide_if_unexported(library, at);
    return code;
}

/* NULL for a weak definition, to which the linker may prefer another. */
static struct symbol *add_symbol(struct library *library, struct module *module,
                                 LLVMValueRef global)
{
    bool strong = LLVMGetLinkage(global) == LLVMExternalLinkage;
    size_t length = strlen(ir_name(global));
    if (!length || !(strong || ir_is_local(global) || ir_is_odr(global)))
        return NULL;
    struct symbol *symbol = forever_alloc(sizeof *symbol);
    *symbol = (struct symbol){text_copy(ir_name(global), length), module,
                              .local = ir_is_local(global), .odr = ir_is_odr(global),
                              .replaceable = strong && !shim_binds_locally(global)};
    vec_push(&module->symbols, symbol);
    map_put(&module->by_name, symbol->name, length)->pointer = symbol;
    if (!symbol->local && (strong || !find_in(&library->by_name, symbol->name)))
        map_put(&library->by_name, symbol->name, length)->pointer = symbol;
    return symbol;
}

/* A gate's jump would be seen by these, or would not hand on the arguments. */
static bool minds_its_entry(LLVMValueRef function)
{
    const char *section = LLVMGetSection(function);
    return (section && *section) || LLVMIsFunctionVarArg(LLVMGlobalGetValueType(function)) ||
           ir_text(function, "patchable-function-entry") ||
           ir_text(function, "instrument-function-entry-inlined");
}

static bool looks_at_its_caller(LLVMValueRef instruction)
{
    return LLVMIsAIntrinsicInst(instruction) &&
           text_matches(callee_name(instruction), LIST("llvm.*returnaddress*", "llvm.frameaddress*",
                                                       "llvm.eh.return*", "llvm.eh.dwarf.cfa"));
}

static void add_call(struct symbol *caller, LLVMValueRef call)
{
    const char *name = callee_name(call);
    if (name) {
        strings_add(&caller->callees, text_copy(name, strlen(name)));
        return;
    }
    struct call_targets targets;
    for (unsigned i = 0, usual = usual_targets(call, &targets); i < usual; i++)
        vec_push(&caller->targets, targets.at[i].value);
}

static void add_function(struct library *library, struct module *module, LLVMValueRef function)
{
    struct symbol *symbol = add_symbol(library, module, function);
    if (!symbol)
        return;
    uint64_t entries;
    symbol->function = symbol;
    symbol->ran = shim_entry_count(function, &entries) && entries;
    bool stays_small = !symbol->ran && (ir_has(function, "cold") || ir_has(function, "optsize"));
    symbol->editable = !ir_has(function, "optnone") && !ir_has(function, "naked") && !stays_small;
    /* Any copy of an inline function is as good as another, unless it asks to be called. */
    bool stays_called = symbol->odr && ir_has(function, "noinline");
    symbol->copyable = ir_can_copy(function) && !minds_its_entry(function) && !stays_called;
    for (LLVMValueRef at = ir_first(function); at; at = ir_next(at)) {
        symbol->copyable &= !looks_at_its_caller(at);
        if (ir_is_call(at))
            add_call(symbol, at);
    }
    if (symbol->ran)
        table_put(&library->by_hash, ir_profile_hash(function))->pointer = symbol;
}

static void add_alias(struct library *library, struct module *module, LLVMValueRef alias)
{
    LLVMValueRef aliasee = LLVMIsAFunction(LLVMAliasGetAliasee(alias));
    struct symbol *function = aliasee ? find_in(&module->by_name, ir_name(aliasee)) : NULL;
    struct symbol *symbol = function ? add_symbol(library, module, alias) : NULL;
    if (!symbol)
        return;
    symbol->function = function;
    vec_push(&function->aliases, symbol);
}

static bool read_module(struct library *library, struct module *module)
{
    LLVMContextRef context = LLVMContextCreate();
    LLVMModuleRef code = library_load(library, module, context);
    if (code) {
        for (LLVMValueRef at = ir_first_function(code); at; at = ir_next_function(at))
            add_function(library, module, at);
        for (LLVMValueRef at = LLVMGetFirstGlobalAlias(code); at; at = LLVMGetNextGlobalAlias(at))
            add_alias(library, module, at);
    }
    LLVMContextDispose(context);
    return code;
}

static bool take_line(void *context, const char *line, size_t length)
{
    struct library *library = context;
    const char *text = text_copy(line, length), *name;
    if ((name = text_after(text, "local "))) {
        map_put(&library->unexported, name, strlen(name));
    } else if ((name = text_after(text, "module "))) {
        struct module *module = forever_alloc(sizeof *module);
        *module = (struct module){name, .number = library->modules.count};
        vec_push(&library->modules, module);
    }
    return name || fail("expected 'module' or 'local', found '%s'", text);
}

bool library_read(struct library *library, const char *twins, const char *folder)
{
    bool ok = lines_each(path_join(folder, DIRECT_REQUEST), take_line, library);
    for (size_t i = 0; ok && i < library->modules.count; i++) {
        struct module *module = library->modules.at[i];
        module->path = path_join(twins, module->path);
        ok = read_module(library, module);
    }
    return ok;
}
