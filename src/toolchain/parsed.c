/* An entry is KEY.bc and its receipt, KEY. KEY is a hash of the front end's command and of what the
 * preprocessor makes of the source now, which tells of new headers and of the time. The receipt's
 * files count too, since debug information and warnings depend on their columns.
 *
 * A precompiled header holds times and its stage's flags, so its bytes differ in each build. The
 * file DIGEST.header, named after those bytes, gives the KEY of its command to stand for them. */
#include "toolchain/parsed.h"

#include "base/io/file.h"
#include "base/io/input.h"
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

/* With these the front end tells the back end more than bitcode holds. */
static const char *const unfit_options[] = {
    // clang-format off
    "-emit-llvm", "-fembed*", "-R*", "-fsanitize*", "-f*profile-*", "-fxray*", "-f*coverage*",
    "--coverage", "-Ofast", "-f*fast-math", "-f*-math-o*", "-f*finite-math*", "-ffp-[!c]*",
    "-ffp-contract=fast*", "-fno-honor-*", "-fopenmp*", "-f*lto*", "-f*vtables",
    "-fno-integrated-as", "-no-integrated-as", "-f*-exceptions=*", NULL,
    // clang-format on
};

static const char *const tolerant_options[] = {"-Qunused-arguments", "-Wno-unknown-warning-option",
                                               "-Wno-ignored-optimization-argument", NULL};

/* Profile flags define macros that start so. */
static const char PROFILE_MACROS[] = "__LLVM_INSTR_PROFILE_";

struct halves {
    struct strings front, back;
    size_t source; /* its place in `back` */
};

/* Whether the option at this place is either half of "-Xclang -mllvm -Xclang OPTION". */
static bool is_plugin_option(const struct cmdline *cmdline, size_t i)
{
    const char *const *words = cmdline->words.at;
    return text_equal(words[i], "-Xclang") && words[i + 1] &&
           (text_equal(words[i + 1], "-mllvm") ||
            (i > 1 && text_equal(words[i - 1], "-mllvm") && text_equal(words[i - 2], "-Xclang")));
}

/* Of the words that go straight to the compiler proper, only these are known to suit both halves.
 */
static bool is_for_precompiled_header(const char *word)
{
    return word[0] != '-' || text_matches(word, LIST("-include", "-*-pch", "-fno-pch-timestamp"));
}

static bool split(const struct parsed_compile *compile, const struct cmdline *cmdline,
                  const char *output, struct halves *halves)
{
    if (!compile->digest || cmdline->action != ACTION_COMPILE || cmdline->had_response_file)
        return false;
    strings_add(&halves->front, compile->command[0]);
    strings_add(&halves->back, compile->command[0]);
    for (size_t i = 0; i < cmdline->words.count; i++) {
        const char *word = cmdline->words.at[i];
        bool is_value = cmdline->roles[i] == WORD_VALUE;
        const char *option =
            is_value || cmdline->roles[i] == WORD_OPTION ? cmdline->words.at[i - is_value] : "";
        if (!text_matches(option, back_end_options) && !is_plugin_option(cmdline, i - is_value)) {
            if (text_matches(option, unfit_options) || text_matches(option, unreceipted_options) ||
                (text_equal(option, "-Xclang") && is_value && !is_for_precompiled_header(word)))
                return false;
            if (!text_matches(option, LIST("-MD", "-MF*"))) /* The parse has its own. */
                strings_add(&halves->front, word);
        }
        if (cmdline->roles[i] == WORD_SOURCE) {
            strings_extend(&halves->back, LIST("-Qunused-arguments", "-x", "ir"));
            halves->source = halves->back.count;
        }
        strings_add(&halves->back, word);
    }
    if (!cmdline->output)
        strings_extend(&halves->back, LIST("-o", output));
    if (!cmdline_has(cmdline, LIST("-MT*", "-MQ*")))
        strings_extend(&halves->front, LIST("-MQ", output));
    return true;
}

/* NULL if the precompiled header cannot be read. */
static const char *header_note_path(const char *folder, const char *header)
{
    struct input file = {0};
    if (!input_open(&file, header))
        return NULL;
    const char *digest = fields_digest(file.bytes, file.size);
    input_close(&file);
    return text_format("%s/%s.header", folder, digest);
}

/* The files that the word at this place may lead clang to read as precompiled headers. */
static struct strings precompiled_headers(const struct strings *front, size_t i)
{
    struct strings paths = {0};
    const char *word = front->at[i], *before = front->at[i - 1];
    const char *included = text_equal(before, "-include") ? word : text_after(word, "-include");
    if (text_equal(before, "-Xclang") && i > 2) /* CMake's way */
        before = front->at[i - 2];
    if (text_equal(before, "-include-pch") || (included && text_matches(word, LIST("*.[pg]ch"))))
        strings_add(&paths, included ? included : word);
    else if (included)
        strings_extend(&paths,
                       LIST(text_format("%s.pch", included), text_format("%s.gch", included)));
    return paths;
}

static void add_precompiled_headers(struct buffer *key, const char *folder,
                                    const struct strings *front)
{
    for (size_t i = 1; i < front->count; i++) {
        struct strings paths = precompiled_headers(front, i);
        for (size_t j = 0; j < paths.count; j++) {
            const char *note =
                path_is_file(paths.at[j]) ? header_note_path(folder, paths.at[j]) : NULL;
            const char *command = note ? file_text(note) : NULL;
            if (note)
                fields_add(key, command ? command : path_name(note), NULL);
        }
    }
}

static const char *key_of(const struct parsed_compile *compile, const struct strings *front)
{
    struct buffer key = {0};
    fields_add(&key, compile->version, LIST(is_cxx_name(path_name(front->at[0])) ? "c++" : "c"));
    /* A stage's defaults must not set it apart from the build as typed. */
    const char *level = NULL;
    for (size_t i = 1; i < front->count; i++)
        if (text_starts(front->at[i], "-O"))
            level = front->at[i];
        else if (!text_matches(front->at[i], tolerant_options))
            fields_add(&key, front->at[i], NULL);
    fields_add(&key, path_absolute("."), LIST(level));
    fields_add(&key, compile->digest, LIST(getenv("CCC_OVERRIDE_OPTIONS")));
    add_precompiled_headers(&key, compile->folder, front);
    const char *digest = fields_digest(key.bytes, key.size);
    buffer_free(&key);
    return digest;
}

static bool run_half(const struct strings *command, struct buffer *messages, double *cpu_seconds)
{
    struct process half = {.argv = command_within_limits(command).at, .errors = messages};
    bool ok = process_run(&half);
    *cpu_seconds = half.user_seconds + half.system_seconds;
    return ok;
}

static enum parsed_outcome parse(const char *path, const char *bitcode, struct strings *front,
                                 struct receipt *receipt)
{
    const char *rule_path = text_format("%s.d", path);
    struct buffer messages = {0};
    /* The order of each value's uses steers the optimiser. */
    strings_extend(front, LIST("-emit-llvm", "-Xclang", "-disable-llvm-passes", "-Xclang",
                               "-emit-llvm-uselists", "-Qunused-arguments", "-MD", "-MF", rule_path,
                               "-o", bitcode));
    struct timespec start;
    clock_gettime(CLOCK_REALTIME, &start);
    unlink(path);
    bool ok = run_half(front, &messages, &receipt->cpu_seconds);
    receipt->messages = buffer_finish(&messages);
    receipt->rule = ok ? file_text(rule_path) : NULL;
    unlink(rule_path);
    if (!receipt->rule)
        return PARSED_FAILED;
    return receipt_write(path, receipt, start, PROFILE_MACROS) ? PARSED_DONE : PARSED_UNFIT;
}

static enum parsed_outcome finish(struct parsed_compile *compile, const struct strings *back,
                                  const char *rule_path, const struct receipt *receipt)
{
    double seconds;
    buffer_add_text(&compile->messages, receipt->messages);
    if (!run_half(back, &compile->messages, &seconds))
        return PARSED_FAILED;
    return !rule_path || file_write_text(rule_path, receipt->rule) ? PARSED_DONE : PARSED_FAILED;
}

enum parsed_outcome parsed_run(struct parsed_compile *compile)
{
    struct cmdline cmdline = cmdline_parse(compile->command + 1);
    struct halves halves = {0};
    if (cmdline.sources.count != 1 || cmdline.headers || cmdline.foreign_sources ||
        text_matches(cmdline.sources.at[0], LIST("-", "/dev/*", "*.i", "*.ii")))
        return PARSED_UNFIT;
    const char *object = cmdline_object(&cmdline, cmdline.sources.at[0]);
    if (!split(compile, &cmdline, object, &halves))
        return PARSED_UNFIT;
    const char *path = path_join(compile->folder, key_of(compile, &halves.front));
    const char *bitcode = halves.back.at[halves.source] = text_format("%s.bc", path);
    struct receipt receipt;
    enum parsed_outcome outcome = PARSED_DONE;
    if (receipt_holds(path, &receipt))
        compile->seconds_saved = receipt.cpu_seconds;
    else
        outcome = parse(path, bitcode, &halves.front, &receipt);
    if (outcome == PARSED_DONE)
        outcome = finish(compile, &halves.back, rule_path_of(&cmdline, object), &receipt);
    if (outcome != PARSED_DONE) {
        unlink(path);
        unlink(bitcode);
        buffer_free(&compile->messages);
    }
    return outcome;
}

void parsed_note_header(const struct parsed_compile *compile)
{
    struct cmdline cmdline = cmdline_parse(compile->command + 1);
    struct halves halves = {0};
    if (cmdline.headers != 1 || cmdline.sources.count)
        return;
    const char *header = cmdline.words.at[cmdline_first_input(&cmdline)];
    const char *output = cmdline.output ? cmdline.output : text_format("%s.pch", header);
    if (!split(compile, &cmdline, output, &halves))
        return;
    const char *note = header_note_path(compile->folder, output);
    if (note)
        file_write_text(note, key_of(compile, &halves.front));
}
