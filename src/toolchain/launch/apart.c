/* A command with several sources, or with sources and a link, runs as one compile for each source
 * and then a link. What one file cannot do then costs only that file. */
#include "base/io/folder.h"
#include "base/io/path.h"
#include "toolchain/launch/launch.h"

#include <string.h>

static bool is_compiled(const struct cmdline *cmdline, size_t i)
{
    enum word_role role = cmdline->roles[i];
    return role == WORD_SOURCE || role == WORD_HEADER || role == WORD_FOREIGN;
}

/* The files that a compile writes beside its object keep the names that the whole command gives. */
static void name_side_files(const struct launch *launch, struct strings *words)
{
    const struct cmdline *whole = launch->whole;
    const char *output = whole->output ? whole->output : "a";
    const struct compiler *compiler = &launch->stage.compiler;
    bool has_side_files = compiler->kind == COMPILER_GCC ||
                          (compiler->major >= 17 && cmdline_has(whole, LIST("-gsplit-dwarf*")));
    if (has_side_files && !cmdline_has(whole, LIST("-dumpdir")))
        strings_extend(words, LIST("-dumpdir", text_format("%s-", output)));
    if (!cmdline_has(whole, LIST("-MD", "-MMD")))
        return;
    const char *dot = strrchr(path_name(output), '.');
    if (!cmdline_has(whole, LIST("-MF*")))
        strings_extend(
            words,
            LIST("-MF", text_format("%.*s.d", (int)(dot ? (size_t)(dot - output) : strlen(output)),
                                    output)));
    if (!cmdline_has(whole, LIST("-M[TQ]*")))
        strings_extend(words, LIST("-MQ", output));
}

/* `object` is NULL if the whole command does not link. */
static struct attempt compile_part(struct launch part, size_t input, const char *object)
{
    const struct cmdline *whole = part.whole;
    struct strings words = cmdline_for_input(whole, whole->words.at[input]);
    strings_add(&words, whole->action == ACTION_ASSEMBLY ? "-S" : "-c");
    if (object && whole->roles[input] != WORD_HEADER) {
        strings_extend(&words, LIST("-o", object));
        name_side_files(&part, &words);
    }
    part.cmdline = cmdline_parse(words.at);
    struct attempt result = {0};
    if (whole->roles[input] == WORD_FOREIGN) {
        struct strings command = typed_command(&part, &part.cmdline);
        return attempt(&command);
    }
    if (launch_load(&part))
        return launch_compile(&part);
    attempt_fail(&result);
    return result;
}

static void add_outcome(struct attempt *total, struct attempt part)
{
    buffer_add(&total->messages, part.messages.bytes, part.messages.size);
    buffer_free(&part.messages);
    total->status = total->status ? total->status : part.status;
    total->final |= part.final;
}

/* Leaves in `link` the whole command's words, with the objects in place of what was compiled. */
static struct attempt compile_parts(const struct launch *part, const char *scratch,
                                    struct strings *link)
{
    const struct cmdline *whole = part->whole;
    struct attempt total = {0};
    for (size_t i = 0; !total.final && i < whole->words.count; i++) {
        const char *word = whole->words.at[i];
        if (!is_compiled(whole, i)) {
            if (!text_starts(whole->words.at[i - (whole->roles[i] == WORD_VALUE)], "-x"))
                strings_add(link, word);
            continue;
        }
        /* gcc names a profile after the object, so each keeps its source's name. */
        const char *folder = scratch ? text_format("%s/%zu", scratch, i) : NULL;
        const char *object = folder ? path_join(folder, cmdline_object(whole, word)) : NULL;
        if (folder && !folder_make(folder))
            attempt_fail(&total);
        else
            add_outcome(&total, compile_part(*part, i, object));
        if (object && whole->roles[i] != WORD_HEADER)
            strings_add(link, object);
    }
    return total;
}

/* `*compiled` tells whether it came as far as the link. */
static struct attempt compile_and_link(struct launch part, const char *scratch, bool *compiled)
{
    struct strings words = {0};
    struct attempt total = compile_parts(&part, scratch, &words);
    *compiled = total.status == 0;
    if (!*compiled || !scratch)
        return total;
    part.cmdline = cmdline_parse(words.at);
    if (launch_load(&part))
        add_outcome(&total, launch_link(&part));
    else
        attempt_fail(&total);
    return total;
}

struct attempt launch_apart(const struct launch *launch)
{
    struct launch part = *launch;
    struct attempt result = {0};
    bool links = launch->cmdline.action == ACTION_LINK, compiled;
    const char *scratch = links ? folder_make_temporary() : NULL;
    if (links && !scratch) {
        attempt_fail(&result);
        return result;
    }
    struct translation translation = launch_translation(launch);
    part.whole = &launch->cmdline;
    part.bitcode_only = links && launch->stage.lto && link_takes_bitcode(part.whole) &&
                        !meaning_obstacle(&translation, &launch->stage);
    result = compile_and_link(part, scratch, &compiled);
    if (result.status != 0 && compiled && part.bitcode_only && !result.final) {
        part.bitcode_only = false;
        part.repeated = true;
        result = compile_and_link(part, scratch, &compiled);
    }
    if (scratch)
        folder_remove(scratch);
    return result;
}
