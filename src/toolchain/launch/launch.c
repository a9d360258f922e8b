#include "toolchain/launch/launch.h"

#include "base/io/file.h"
#include "base/io/path.h"
#include "base/system/process.h"
#include "toolchain/launch/shelf.h"
#include "toolchain/rewrite.h"

#include <signal.h>
#include <string.h>
#include <unistd.h>

/* The typed command needs less room, so it might pass, and a full disk would choose the code. */
static bool ran_out_of_room(const char *messages)
{
    return text_tells_of_full_disk(messages) ||
           strstr(messages, strsignal(SIGBUS)); /* lld writes through a mapping. */
}

void attempt_fail(struct attempt *result)
{
    buffer_printf(&result->messages, "temper: %s\n", failure_text());
    result->status = result->status ? result->status : 1;
    result->final = ran_out_of_room(failure_text());
}

struct attempt attempt(const struct strings *command)
{
    struct attempt result = {0};
    struct process process = {.argv = command_within_limits(command).at,
                              .errors = &result.messages};
    if (process_start(&process))
        process_wait(&process, -1);
    else
        attempt_fail(&result);
    result.status = process.status;
    result.final =
        result.status && (process.signal || ran_out_of_room(buffer_text(&result.messages)));
    return result;
}

static const char *staged_driver(const struct launch *launch)
{
    const struct compiler *compiler = &launch->stage.compiler;
    return is_cxx_name(launch->name) && compiler->cxx ? compiler->cxx : compiler->cc;
}

struct strings staged_command(const struct launch *launch, const struct cmdline *cmdline,
                              unsigned options)
{
    struct strings command = {0};
    options |= launch->typed_habits.kind == COMPILER_GCC ? REWRITE_FOR_GCC : 0;
    strings_add(&command, staged_driver(launch));
    strings_extend(&command, rewrite_arguments(&launch->stage, cmdline, options).at);
    /* LLVM takes each % in the path of an output for a random character of its temporary name. */
    const char *inside = cmdline->output && strchr(cmdline->output, '%')
                             ? path_inside(cmdline->output, path_folder(path_absolute(".")))
                             : NULL;
    for (size_t i = 0; inside && i < command.count; i++)
        if (command.at[i] == cmdline->output)
            command.at[i] = inside;
    return command;
}

struct strings typed_command(const struct launch *launch, const struct cmdline *cmdline)
{
    struct strings command = {0};
    strings_add(&command, launch->typed);
    strings_extend(&command, cmdline->words.at);
    return command;
}

int conclude(const struct attempt *result)
{
    write_all(STDERR_FILENO, result->messages.bytes, result->messages.size);
    return result->status;
}

const char *failure_reason(const struct launch *launch, const char *verb, struct attempt *failed)
{
    const char *reason = text_format("%s could not %s it", launch->stage.compiler.name, verb);
    struct strings lines = strings_split(buffer_text(&failed->messages), "\n");
    for (size_t i = 0; i < lines.count; i++) {
        const char *inside = path_inside(lines.at[i], launch->stage.root);
        if (text_matches(lines.at[i],
                         LIST("*error: *", "*undefined reference*", "*multiple definition*")))
            return text_format("%s: %.200s", reason, inside ? inside : lines.at[i]);
    }
    return reason;
}

static void drop_runtime(struct strings *flags)
{
    struct strings kept = {0};
    for (size_t i = 0; i < flags->count; i++)
        if (!text_matches(flags->at[i], LIST("/*", "-Wl,--wrap=*")))
            strings_add(&kept, flags->at[i]);
    *flags = kept;
}

/* A gcc builds for one target, so a cross gcc of the same version takes the stage's flags itself.
 * What temper would link into a program is for this machine alone. */
static void adapt_to_target(struct launch *launch)
{
    struct stage *stage = &launch->stage;
    bool cross = !habits_share_target(&launch->typed_habits, &launch->staged_habits);
    if (cross && stage->compiler.kind == COMPILER_GCC &&
        launch->typed_habits.kind == COMPILER_GCC &&
        stage->compiler.major == launch->typed_habits.major) {
        stage->compiler.cc = stage->compiler.cxx = launch->typed;
        launch->staged_habits = launch->typed_habits;
    }
    if (cross || cmdline_has(&launch->cmdline, LIST("-m32", "-mx32"))) {
        drop_runtime(&stage->link_dynamic);
        drop_runtime(&stage->link_static);
        drop_runtime(&stage->link_library);
    }
}

bool launch_load(struct launch *launch)
{
    if (!stage_load(launch->folder, &launch->stage))
        return false;
    if (!habits_learn(launch->typed, launch->folder, &launch->typed_habits))
        return fail("'%s' is neither gcc nor clang", launch->name);
    if (!habits_learn(staged_driver(launch), launch->folder, &launch->staged_habits))
        return fail("%s does not run", launch->stage.compiler.name);
    adapt_to_target(launch);
    shelf_open(&launch->stage, &launch->cmdline);
    return true;
}

struct translation launch_translation(const struct launch *launch)
{
    const struct cmdline *whole = launch->whole;
    return (struct translation){&launch->cmdline, launch->typed_habits, launch->staged_habits,
                                is_cxx_name(launch->name),
                                .for_program = whole && whole->action == ACTION_LINK &&
                                               !whole->shared && !whole->relocatable};
}

struct hook_call launch_hook_call(struct launch *launch)
{
    return (struct hook_call){&launch->stage, &launch->cmdline, .folder = launch->folder,
                              .cxx = is_cxx_name(launch->name)};
}

bool launch_wants_unique(const struct launch *launch)
{
    return launch->typed_habits.kind == COMPILER_GCC &&
           !text_starts(cmdline_last(&launch->cmdline, LIST("-f*gnu-unique")), "-fno-");
}
