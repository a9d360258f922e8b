/* An entry is KEY.bc and its receipt, KEY. KEY is a hash of the front end's command and of what the
 * preprocessor makes of the source now, which tells of new headers and of the time. The receipt's
 * files count too, since debug information and warnings depend on their columns. */
#include "toolchain/parsed.h"

#include "base/io/file.h"
#include "base/io/path.h"
#include "base/system/process.h"
#include "toolchain/cmdline.h"
#include "toolchain/compiler.h"
#include "toolchain/files/fields.h"
#include "toolchain/receipt.h"

#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

/* These act only on the optimiser and what follows it. */
static const char *const back_end_options[] = {
    "-fprofile-generate*",
    "-fcs-profile-generate*",
    "-fprofile-use=*",
    "-fprofile-update=*",
    "-flto=*",
    "-f*fat-lto-objects",
    "-fpass-plugin=*",
    "-mllvm",
    "-Wno-backend-plugin",
    NULL,
};

/* With these the front end reads or writes other files, or tells the back end more than bitcode
 * holds. */
static const char *const unfit_options[] = {
    "-save-temps*",
    "-emit-llvm",
    "-fembed*",
    "-ftime-*",
    "-fsave-*",
    "-R*",
    "-MJ*",
    "-Wp,-M*",
    "--serialize-*",
    "-f*module*",
    "-fplugin*",
    "-fsanitize*",
    "-f*profile-*",
    "-fxray*",
    "-f*coverage*",
    "--coverage",
    "-Ofast",
    "-f*fast-math",
    "-f*-math-o*",
    "-f*finite-math*",
    "-ffp-[!c]*",
    "-ffp-contract=fast*",
    "-fno-honor-*",
    "-fopenmp*",
    "-f*lto*",
    "-f*vtables",
    "-f*record-*",
    "-gsplit-dwarf*",
    "-fno-integrated-as",
    "-no-integrated-as",
    "-fstack-usage",
    "-f*-exceptions=*",
    NULL,
};

static const char *const tolerant_options[] = {"-Qunused-arguments", "-Wno-unknown-warning-option",
                                               "-Wno-ignored-optimization-argument", NULL};

/* Profile flags define macros that start so. */
static const char PROFILE_MACROS[] = "__LLVM_INSTR_PROFILE_";

struct halves {
    struct strings front, back;
    const char *rule_path; /* where the command wants its make rule, or NULL */
    size_t source;         /* its place in `back` */
};

/* Whether the option at this place is either half of "-Xclang -mllvm -Xclang OPTION". */
static bool is_plugin_option(const struct cmdline *cmdline, size_t i)
{
    const char *const *words = cmdline->words.at;
    return text_equal(words[i], "-Xclang") && words[i + 1] &&
           (text_equal(words[i + 1], "-mllvm") ||
            (i > 1 && text_equal(words[i - 1], "-mllvm") && text_equal(words[i - 2], "-Xclang")));
}

static bool split(const char *const *command, struct halves *halves)
{
    struct cmdline cmdline = cmdline_parse(command + 1);
    if (cmdline.action != ACTION_COMPILE || cmdline.sources.count != 1 || cmdline.headers ||
        cmdline.foreign_sources || cmdline.had_response_file || !cmdline.output ||
        text_matches(cmdline.sources.at[0], LIST("-", "/dev/*", "*.i", "*.ii")))
        return false;
    strings_add(&halves->front, command[0]);
    strings_add(&halves->back, command[0]);
    for (size_t i = 0; i < cmdline.words.count; i++) {
        const char *word = cmdline.words.at[i];
        bool is_value = cmdline.roles[i] == WORD_VALUE;
        const char *option =
            is_value || cmdline.roles[i] == WORD_OPTION ? cmdline.words.at[i - is_value] : "";
        if (!text_matches(option, back_end_options) && !is_plugin_option(&cmdline, i - is_value)) {
            if (text_matches(option, unfit_options))
                return false;
            strings_add(&halves->front, word);
        }
        if (cmdline.roles[i] == WORD_SOURCE) {
            strings_extend(&halves->back, LIST("-Qunused-arguments", "-x", "ir"));
            halves->source = halves->back.count;
        }
        strings_add(&halves->back, word);
    }
    if (!cmdline_has(&cmdline, LIST("-MT*", "-MQ*")))
        strings_extend(&halves->front, LIST("-MQ", cmdline.output));
    halves->rule_path = rule_path_of(&cmdline, cmdline.output);
    return true;
}

static const char *hash_text(struct buffer *bytes)
{
    const char *hash = fields_digest(bytes->bytes, bytes->size);
    buffer_free(bytes);
    return hash;
}

/* A hash of the preprocessed source and of its precompiled headers, or NULL. */
static const char *hash_preprocessed(const struct strings *front)
{
    struct cmdline cmdline = cmdline_parse(front->at + 1);
    struct strings command = {0};
    struct buffer text = {0};
    strings_add(&command, front->at[0]);
    strings_extend(&command, cmdline_for_source(&cmdline, cmdline.sources.at[0]).at);
    strings_extend(&command, LIST("-E", "-w"));
    bool ok = process_capture(&(struct process){.argv = command.at, .log = "/dev/null"}, &text);
    for (size_t i = 1; ok && i < command.count; i++) {
        const char *word = command.at[i], *joined = text_after(word, "-include");
        const char *header = joined ? joined : word;
        for (const char *const *ending = LIST("", ".pch", ".gch"); ok && *ending; ending++) {
            const char *path = text_format("%s%s", header, *ending);
            bool is_precompiled = **ending || text_equal(command.at[i - 1], "-include-pch") ||
                                  text_matches(path, LIST("*.[pg]ch"));
            if (is_precompiled && path_is_file(path))
                ok = file_read(path, &text);
        }
    }
    const char *hash = hash_text(&text);
    return ok ? hash : NULL;
}

static const char *key_of(const struct strings *front, const char *preprocessed)
{
    struct buffer key = {0};
    struct stat compiler = {0};
    stat(front->at[0], &compiler);
    buffer_printf(&key, "%lld %lld %d", (long long)compiler.st_size, (long long)compiler.st_mtime,
                  is_cxx_name(path_name(front->at[0])));
    /* A stage's defaults must not set it apart from the build as typed. */
    const char *level = NULL;
    for (size_t i = 1; i < front->count; i++)
        if (text_starts(front->at[i], "-O"))
            level = front->at[i];
        else if (!text_matches(front->at[i], tolerant_options))
            fields_add(&key, front->at[i], NULL);
    fields_add(&key, path_absolute("."), LIST(level));
    fields_add(&key, preprocessed, LIST(getenv("CCC_OVERRIDE_OPTIONS")));
    return hash_text(&key);
}

static bool make_entry(const char *receipt, const char *bitcode, struct strings *front,
                       parsed_runner *run, const char **rule, struct buffer *messages)
{
    const char *rule_path = text_format("%s.d", receipt);
    struct buffer text = {0};
    /* The order of each value's uses steers the optimiser. */
    strings_extend(front, LIST("-emit-llvm", "-Xclang", "-disable-llvm-passes", "-Xclang",
                               "-emit-llvm-uselists", "-Qunused-arguments", "-MD", "-MF", rule_path,
                               "-o", bitcode));
    struct timespec start;
    clock_gettime(CLOCK_REALTIME, &start);
    unlink(receipt);
    bool ok = run(front->at, messages) && file_read(rule_path, &text);
    *rule = buffer_finish(&text);
    unlink(rule_path);
    return ok && receipt_write(receipt, *rule, buffer_text(messages), start, PROFILE_MACROS);
}

enum parsed_outcome parsed_compile(const char *folder, const char *const *command,
                                   parsed_runner *run, struct buffer *messages)
{
    struct halves halves = {0};
    if (!split(command, &halves))
        return PARSED_UNFIT;
    const char *preprocessed = hash_preprocessed(&halves.front);
    if (!preprocessed)
        return PARSED_FAILED;
    const char *receipt = path_join(folder, key_of(&halves.front, preprocessed)), *rule;
    const char *bitcode = halves.back.at[halves.source] = text_format("%s.bc", receipt);
    if ((receipt_holds(receipt, &rule, messages) ||
         make_entry(receipt, bitcode, &halves.front, run, &rule, messages)) &&
        run(halves.back.at, messages) &&
        (!halves.rule_path || file_write_text(halves.rule_path, rule)))
        return PARSED_DONE;
    unlink(receipt);
    unlink(bitcode);
    buffer_free(messages);
    return PARSED_FAILED;
}
