/* One source, with the stage's compiler if that keeps its meaning. If the compile fails, the typed
 * compiler says whether it should; if not, the launcher gives up as little of the stage as it can.
 */
#include "base/io/file.h"
#include "base/io/path.h"
#include "base/system/process.h"
#include "toolchain/intercept/journal.h"
#include "toolchain/launch/launch.h"
#include "toolchain/launch/shelf.h"
#include "toolchain/launch/twins.h"
#include "toolchain/meaning/initialisers.h"
#include "toolchain/meaning/interposition.h"
#include "toolchain/meaning/unique.h"
#include "toolchain/parsed.h"
#include "toolchain/profiles/census.h"
#include "toolchain/rewrite.h"

#include <string.h>
#include <unistd.h>

struct compile {
    struct launch *launch;
    struct strings typed;
    const char *object; /* NULL for a header */
    struct meaning meaning;
    struct strings pins;
    bool has_twin; /* for LTO */
    struct shelved shelved;
};

static void count_fallback(const struct launch *launch, size_t sources, const char *reason)
{
    if (!launch->repeated)
        journal_fallback(launch->folder, sources, reason);
}

/* The journal's name for the object: NULL if it is gone when the command ends. */
static const char *lasting_object(const struct compile *compile)
{
    const struct cmdline *whole = compile->launch->whole;
    return whole && whole->action == ACTION_LINK ? NULL : compile->object;
}

static bool keeps_twins(const struct compile *compile)
{
    return compile->object && path_is_file(compile->object) &&
           twins_are_writable(compile->launch->folder);
}

static bool begin_twins(const struct compile *compile, struct buffer *object, struct twins *twins)
{
    if (!file_read(compile->object, object))
        return false;
    *twins = twins_of(compile->launch->folder, object->bytes, object->size);
    return twins_begin(twins, &compile->typed);
}

/* For an object that takes no part in LTO. An earlier one with the same bytes may have. */
static bool note_machine_code(const struct compile *compile)
{
    struct buffer object = {0};
    struct twins twins;
    if (!keeps_twins(compile))
        return true;
    bool ok = begin_twins(compile, &object, &twins);
    if (ok) {
        unlink(twin_path(&twins, TWIN_LTO));
        unlink(twin_path(&twins, TWIN_LIBRARY));
    }
    buffer_free(&object);
    return ok;
}

static struct attempt compile_as_typed(const struct compile *compile, const char *reason)
{
    const struct launch *launch = compile->launch;
    struct strings command = typed_command(launch, &launch->cmdline);
    /* The stage's linker could not read the typed compiler's LTO. */
    if (compile->object && launch->cmdline.lto &&
        !cmdline_has(&launch->cmdline, LIST("-emit-llvm")))
        strings_add(&command, "-fno-lto");
    struct attempt result = attempt(&command);
    if (result.status != 0)
        return result;
    count_fallback(launch, launch->cmdline.sources.count, reason);
    if (lasting_object(compile))
        journal_typed_object(launch->folder, compile->object);
    if (!note_machine_code(compile))
        attempt_fail(&result);
    return result;
}

struct attempt attempt_parsed(const struct launch *launch, const struct strings *command,
                              const char *digest)
{
    const struct stage *stage = &launch->stage;
    if (!stage->parsed || stage->compiler.kind != COMPILER_CLANG ||
        access(stage->parsed, W_OK) != 0)
        return attempt(command);
    struct habits compiler = {.program = command->at[0], .folder = launch->folder};
    struct parsed_compile parsed = {stage->parsed, command->at,
                                    habits_ask(&compiler, LIST("--version")), .digest = digest};
    enum parsed_outcome outcome = parsed_run(&parsed);
    if (outcome == PARSED_DONE) {
        journal_saving(launch->folder, parsed.seconds_saved);
        return (struct attempt){.messages = parsed.messages};
    }
    struct attempt result = attempt(command);
    if (result.status == 0 && outcome == PARSED_FAILED)
        count_fallback(launch, 0, "it did not compile from a kept parse, and was parsed again");
    else if (result.status == 0)
        parsed_note_header(&parsed);
    return result;
}

/* distcc keeps a command with -fprofile-use here, since gcc would go on without a profile that a
 * host lacks. clang fails instead, and distcc then compiles here, so clang gets its other spelling.
 */
static struct attempt attempt_on_farm(const struct launch *launch, const struct strings *command)
{
    struct strings wrapped = {0};
    strings_add(&wrapped, launch->distcc);
    for (size_t i = 0; i < command->count; i++) {
        const char *profile = text_after(command->at[i], "-fprofile-use=");
        strings_add(&wrapped, profile && launch->stage.compiler.kind == COMPILER_CLANG
                                  ? text_format("-fprofile-instr-use=%s", profile)
                                  : command->at[i]);
    }
    return attempt(&wrapped);
}

static struct attempt attempt_staged(const struct compile *compile, unsigned options)
{
    const struct launch *launch = compile->launch;
    struct strings command = staged_command(launch, &launch->cmdline, options);
    for (size_t i = 0; i < compile->pins.count; i++)
        strings_extend(&command, LIST("-mllvm", pin_option(compile->pins.at[i])));
    strings_extend(&command, compile->shelved.rule_flags.at);
    struct attempt result = launch->distcc
                                ? attempt_on_farm(launch, &command)
                                : attempt_parsed(launch, &command, compile->meaning.digest);
    result.options = options;
    return result;
}

static bool guard_initialisers(struct launch *launch)
{
    const char *guard = initialiser_guard(&launch->typed_habits, &launch->staged_habits);
    if (guard) /* The command may spell its target otherwise, and clang would warn. */
        strings_extend(&launch->stage.compile, LIST("-Xclang", "-mlink-bitcode-file", "-Xclang",
                                                    guard, "-Wno-linker-warnings"));
    return guard;
}

/* False if pins will not do. */
static bool find_pins(struct compile *compile)
{
    const struct launch *launch = compile->launch;
    const struct cmdline *cmdline = &launch->cmdline;
    struct strings command = {0};
    strings_add(&command, launch->staged_habits.program);
    strings_extend(&command,
                   rewrite_for_source(&launch->stage, cmdline, cmdline->sources.at[0]).at);
    strings_extend(&command,
                   LIST("-S", "-emit-llvm", "-g0", "-Xclang", "-disable-llvm-passes", "-o", "-"));
    const char *ir = command_output(command_within_limits(&command).at);
    if (!ir)
        return false;
    compile->pins = pins_from_ir(ir);
    return !initialisers_reach_pins(ir, &compile->pins) || guard_initialisers(compile->launch);
}

static bool has_fat_objects(const struct stage *stage)
{
    return stage->compiler.major >= dialect_of(stage->compiler.kind)->first_with_fat_objects;
}

/* Each of these leaves machine code alone in the object, and the rest in `twin`. */

static bool split_clang_object(const char *path, struct buffer *twin)
{
    struct buffer fat = {0}, plain = {0};
    struct object object;
    bool ok = file_read(path, &fat);
    object_open(&object, fat.bytes, fat.size);
    size_t index = object_find_section(&object, LIST(".llvm.lto"));
    if (index) {
        Elf64_Shdr section = object_section(&object, index);
        buffer_add(twin, fat.bytes + section.sh_offset, section.sh_size);
        object_copy_without(&object, index, &plain);
        ok = file_write(path, plain.bytes, plain.size, OUTPUT_CACHED);
    }
    buffer_free(&fat);
    buffer_free(&plain);
    return ok;
}

static bool split_gcc_object(const struct compile *compile, struct buffer *twin)
{
    const char *answer =
        habits_ask(&compile->launch->staged_habits, LIST("-print-prog-name=objcopy"));
    const char *objcopy = text_copy(answer, strcspn(answer, "\n"));
    struct process strip = {
        .argv = LIST(objcopy, "-R", ".gnu.lto_*", "-R", ".gnu.debuglto_*", compile->object)};
    return file_read(compile->object, twin) && process_run(&strip);
}

static bool compile_again_without_lto(const struct compile *compile, unsigned options,
                                      struct buffer *twin)
{
    if (!file_read(compile->object, twin))
        return false;
    struct attempt again = attempt_staged(compile, options | REWRITE_NO_LTO);
    return again.status == 0 || fail("%s", buffer_text(&again.messages));
}

/* `twin` is the LTO form as it was compiled. It may suit only one kind of link. */
static bool write_lto_twins(const struct compile *compile, const struct twins *twins,
                            const struct buffer *machine_code, const struct buffer *twin)
{
    struct object object;
    object_open(&object, machine_code->bytes, machine_code->size);
    bool across = compile->meaning.interposition == INTERPOSITION_ACROSS;
    struct strings pins = across ? pins_from_object(&object) : compile->pins;
    /* A program's code takes its functions for final, which in a library they are not. */
    if (!compile->meaning.for_library)
        return twin_write(twins, TWIN_LIBRARY, &(struct buffer){0}) &&
               twin_write(twins, TWIN_LTO, twin);
    if (!pins.count) {
        unlink(twin_path(twins, TWIN_LIBRARY));
        return twin_write(twins, TWIN_LTO, twin);
    }
    enum twin_kind as_compiled = across ? TWIN_LTO : TWIN_LIBRARY;
    if (!twin_write(twins, as_compiled, twin))
        return false;
    struct buffer changed = {0};
    if (!pins_change(&compile->launch->stage.compiler, twin_path(twins, as_compiled), &pins, across,
                     &changed)) {
        changed.size = 0;
        count_fallback(compile->launch, 0,
                       "LTO does not inline its exported functions, because LLVM's opt failed");
    }
    bool ok = across ? twin_write(twins, TWIN_LIBRARY, &changed)
                     : twin_write(twins, TWIN_LTO, changed.size ? &changed : twin);
    buffer_free(&changed);
    return ok;
}

static bool split_object(const struct compile *compile, unsigned options, struct buffer *twin)
{
    const struct stage *stage = &compile->launch->stage;
    if (!has_fat_objects(stage))
        return compile_again_without_lto(compile, options, twin);
    return stage->compiler.kind == COMPILER_GCC ? split_gcc_object(compile, twin)
                                                : split_clang_object(compile->object, twin);
}

/* libtool and CMake compile a source with -fPIC and without. The machine code may come out alike
 * though the twins do not, so a library's object gets some padding that tells the two apart. */
static bool mark_for_library(const struct compile *compile)
{
    static const char padding[8];
    return !compile->meaning.for_library || file_append(compile->object, padding, sizeof padding);
}

static bool finish_object(const struct compile *compile, unsigned options)
{
    if (!compile->object || !path_is_file(compile->object))
        return true;
    struct buffer object = {0}, twin = {0};
    struct twins twins;
    bool lacks_unique = launch_wants_unique(compile->launch) &&
                        compile->launch->stage.compiler.kind == COMPILER_CLANG;
    bool ok = (!compile->has_twin || split_object(compile, options, &twin)) &&
              (!lacks_unique || unique_mark_object(compile->object));
    if (ok && twin.size)
        ok = mark_for_library(compile) && begin_twins(compile, &object, &twins) &&
             write_lto_twins(compile, &twins, &object, &twin);
    else if (ok)
        ok = note_machine_code(compile);
    buffer_free(&object);
    buffer_free(&twin);
    return ok;
}

static struct attempt counted(const struct compile *compile, struct attempt result)
{
    const struct launch *launch = compile->launch;
    const struct stage *stage = &launch->stage;
    if (stage->census.count) {
        struct strings functions =
            census_take(stage, &launch->cmdline, is_cxx_name(launch->name), &result.messages);
        journal_census(launch->folder, &functions);
    }
    if (compile->object && !launch->repeated)
        journal_compile(launch->folder, 1, !launch->cmdline.optimization, lasting_object(compile));
    if (stage->lto && compile->object && compile->meaning.without_lto)
        count_fallback(launch, 0, compile->meaning.without_lto);
    return result;
}

static struct attempt finish(const struct compile *compile, struct attempt result)
{
    if (!finish_object(compile, result.options)) {
        unlink(compile->object);
        attempt_fail(&result);
        return result;
    }
    shelf_put(&compile->shelved, buffer_text(&result.messages));
    return counted(compile, result);
}

/* Returns the options for the compile. */
static unsigned choose_lto(struct compile *compile)
{
    const struct launch *launch = compile->launch;
    const struct stage *stage = &launch->stage;
    /* A slim object has no twin in which to set pins. */
    if (stage->slim && compile->meaning.interposition == INTERPOSITION_ACROSS &&
        !compile->meaning.without_lto)
        compile->meaning.without_lto =
            "it was left out of LTO, because it may go into a shared library";
    if (!stage->lto || compile->meaning.without_lto)
        return REWRITE_NO_LTO;
    if (stage->slim || (launch->bitcode_only && !compile->meaning.seen_by_link) || !compile->object)
        return 0;
    compile->has_twin = twins_are_writable(launch->folder);
    return !compile->has_twin ? REWRITE_NO_LTO : has_fat_objects(stage) ? REWRITE_FAT : 0;
}

/* Returns why the source must be compiled as typed, or NULL. */
static const char *prepare(struct compile *compile)
{
    struct launch *launch = compile->launch;
    struct translation translation = launch_translation(launch);
    const char *obstacle = meaning_obstacle(&translation, &launch->stage);
    if (obstacle)
        return obstacle;
    compile->meaning = meaning_of_compile(&translation, &launch->stage);
    if (compile->meaning.as_typed)
        return compile->meaning.as_typed;
    if (compile->meaning.unoptimized) {
        strings_add(&launch->cmdline.words, "-O0");
        launch->cmdline = cmdline_parse(launch->cmdline.words.at);
        count_fallback(
            launch, 0,
            "it has no -O option and uses signals, threads or setjmp, so it stays unoptimised");
    }
    struct hook_call call = launch_hook_call(launch);
    hooks_before(&call);
    return NULL;
}

static void find_on_shelf(struct compile *compile, unsigned options)
{
    const struct launch *launch = compile->launch;
    struct strings command = staged_command(launch, &launch->cmdline, options);
    compile->shelved = (struct shelved){launch->folder, compile->object, &compile->typed,
                                        .is_passing = !lasting_object(compile)};
    shelf_find(&compile->shelved, launch->stage.shelf, &launch->cmdline, &command,
               compile->meaning.digest);
}

struct attempt launch_compile(struct launch *launch)
{
    const struct cmdline *cmdline = &launch->cmdline;
    struct compile compile = {launch, typed_command(launch, cmdline), .object = NULL};
    if (cmdline->sources.count && cmdline->action == ACTION_COMPILE)
        compile.object = cmdline_object(cmdline, cmdline->sources.at[0]);
    if (launch->distcc) /* The repository is this machine's. */
        launch->stage.repository = NULL;
    const char *obstacle = prepare(&compile);
    if (obstacle)
        return compile_as_typed(&compile, obstacle);
    unsigned options = choose_lto(&compile);
    struct attempt first = {0};
    find_on_shelf(&compile, options);
    if (shelf_take(&compile.shelved, &first.messages))
        return counted(&compile, first);
    if (compile.meaning.interposition == INTERPOSITION_ALWAYS && compile.object &&
        !find_pins(&compile))
        strings_add(&launch->stage.defaults, "-fsemantic-interposition");
    first = attempt_staged(&compile, options);
    if (first.status == 0)
        return finish(&compile, first);
    if (first.final)
        return first;

    struct strings check = {0};
    strings_extend(&check, compile.typed.at);
    strings_extend(&check, LIST("-fsyntax-only", "-Wno-unused-command-line-argument"));
    struct attempt next = compile.object ? attempt(&check) : (struct attempt){0};
    if (next.status != 0)
        return next;
    next = attempt_staged(&compile, options | REWRITE_LENIENT);
    if (next.status == 0)
        return finish(&compile, next);
    return next.final ? next : compile_as_typed(&compile, failure_reason(launch, "compile", &next));
}
