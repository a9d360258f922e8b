/* A link is tried with the stage's linker and LTO, then with the typed linker, then as typed, and
 * last with its objects compiled as typed too. It starts further down where the first would change
 * what the program does. */
#include "base/io/path.h"
#include "toolchain/intercept/journal.h"
#include "toolchain/launch/constructors.h"
#include "toolchain/launch/launch.h"
#include "toolchain/launch/linkers.h"
#include "toolchain/launch/resolvers.h"
#include "toolchain/launch/twins.h"
#include "toolchain/meaning/initialisers.h"
#include "toolchain/meaning/interposition.h"
#include "toolchain/meaning/unique.h"
#include "toolchain/rewrite.h"

#include <string.h>
#include <unistd.h>

struct link {
    struct launch *launch;
    struct link_inputs inputs;
    struct resolvers resolvers;
    struct strings own_builtins;
    const struct cmdline typed; /* the launch's own may come to name other objects */
    const char *output;
    struct strings notes; /* for the journal, if the link with LTO works */
};

static struct twins twins_for(const struct link *link, const struct link_object *object)
{
    return twins_of(link->launch->folder, object->bytes, object->size);
}

static void add_note(struct link *link, const char *note)
{
    if (!strings_has(&link->notes, note))
        strings_add(&link->notes, note);
}

static bool has_signature(const struct link *link, const struct link_object *object)
{
    const struct stage *stage = &link->launch->stage;
    const char *path = link->inputs.files.at[object->file].input.path;
    const char *signature = dialect_of(stage->compiler.kind)->signature;
    Elf64_Shdr comment =
        object_section(&object->elf, object_find_section(&object->elf, LIST(".comment")));
    return path_inside(path_absolute(path), stage->root) &&
           memmem(object->bytes + comment.sh_offset, comment.sh_size, signature, strlen(signature));
}

static const char *lto_twin(struct link *link, const struct link_object *object, bool interposable)
{
    struct twins twins = twins_for(link, object);
    struct stat status;
    if (interposable && stat(twin_path(&twins, TWIN_LIBRARY), &status) == 0)
        return status.st_size ? twin_path(&twins, TWIN_LIBRARY) : NULL;
    if (path_exists(twin_path(&twins, TWIN_LTO)))
        return twin_path(&twins, TWIN_LTO);
    if (!path_exists(twin_path(&twins, TWIN_COMMAND)) && has_signature(link, object))
        add_note(link, "objects that another tool made or changed were left out of LTO");
    return NULL;
}

static bool is_interposable(const struct link *link)
{
    return link->launch->cmdline.shared && link->launch->stage.binding != BINDING_LOCAL &&
           !link_words_have(&link->inputs.words, LIST("-Bsymbolic", "-Bsymbolic-functions"));
}

static bool has_initialisers(const struct link_inputs *inputs)
{
    for (size_t i = 0; i < inputs->objects.count; i++)
        if (object_find_section(&inputs->objects.at[i].elf, LIST(".init_array*")))
            return true;
    return false;
}

/* Under full LTO, an initialiser can see into the functions of other files too. */
static bool guard_initialisers(const struct link *link)
{
    struct launch *launch = link->launch;
    const struct compiler *compiler = &launch->stage.compiler;
    bool has_pins =
        compiler->kind == COMPILER_CLANG && compiler->major >= FIRST_CLANG_TO_PIN_FUNCTIONS;
    if (!has_pins || launch->stage.lto != LTO_FULL || !is_interposable(link))
        return true;
    if (!has_initialisers(&link->inputs))
        return true;
    const char *guard = initialiser_guard(&launch->typed_habits, &launch->staged_habits);
    if (guard)
        strings_extend(&launch->stage.linker, LIST("-Xlinker", guard));
    return guard;
}

static void choose_lto_twins(struct link *link)
{
    struct link_inputs *inputs = &link->inputs;
    bool interposable = is_interposable(link);
    struct map taken = {0};
    for (size_t i = 0; i < inputs->objects.count; i++) {
        struct link_object *object = &inputs->objects.at[i];
        const char *twin = lto_twin(link, object, interposable);
        /* Two objects may be alike, and ThinLTO tells its inputs apart by their paths. */
        if (twin && !inputs->files.at[object->file].is_archive &&
            map_put(&taken, twin, strlen(twin))->number++)
            twin = NULL;
        object->replacement = twin;
    }
    map_free(&taken);
    if (keep_uses(inputs, link_redirected(&inputs->words)))
        add_note(link, "objects that name a symbol of --wrap or --defsym were left out of LTO");
    /* GNU ld does not tell gcc that it needs these. */
    if (link->launch->stage.compiler.kind == COMPILER_GCC &&
        keep_uses(inputs, link_initialisers(&inputs->words)))
        add_note(link, "objects that name a function of -init or -fini were left out of LTO");
    if (keep_uses(inputs, link->own_builtins))
        add_note(link, text_format("objects that use the project's own %s%s were left out of LTO",
                                   link->own_builtins.at[0],
                                   link->own_builtins.count > 1 ? " or its like" : ""));
    if (interposable && keep_constants_replaceable(inputs))
        add_note(link, "objects that export constants were left out of a shared library's LTO");
    if (constructors_keep_order(inputs, link->launch->stage.compiler.kind))
        add_note(link, "objects with constructors were left out of LTO, to keep their order");
}

static bool mark_unique(const struct link *link)
{
    if (!launch_wants_unique(link->launch) || !link->launch->stage.lto ||
        !path_is_file(link->output))
        return true;
    struct unique_names names = {.guess = false};
    for (size_t i = 0; i < link->inputs.objects.count; i++) {
        const struct link_object *object = &link->inputs.objects.at[i];
        object_symbols symbols = object_globals(&object->elf);
        unique_gather(&names, &symbols);
        names.guess |= is_bitcode(object->bytes, object->size);
        vec_free(&symbols);
    }
    bool ok = unique_mark_linked(link->output, &names);
    map_free(&names.known);
    return ok;
}

static struct attempt attempt_staged(const struct link *link, const struct cmdline *cmdline,
                                     unsigned options)
{
    struct strings command = staged_command(link->launch, cmdline, options);
    struct attempt result = attempt(&command);
    /* lld only warns, and goes on without what was asked for. */
    if (strstr(buffer_text(&result.messages), "ld.lld: warning: unknown -z value"))
        result.status = 1;
    if (result.status == 0 && !mark_unique(link))
        attempt_fail(&result);
    return result;
}

/* With the stage's compiler, and its hooks. */
static struct attempt link_staged(const struct link *link, const struct cmdline *cmdline,
                                  unsigned options)
{
    struct launch *launch = link->launch;
    struct attempt result = attempt_staged(link, cmdline, options);
    struct hook_call call = launch_hook_call(launch);
    call.linked = link->output;
    call.messages = &result.messages;
    enum hook_result outcome = HOOK_DONE;
    while (result.status == 0 && (outcome = hooks_after_link(&call)) == HOOK_LINK_AGAIN)
        result = attempt_staged(link, cmdline, options);
    if (outcome == HOOK_FAILED) {
        attempt_fail(&result);
        result.final = true;
    }
    if (result.status == 0)
        journal_link(launch->folder, link->output,
                     typed_command(launch, launch->whole ? launch->whole : &link->typed).at);
    else if (path_is_file(link->output))
        unlink(link->output);
    return result;
}

/* What GNU ld works out from the inputs. */
static void tell_lld(const struct link *link)
{
    struct strings *flags = &link->launch->stage.linker;
    if (link_needs_executable_stack(&link->inputs))
        strings_add(flags, "-Wl,-z,execstack");
    struct strings libraries = libraries_needed_indirectly(&link->inputs);
    for (size_t i = 0; i < libraries.count; i++)
        strings_extend(flags,
                       LIST("-Wl,--push-state,--no-as-needed", libraries.at[i], "-Wl,--pop-state"));
}

static struct attempt recorded_failure(void)
{
    struct attempt failed = {0};
    attempt_fail(&failed);
    return failed;
}

static struct attempt link_replacements(const struct link *link, const struct link_inputs *inputs)
{
    const struct launch *launch = link->launch;
    struct cmdline cmdline;
    if (!link_inputs_replace(inputs, &launch->cmdline, launch->folder, &cmdline))
        return recorded_failure();
    /* With LTO, the link gives warnings that the typed compiler never would. */
    return link_staged(link, &cmdline, REWRITE_LENIENT);
}

/* Lets the hooks change a copy of the inputs. */
static bool offer_twins_to_hooks(const struct link *link, struct link_inputs *offered)
{
    struct launch *launch = link->launch;
    size_t size = link->inputs.objects.count * sizeof *offered->objects.at;
    *offered = link->inputs;
    if (size)
        offered->objects.at = memcpy(forever_alloc(size), link->inputs.objects.at, size);
    struct strings without_lto =
        staged_command(launch, &launch->cmdline, REWRITE_LENIENT | REWRITE_NO_LTO);
    struct hook_call call = launch_hook_call(launch);
    call.inputs = offered;
    call.without_lto = &without_lto;
    return hooks_before_lto(&call);
}

static bool has_same_replacements(const struct link_inputs *a, const struct link_inputs *b)
{
    for (size_t i = 0; i < a->objects.count; i++)
        if (a->objects.at[i].replacement != b->objects.at[i].replacement)
            return false;
    return true;
}

static struct attempt link_with_lto(struct link *link)
{
    choose_lto_twins(link);
    if (!guard_initialisers(link))
        return recorded_failure();
    struct link_inputs offered;
    bool hooks_worked = offer_twins_to_hooks(link, &offered);
    struct attempt result = hooks_worked ? link_replacements(link, &offered) : recorded_failure();
    if (result.status == 0 || result.final ||
        (hooks_worked && has_same_replacements(&offered, &link->inputs)))
        return result;
    const char *reason =
        hooks_worked ? failure_reason(link->launch, "link", &result) : failure_text();
    add_note(link, text_format("its calls were not made direct, because %s", reason));
    return link_replacements(link, &link->inputs);
}

static struct attempt link_with_own_linker(struct link *link)
{
    struct launch *launch = link->launch;
    if (launch->stage.lld)
        tell_lld(link);
    struct attempt result =
        launch->stage.lto ? link_with_lto(link) : link_staged(link, &launch->cmdline, 0);
    for (size_t i = 0; result.status == 0 && i < link->notes.count; i++)
        journal_fallback(launch->folder, 0, link->notes.at[i]);
    return result;
}

static struct attempt link_with_typed_objects(struct link *link)
{
    const struct launch *launch = link->launch;
    struct cmdline cmdline = launch->cmdline;
    if (!link_inputs_as_typed(&link->inputs, &launch->cmdline, launch->folder, &cmdline))
        return recorded_failure();
    struct strings command = typed_command(launch, &cmdline);
    return attempt(&command);
}

static struct attempt counted(const struct link *link, struct attempt result, const char *reason)
{
    if (result.status == 0)
        journal_fallback(link->launch->folder, 0, reason);
    return result;
}

static struct attempt link_as_typed(struct link *link, const char *reason)
{
    const struct launch *launch = link->launch;
    if (launch->bitcode_only) /* The command is repeated with machine code. */
        return (struct attempt){.status = 1};
    const struct cmdline *cmdline = &launch->cmdline;
    struct strings command = typed_command(launch, cmdline), runtime = {0};
    if (launch->stage.runtime.count)
        runtime = rewrite_runtime(&launch->stage, cmdline->shared, cmdline->static_link);
    for (size_t i = 0; i < runtime.count; i++)
        strings_extend(&command, LIST("-Xlinker", runtime.at[i]));
    struct attempt result = attempt(&command);
    if (result.status == 0 || result.final)
        return counted(link, result, reason);
    struct attempt last = link_with_typed_objects(link);
    if (last.status != 0) /* The earlier messages name the build's own files. */
        return result;
    return counted(link, last,
                   text_format("its objects were compiled again as typed, because %s", reason));
}

static bool resolvers_need_loader(const struct link *link)
{
    const struct cmdline *cmdline = &link->launch->cmdline;
    return (link->resolvers.calls_outside && !cmdline->static_link) ||
           (link->resolvers.calls_exported && cmdline->shared);
}

/* What keeps the link from the stage's linker and from LTO, or NULL. */
static const char *own_linker_obstacle(const struct link *link)
{
    const struct stage *stage = &link->launch->stage;
    if (stage->slim || !(stage->lld || stage->lto))
        return NULL;
    const char *obstacle = linker_obstacle_in_words(&link->inputs.words);
    bool typed_lld = cmdline_has(&link->launch->cmdline, LIST("-fuse-ld=lld"));
    if (obstacle || !stage->lld || typed_lld)
        return obstacle;
    return resolvers_need_loader(link) ? "lld would run an ifunc resolver before its calls work"
                                       : lld_obstacle_in_objects(&link->inputs);
}

static struct attempt link_with_stage(struct link *link)
{
    struct launch *launch = link->launch;
    struct translation translation = launch_translation(launch);
    meaning_of_link(&translation, &launch->stage);
    struct hook_call call = launch_hook_call(launch);
    hooks_before(&call);

    const char *obstacle = own_linker_obstacle(link);
    struct attempt first = {.status = 1};
    if (!obstacle)
        first = link_with_own_linker(link);
    if (first.status == 0 || first.final || launch->bitcode_only)
        return first;
    obstacle = obstacle ? obstacle : failure_reason(launch, "link", &first);
    struct attempt next =
        link_staged(link, &launch->cmdline, REWRITE_LENIENT | REWRITE_PLAIN_LINKER);
    if (next.status == 0 || next.final)
        return counted(
            link, next,
            text_format("it was linked with the usual linker and no LTO, because %s", obstacle));
    return link_as_typed(link,
                         failure_reason(launch, "link", first.messages.size ? &first : &next));
}

/* Counters may need thread-local storage. The objects without them become the link's own. */
static bool spare_resolvers_counters(struct link *link)
{
    struct launch *launch = link->launch;
    bool any = false;
    for (size_t i = 0; i < link->inputs.objects.count; i++) {
        struct link_object *object = &link->inputs.objects.at[i];
        if (!link->resolvers.helpers[i])
            continue;
        struct twins twins = twins_for(link, object);
        object->replacement = twin_as_typed(&twins);
        any |= object->replacement != NULL;
    }
    if (!any)
        return true;
    if (!link_inputs_replace(&link->inputs, &link->typed, launch->folder, &launch->cmdline))
        return false;
    link->inputs = (struct link_inputs){0};
    link_inputs_read(&launch->cmdline, &launch->typed_habits.link, &link->inputs);
    journal_fallback(launch->folder, 0, "objects that an ifunc resolver calls got no counters");
    return true;
}

struct attempt launch_link(struct launch *launch)
{
    const struct cmdline *cmdline = &launch->cmdline;
    if (cmdline->relocatable && !launch->stage.slim) {
        struct strings command = typed_command(launch, cmdline);
        return attempt(&command);
    }
    if (cmdline->relocatable) {
        struct stage *stage = &launch->stage;
        stage->link = stage->link_dynamic = stage->link_static = (struct strings){0};
        struct strings command = staged_command(launch, cmdline, 0);
        return attempt(&command);
    }
    struct link link = {launch, .typed = *cmdline,
                        .output = cmdline->output ? cmdline->output : "a.out"};
    link_inputs_read(cmdline, &launch->typed_habits.link, &link.inputs);
    if (link_is_bare(cmdline, &link.inputs.words))
        return counted(&link, link_with_typed_objects(&link), "it does without the C library");
    link.resolvers = resolvers_follow(&link.inputs);
    link.own_builtins = link_own_builtins(&link.inputs, launch->stage.root);
    /* Bitcode hides which objects these bear on. The command is repeated with machine code. */
    if (launch->bitcode_only && (link.resolvers.any || link.own_builtins.count))
        return (struct attempt){.status = 1};
    if (launch->stage.runtime.count && !spare_resolvers_counters(&link))
        return recorded_failure();
    struct translation translation = launch_translation(launch);
    const char *obstacle = meaning_obstacle(&translation, &launch->stage);
    if (!obstacle && launch->stage.compiler.kind == COMPILER_CLANG && link_needs_gcc(&link.inputs))
        obstacle = "one of its objects holds only gcc's LTO form";
    return obstacle ? link_as_typed(&link, obstacle) : link_with_stage(&link);
}

bool link_takes_bitcode(const struct cmdline *cmdline)
{
    link_words words = link_words_of(cmdline);
    bool is_program = !cmdline->shared && !cmdline->relocatable && !link_is_bare(cmdline, &words);
    bool names_symbols = link_redirected(&words).count || link_initialisers(&words).count;
    bool takes = is_program && !names_symbols && !linker_obstacle_in_words(&words);
    vec_free(&words);
    return takes;
}
