/* Version scripts, --exclude-libs and the order of archives decide what a library holds and what it
 * exports. The linker is asked: it links the objects' machine code first, which takes a moment. */
#include "recipe/steps/direct/hook.h"

#include "base/io/file.h"
#include "base/io/folder.h"
#include "base/io/path.h"
#include "base/map.h"
#include "base/system/process.h"
#include "toolchain/hook.h"
#include "toolchain/launch/inputs.h"
#include "toolchain/launch/twins.h"
#include "toolchain/plugin/plugin.h"

#include <string.h>

/* What is known of a name that the objects define. */
struct definition {
    unsigned count;
    bool linked, exported;
};

static object_symbols defined_globals(const struct object *object)
{
    object_symbols symbols = object_globals(object);
    size_t kept = 0;
    for (size_t i = 0; i < symbols.count; i++)
        if (symbols.at[i].entry.st_shndx != SHN_UNDEF)
            symbols.at[kept++] = symbols.at[i];
    symbols.count = kept;
    return symbols;
}

static struct definition *definition_of(struct map *definitions, const char *name)
{
    union map_value *value = map_put(definitions, name, strlen(name));
    if (!value->pointer)
        value->pointer = forever_alloc(sizeof(struct definition));
    return value->pointer;
}

static void count_definitions(const struct link_inputs *inputs, struct map *definitions)
{
    for (size_t i = 0; i < inputs->objects.count; i++) {
        object_symbols symbols = defined_globals(&inputs->objects.at[i].elf);
        for (size_t k = 0; k < symbols.count; k++)
            definition_of(definitions, symbols.at[k].name)->count++;
        vec_free(&symbols);
    }
}

/* The options overrule -s, and leave as local symbols only those that the link has made local. */
static bool link_on_trial(const struct strings *command, struct buffer *linked)
{
    const char *folder = folder_make_temporary();
    if (!folder)
        return false;
    struct strings trial = {0};
    const char *output = path_join(folder, "library");
    strings_extend(&trial, command->at);
    strings_extend(&trial, LIST("-Wl,--strip-debug,--discard-all", "-o", output));
    struct process link = {.argv = command_within_limits(&trial).at, .log = "/dev/null"};
    bool ok = process_run(&link) && file_read(output, linked);
    folder_remove(folder);
    return ok;
}

static void note_outcome(const struct buffer *linked, struct map *definitions)
{
    struct object library;
    object_open(&library, linked->bytes, linked->size);
    object_symbols exported = defined_globals(&library), local = object_locals(&library);
    for (size_t i = 0; i < local.count; i++)
        if (ELF64_ST_TYPE(local.at[i].entry.st_info) != STT_FILE)
            definition_of(definitions, local.at[i].name)->linked = true;
    for (size_t i = 0; i < exported.count; i++) {
        struct definition *definition = definition_of(definitions, exported.at[i].name);
        definition->linked = definition->exported = true;
    }
    vec_free(&exported);
    vec_free(&local);
}

/* Adds the object to the request if it is sure to be linked, and says whether it is. A member of
 * an archive is, if the library has a name that no other object defines. */
static bool request_module(const struct hook_call *call, const struct link_object *object,
                           struct map *definitions, struct buffer *request)
{
    object_symbols symbols = defined_globals(&object->elf);
    bool linked = !call->inputs->files.at[object->file].is_archive;
    for (size_t i = 0; !linked && i < symbols.count; i++) {
        const struct definition *definition = definition_of(definitions, symbols.at[i].name);
        linked = definition->count == 1 && definition->linked;
    }
    /* The planner pins functions itself, and must tell its pins from the user's attributes. */
    struct twins twins = twins_of(call->folder, object->bytes, object->size);
    if (linked)
        buffer_printf(request, "module %s\n", path_name(twin_path(&twins, TWIN_LTO)));
    for (size_t i = 0; linked && i < symbols.count; i++) {
        const char *name = symbols.at[i].name;
        if (!definition_of(definitions, name)->exported && !strpbrk(name, " \t\r\n"))
            buffer_printf(request, "local %s\n", name);
    }
    vec_free(&symbols);
    return linked;
}

static bool rewrite_modules(const struct hook_call *call, struct map *definitions)
{
    struct link_inputs *inputs = call->inputs;
    VEC(struct link_object *) modules = {0};
    struct buffer request = {0};
    for (size_t i = 0; i < inputs->objects.count; i++) {
        struct link_object *object = &inputs->objects.at[i];
        if (object->replacement && request_module(call, object, definitions, &request))
            vec_push(&modules, object);
    }
    struct twins twins = twins_of(call->folder, request.bytes, request.size);
    const char *folder = twin_path(&twins, TWIN_ARCHIVE);
    bool ok =
        folder_make(folder) &&
        file_write(path_join(folder, DIRECT_REQUEST), request.bytes, request.size, OUTPUT_CACHED) &&
        plugin_plan(LIST("direct-calls", twins.folder, folder));
    for (size_t i = 0; ok && i < modules.count; i++)
        modules.at[i]->replacement = text_format("%s/%zu", folder, i);
    vec_free(&modules);
    buffer_free(&request);
    return ok;
}

static bool has_bitcode_twins(const struct link_inputs *inputs)
{
    for (size_t i = 0; i < inputs->objects.count; i++)
        if (inputs->objects.at[i].replacement)
            return true;
    return false;
}

static bool before_lto(struct hook_call *call)
{
    if (!call->cmdline->shared || !has_bitcode_twins(call->inputs))
        return true;
    struct map definitions = {0};
    struct buffer linked = {0};
    bool ok = link_on_trial(call->without_lto, &linked);
    if (ok) {
        count_definitions(call->inputs, &definitions);
        note_outcome(&linked, &definitions);
        ok = rewrite_modules(call, &definitions);
    }
    map_free(&definitions);
    buffer_free(&linked);
    return ok;
}

const struct hook direct_calls_hook = {"direct-calls", .before_lto = before_lto};
REGISTER_HOOK(direct_calls_hook);
