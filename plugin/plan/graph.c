#include "plugin/plan/graph.h"

#include "base/io/folder.h"
#include "plugin/passes.h"
#include "recipe/steps/lipo/plugin/passes.h"

#include <llvm-c/Support.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <string.h>

static void add_indirect_calls(struct node *node, LLVMValueRef call)
{
    struct profiled_value targets[MAX_VALUES];
    uint64_t total;
    unsigned count = ir_values(call, VALUES_TARGETS, targets, &total);
    for (unsigned i = 0; i < count; i++)
        vec_push(&node->calls, (struct call){.caller = node,
                                             .callee_hash = targets[i].value,
                                             .count = targets[i].count,
                                             .indirect = true});
}

static void add_calls(struct node *node, LLVMValueRef function, const uint64_t *count)
{
    struct table ordinals = {0};
    for (LLVMValueRef at = ir_first(function); at; at = ir_next(at)) {
        LLVMValueRef callee = ir_is_call(at) ? ir_callee(at) : NULL;
        if (callee) {
            unsigned ordinal = table_put(&ordinals, (uintptr_t)callee)->number++;
            if (*count)
                vec_push(&node->calls, (struct call){.caller = node,
                                                     .callee_hash = ir_profile_hash(callee),
                                                     .count = *count,
                                                     .ordinal = ordinal});
        } else if (ir_is_call(at)) {
            add_indirect_calls(node, at);
        }
        count += LLVMIsATerminatorInst(at) != NULL;
    }
    table_free(&ordinals);
}

/* Plans hold a name to a line. */
static bool fits_a_line(const char *name)
{
    return *name > ' ' && !strpbrk(name, "\r\n");
}

static void add_function(struct graph *graph, LLVMValueRef function, const char *file)
{
    union table_value *slot = table_put(&graph->by_hash, ir_profile_hash(function));
    if (slot->pointer)
        return;
    struct node *node = forever_alloc(sizeof *node);
    slot->pointer = node;
    uint64_t *counts = shim_block_counts(function);
    char *name = shim_profile_name(function);
    node_weigh(node, function, counts);
    graph->size += node->size;
    if (node->work > 0 && fits_a_line(name)) {
        node->name = text_copy(name, strlen(name));
        node->file = file;
        node->odr = ir_is_odr(function);
        node->can_copy = ir_can_copy(function);
        node->can_export = lipo_can_export(function);
        add_calls(node, function, counts);
        graph->work += node->work;
        vec_push(&graph->nodes, node);
    }
    free(name);
    free(counts);
}

/* Functions that the linker dropped have no counts, which is no cause for a warning. */
static void note_errors(LLVMDiagnosticInfoRef info, void *ok)
{
    if (LLVMGetDiagInfoSeverity(info) != LLVMDSError)
        return;
    char *text = LLVMGetDiagInfoDescription(info);
    *(bool *)ok = fail("%s", text);
    LLVMDisposeMessage(text);
}

static bool apply_profile(LLVMModuleRef module)
{
    bool ok = true;
    LLVMContextSetDiagnosticHandler(LLVMGetModuleContext(module), note_errors, &ok);
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    LLVMCantFail(LLVMRunPasses(module, "pgo-instr-use", NULL, options));
    LLVMDisposePassBuilderOptions(options);
    return ok;
}

static bool add_module(struct graph *graph, LLVMModuleRef module, const char *path)
{
    const char *both = ir_source(module), *end = strstr(both, SURVEY_SEPARATOR);
    if (!end)
        return fail("'%s' is not from a training build", path);
    const char *file = text_copy(both, end - both), *name = end + strlen(SURVEY_SEPARATOR);
    LLVMSetSourceFileName(module, name, strlen(name));
    if (!apply_profile(module))
        return false;
    for (LLVMValueRef f = ir_first_function(module); f; f = ir_next_function(f))
        if (LLVMGetLinkage(f) != LLVMAvailableExternallyLinkage)
            add_function(graph, f, file);
    return true;
}

static void resolve_calls(const struct graph *graph, struct node *node)
{
    for (size_t i = 0; i < node->calls.count; i++) {
        struct call *call = &node->calls.at[i];
        struct node *callee = (struct node *)table_get(&graph->by_hash, call->callee_hash).pointer;
        if (!callee || !callee->name)
            continue;
        call->callee = callee;
        if (!call->indirect && callee != node) {
            vec_push(&callee->callers, call);
            callee->calls_in += call->count;
        }
    }
}

static int by_name(const void *a, const void *b)
{
    return strcmp((*(struct node *const *)a)->name, (*(struct node *const *)b)->name);
}

bool graph_read(const char *survey, const char *profile, struct graph *graph)
{
    const char *options[] = {"temper", text_format("-pgo-test-profile-file=%s", profile)};
    LLVMParseCommandLineOptions(COUNT(options), options, NULL);
    struct strings files = {0};
    if (!folder_files(survey, &files))
        return false;
    for (size_t i = 0; i < files.count; i++) {
        if (!text_ends(files.at[i], ".bc"))
            continue;
        LLVMContextRef context = LLVMContextCreate();
        LLVMModuleRef module = ir_read(context, files.at[i]);
        bool ok = module && add_module(graph, module, files.at[i]);
        LLVMContextDispose(context);
        if (!ok)
            return false;
    }
    vec_sort(&graph->nodes, by_name);
    for (size_t i = 0; i < graph->nodes.count; i++)
        resolve_calls(graph, graph->nodes.at[i]);
    return true;
}
