/* An entry is KEY.bc and the index KEY. KEY is a hash of the front end's command and of what the
 * preprocessor makes of the source now, which tells of new headers and of the time. The index has
 * one record: a hash of the files that were read, their make rule, and the warnings. The files
 * count too, since debug information and warnings depend on their columns. */
#include "toolchain/parsed.h"

#include "base/file.h"
#include "base/input.h"
#include "base/path.h"
#include "base/process.h"
#include "toolchain/cmdline.h"
#include "toolchain/compiler.h"
#include "toolchain/fields.h"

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
    const char *rule_path = NULL, *dot = strrchr(path_name(cmdline.output), '.');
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
        if (text_starts(option, "-MF"))
            rule_path = is_value ? word : word + strlen("-MF");
        if (cmdline.roles[i] == WORD_SOURCE) {
            strings_extend(&halves->back, LIST("-Qunused-arguments", "-x", "ir"));
            halves->source = halves->back.count;
        }
        strings_add(&halves->back, word);
    }
    if (!cmdline_has(&cmdline, LIST("-MT*", "-MQ*")))
        strings_extend(&halves->front, LIST("-MQ", cmdline.output));
    size_t stem = dot ? (size_t)(dot - cmdline.output) : strlen(cmdline.output);
    if (cmdline_has(&cmdline, LIST("-MD", "-MMD")))
        halves->rule_path =
            rule_path ? rule_path : text_format("%s.d", text_copy(cmdline.output, stem));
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

/* What the first rule depends on. clang escapes blanks and '#' with a backslash, and doubles '$'.
 */
static struct strings prerequisites(const char *rule)
{
    struct strings paths = {0};
    struct buffer path = {0};
    const char *colon = strstr(rule, ": ");
    for (const char *c = colon ? colon + 1 : ""; *c; c++) {
        bool continued = c[0] == '\\' && c[1] == '\n';
        if (!continued && *c != ' ' && *c != '\n') {
            c += (c[0] == '\\' && (c[1] == ' ' || c[1] == '#')) || (c[0] == '$' && c[1] == '$');
            buffer_add(&path, c, 1);
            continue;
        }
        if (path.size)
            strings_add(&paths, text_copy(path.bytes, path.size));
        path.size = 0;
        if (*c == '\n')
            break;
        c += continued;
    }
    buffer_free(&path);
    return paths;
}

/* Whether what a front end that began at `start` has made of the file will hold for its content. */
static bool is_steady(const struct input *file, const struct timespec *start)
{
    struct stat status;
    return !memmem(file->bytes, file->size, PROFILE_MACROS, strlen(PROFILE_MACROS)) &&
           stat(file->path, &status) == 0 &&
           (status.st_ctim.tv_sec != start->tv_sec ? status.st_ctim.tv_sec < start->tv_sec
                                                   : status.st_ctim.tv_nsec <= start->tv_nsec);
}

/* NULL if one of the files cannot be read or, given a `start`, is not steady. */
static const char *hash_prerequisites(const char *rule, const struct timespec *start)
{
    struct strings paths = prerequisites(rule);
    struct buffer hashes = {0};
    bool ok = paths.count > 0;
    for (size_t i = 0; ok && i < paths.count; i++) {
        struct input file = {0};
        if (!(ok = input_open(&file, paths.at[i])))
            break;
        buffer_add_text(&hashes, fields_digest(file.bytes, file.size));
        ok = !start || is_steady(&file, start);
        input_close(&file);
    }
    const char *hash = hash_text(&hashes);
    return ok ? hash : NULL;
}

static bool find_entry(const char *index, const char **rule, struct buffer *messages)
{
    struct buffer records = {0};
    struct strings record;
    size_t offset = 0;
    const char *hash = NULL;
    bool found = file_read(index, &records) && fields_next(&records, &offset, &record) &&
                 record.count == 3 && (hash = hash_prerequisites(record.at[1], NULL)) &&
                 text_equal(hash, record.at[0]);
    if (found) {
        *rule = text_format("%s", record.at[1]);
        buffer_add_text(messages, record.at[2]);
    }
    buffer_free(&records);
    return found;
}

static bool make_entry(const char *index, const char *bitcode, struct strings *front,
                       parsed_runner *run, const char **rule, struct buffer *messages)
{
    const char *rule_path = text_format("%s.d", index), *hash = NULL;
    struct buffer text = {0}, record = {0};
    /* The order of each value's uses steers the optimiser. */
    strings_extend(front, LIST("-emit-llvm", "-Xclang", "-disable-llvm-passes", "-Xclang",
                               "-emit-llvm-uselists", "-Qunused-arguments", "-MD", "-MF", rule_path,
                               "-o", bitcode));
    struct timespec start;
    clock_gettime(CLOCK_REALTIME, &start);
    unlink(index);
    bool ok = run(front->at, messages) && file_read(rule_path, &text);
    *rule = buffer_finish(&text);
    unlink(rule_path);
    if (!ok || !(hash = hash_prerequisites(*rule, &start)))
        return false;
    fields_add(&record, hash, LIST(*rule, buffer_text(messages)));
    ok = file_write(index, record.bytes, record.size, OUTPUT_CACHED);
    buffer_free(&record);
    return ok;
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
    const char *index = path_join(folder, key_of(&halves.front, preprocessed)), *rule;
    const char *bitcode = halves.back.at[halves.source] = text_format("%s.bc", index);
    if ((find_entry(index, &rule, messages) ||
         make_entry(index, bitcode, &halves.front, run, &rule, messages)) &&
        run(halves.back.at, messages) &&
        (!halves.rule_path || file_write_text(halves.rule_path, rule)))
        return PARSED_DONE;
    unlink(index);
    unlink(bitcode);
    buffer_free(messages);
    return PARSED_FAILED;
}
