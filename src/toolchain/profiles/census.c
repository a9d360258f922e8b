/* From version 16, clang's optimiser can trace the hashes that it looks up, at no cost. Otherwise
 * each source is compiled once more with instrumentation, as far as is needed to read the hashes.
 */
#include "toolchain/profiles/census.h"

#include "base/io/lines.h"
#include "base/io/path.h"
#include "base/system/process.h"
#include "profile/names.h"
#include "toolchain/profiles/gcov_notes.h"
#include "toolchain/profiles/short_names.h"
#include "toolchain/rewrite.h"

#include <string.h>

static const char TRACE[] = "-pgo-trace-func-hash=", NOTES[] = "-ftest-coverage";

void census_enable(struct stage *stage, bool front_end)
{
    if (stage->compiler.kind == COMPILER_GCC) {
        strings_add(&stage->census, NOTES);
    } else if (front_end) {
        strings_extend(&stage->census, LIST("-fprofile-instr-generate", "-O0", "-S", "-emit-llvm"));
    } else if (stage->compiler.major < 16) {
        strings_extend(&stage->census, LIST("-fprofile-generate", "-S", "-emit-llvm"));
    } else {
        strings_add(&stage->census, TRACE);
        strings_extend(&stage->compile, LIST("-mllvm", TRACE));
    }
}

const char *census_key_by_name(const char *name, uint64_t structure)
{
    return census_key(name_hash(name, strlen(name)), structure);
}

static bool has_short_names(const struct stage *stage)
{
    return strings_has(&stage->llvm, SHORT_NAMES_OPTION);
}

/* "Funcname=NAME, Hash=NUMBER in building FILE" */
static bool take_traced(const struct stage *stage, const char *line, struct strings *keys)
{
    const char *name = text_after(line, "Funcname=");
    const char *hash = name ? strstr(name, ", Hash=") : NULL;
    if (!hash)
        return false;
    char *rest;
    uint64_t structure = strtoull(hash + strlen(", Hash="), &rest, 10);
    const char *file = text_after(rest, " in building ");
    if (!file)
        return false;
    file = has_short_names(stage) ? path_name(file) : file;
    name = text_copy(name, (size_t)(hash - name));
    name += name[0] == '\1';
    /* The trace does not say whether the function is static. */
    const char *as_static =
        text_format("%s%c%s", file, stage->compiler.major < 18 ? ':' : ';', name);
    strings_extend(
        keys, LIST(census_key_by_name(name, structure), census_key_by_name(as_static, structure)));
    return true;
}

/* "@__profd_NAME = ... { types } { i64 NAME_HASH, i64 STRUCTURE_HASH, ..." */
static bool take_record(const struct stage *stage, const char *line, struct strings *keys)
{
    (void)stage;
    const char *values =
        line[0] == '@' && strstr(line, "__profd_") ? strstr(line, "} { i64 ") : NULL;
    if (!values)
        return false;
    char *rest;
    uint64_t name = (uint64_t)strtoll(values + strlen("} { i64 "), &rest, 10);
    const char *structure = text_after(rest, ", i64 ");
    if (structure)
        strings_add(keys, census_key(name, (uint64_t)strtoll(structure, NULL, 10)));
    return true;
}

/* Leaves in `text` the lines that `take` does not want. */
static void take_lines(const struct stage *stage, struct buffer *text, struct strings *keys,
                       bool (*take)(const struct stage *, const char *, struct strings *))
{
    struct buffer kept = {0};
    struct lines lines;
    const char *line;
    size_t length;
    for (lines_open(&lines, text->bytes, text->size); lines_next(&lines, &line, &length);)
        if (!take(stage, text_copy(line, length), keys))
            buffer_printf(&kept, "%.*s\n", (int)length, line);
    buffer_free(text);
    *text = kept;
}

static void take_notes(const struct stage *stage, const struct cmdline *cmdline, bool cxx,
                       struct strings *keys)
{
    gcov_functions functions = gcov_notes_take(stage, cmdline, cxx);
    for (size_t i = 0; i < functions.count; i++)
        strings_add(keys, census_key(functions.at[i].identifier, functions.at[i].checksum));
    vec_free(&functions);
}

static void take_instrumented(const struct stage *stage, const struct cmdline *cmdline, bool cxx,
                              struct strings *keys)
{
    struct strings command = {0};
    strings_add(&command, cxx ? stage->compiler.cxx : stage->compiler.cc);
    strings_extend(&command, rewrite_for_source(stage, cmdline, cmdline->sources.at[0]).at);
    strings_extend(&command, stage->census.at);
    if (has_short_names(stage))
        strings_extend(&command, LIST("-mllvm", SHORT_NAMES_OPTION));
    strings_extend(&command, LIST("-o", "-"));
    const char *ir = command_output(command_within_limits(&command).at);
    struct buffer text = {0};
    buffer_add_text(&text, ir ? ir : "");
    take_lines(stage, &text, keys, take_record);
    buffer_free(&text);
}

struct strings census_take(const struct stage *stage, const struct cmdline *cmdline, bool cxx,
                           struct buffer *messages)
{
    struct strings keys = {0};
    if (strings_has(&stage->census, TRACE))
        take_lines(stage, messages, &keys, take_traced);
    else if (cmdline->sources.count && strings_has(&stage->census, NOTES))
        take_notes(stage, cmdline, cxx, &keys);
    else if (cmdline->sources.count)
        take_instrumented(stage, cmdline, cxx, &keys);
    return keys;
}
