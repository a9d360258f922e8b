#include "distro/package/source.h"

#include "base/io/file.h"
#include "base/io/folder.h"
#include "base/io/input.h"
#include "base/io/lines.h"
#include "base/io/path.h"
#include "distro/package/tools.h"

#include <inttypes.h>
#include <string.h>
#include <xxhash.h>

/* Folds the file's content into `digest`. */
static bool hash_file(const char *path, uint64_t *digest)
{
    struct input input = {0};
    if (!input_open(&input, path))
        return false;
    *digest = XXH3_64bits_withSeed(input.bytes, input.size, *digest);
    input_close(&input);
    return true;
}

const char *file_digest(const char *path)
{
    uint64_t digest = 0;
    return hash_file(path, &digest) ? text_format("%016" PRIx64, digest) : NULL;
}

static bool hash_files(struct source *source, const struct strings *files, const char *folder)
{
    uint64_t digest = 0;
    for (size_t i = 0; i < files->count; i++) {
        const char *name = path_inside(files->at[i], folder);
        if (text_starts(name, ".git/"))
            continue;
        digest = XXH3_64bits_withSeed(name, strlen(name), digest);
        if (!hash_file(files->at[i], &digest))
            return false;
    }
    source->digest = text_format("%016" PRIx64, digest);
    return true;
}

static bool has_conditionals(const char *text)
{
    return strstr(text, INSTRUMENTED_CONDITIONAL) && strstr(text, OPTIMIZED_CONDITIONAL);
}

static bool inspect_spec(struct source *source)
{
    source->kind = SOURCE_SPEC;
    const char *folder = path_folder(source->path), *answer;
    struct strings query = {0}, files = {0};
    strings_extend(&query, LIST("rpmspec", "-q", "--srpm", "--queryformat",
                                "%{NAME}\n[%{SOURCE}\n][%{PATCH}\n]", source->path));
    rpm_define(&query, "_sourcedir", folder);
    if (!(source->spec = file_text(source->path)) || !(answer = tool_answer(query.at)))
        return false;
    struct strings lines = strings_split(answer, "\n");
    source->name = lines.count ? lines.at[0] : "";
    strings_add(&files, source->path);
    for (size_t i = 1; i < lines.count; i++)
        strings_add(&files, path_join(folder, path_name(lines.at[i])));
    return hash_files(source, &files, folder);
}

static bool inspect_srpm(struct source *source)
{
    source->kind = SOURCE_SRPM;
    const char *answer =
        tool_answer(LIST("rpm", "-qp", "--nosignature", "--dbpath", "/dev/null", "--queryformat",
                         "%{NAME}\n[%{FILEFLAGS:fflags} %{FILENAMES}\n]", source->path));
    if (!answer)
        return false;
    struct strings lines = strings_split(answer, "\n");
    const char *spec = NULL;
    for (size_t i = 1; i < lines.count && !spec; i++)
        spec = text_after(lines.at[i], "s ");
    if (!spec)
        return fail("it has no spec");
    source->name = lines.at[0];
    source->spec =
        tool_answer(LIST("bash", "-o", "pipefail", "-c",
                         "rpm2archive -n - <\"$0\" | tar -xO \"./$1\"", source->path, spec));
    source->digest = file_digest(source->path);
    return source->spec && source->digest;
}

/* The value of a field of a Debian control file, or "". */
static const char *control_field(const char *text, const char *field)
{
    struct lines lines;
    const char *line;
    size_t length, skip = strlen(field);
    if (!lines_open(&lines, text, strlen(text)))
        return "";
    while (lines_next(&lines, &line, &length)) {
        if (strncasecmp(line, field, skip) != 0)
            continue;
        line += skip;
        length -= skip;
        line_trim(&line, &length);
        return text_copy(line, length);
    }
    return "";
}

/* A .dsc holds the checksums of its archives. The rules are in the last of them. */
static bool inspect_dsc(struct source *source)
{
    source->kind = SOURCE_DSC;
    const char *text = file_text(source->path), *archive = NULL;
    if (!text)
        return false;
    source->name = control_field(text, "Source:");
    struct strings words = strings_split(text, " \r\n");
    for (size_t i = 0; i < words.count; i++)
        if (text_matches(words.at[i], LIST("*_*.tar.*", "*_*.diff.gz")) &&
            !text_matches(words.at[i], LIST("*.orig.tar.*", "*.orig-*.tar.*")))
            archive = path_join(path_folder(source->path), words.at[i]);
    if (!archive)
        return fail("it names no archive");
    const char *rules =
        text_ends(archive, ".diff.gz")
            ? tool_answer(LIST("gzip", "-dc", archive))
            : tool_answer(LIST("tar", "-xOf", archive, "--wildcards", "*debian/rules"));
    if (!rules)
        return false;
    source->conditionals = has_conditionals(rules);
    source->digest = file_digest(source->path);
    return source->digest != NULL;
}

static bool inspect_tree(struct source *source)
{
    source->kind = SOURCE_TREE;
    const char *control = file_text(path_join(source->path, "debian/control")), *rules;
    struct strings files = {0};
    if (!control || !(rules = file_text(path_join(source->path, "debian/rules"))))
        return false;
    source->name = control_field(control, "Source:");
    source->conditionals = has_conditionals(rules);
    return folder_files(source->path, &files) && hash_files(source, &files, source->path);
}

static bool inspect_file(struct source *source)
{
    if (path_is_folder(source->path))
        return inspect_tree(source);
    if (text_ends(source->path, ".dsc"))
        return inspect_dsc(source);
    if (text_ends(source->path, ".spec"))
        return inspect_spec(source);
    if (text_ends(source->path, ".src.rpm"))
        return inspect_srpm(source);
    return fail("expected a .spec, a .src.rpm, a .dsc or a folder that has debian/");
}

bool source_inspect(const char *path, struct source *source)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._+-";
    const char *distgit_name = text_after(path, "distgit:");
    if (distgit_name) {
        source->kind = SOURCE_DISTGIT;
        source->name = source->digest = distgit_name;
    } else {
        source->path = path_real(path);
        if (!source->path)
            return false;
        if (!inspect_file(source))
            return fail_context("cannot use '%s'", path);
    }
    if (source->spec)
        source->conditionals = has_conditionals(source->spec);
    if (strchr(".-", source->name[0]) || source->name[strspn(source->name, plain)])
        return fail("cannot use '%s': '%s' is not a package name", path, source->name);
    return true;
}

bool source_is_rpm(const struct source *source)
{
    return source->kind != SOURCE_DSC && source->kind != SOURCE_TREE;
}

const char *source_identity(const struct source *source)
{
    struct strings words = {0};
    strings_extend(&words, LIST(source->digest, source->conditionals ? "conditionals" : "plain"));
    strings_extend(&words, source->env.at);
    strings_extend(&words, source->arguments.at);
    return shell_command(words.at);
}
