#include "recipe/steps/lipo/hook.h"

#include "base/io/folder.h"
#include "base/io/path.h"
#include "base/system/process.h"
#include "toolchain/plugin/plugin.h"
#include "toolchain/rewrite.h"

#include <inttypes.h>
#include <string.h>
#include <xxhash.h>

/* Each of these may have its value as the next word. */
#define PATH_OPTIONS "-I", "-isystem", "-idirafter", "-iquote", "-include"
static const char *const search_options[] = {"-D", "-U", PATH_OPTIONS, NULL};
static const char *const path_options[] = {PATH_OPTIONS, NULL};

/* A recipe may come from anyone, so it holds only flags that cannot load code or write files. */
static bool is_recordable(const char *flag)
{
    if (strpbrk(flag, "\r\n") || text_matches(flag, LIST("*[ \t]", "-include-pch*", "-mllvm*")))
        return false;
    for (const char *const *option = search_options; *option; option++)
        if (text_starts(flag, *option))
            return !text_equal(flag, *option);
    return text_matches(flag,
                        LIST("-std=*", "-O*", "-g", "-g[0-3]", "-gdwarf-?", "-pthread", "-fPI[CE]",
                             "-fpi[ce]", "-fvisibility=*", "-fvisibility-inlines-hidden",
                             "-f*strict-aliasing", "-fwrapv", "-fexceptions", "-fno-exceptions",
                             "-frtti", "-fno-rtti", "-ffast-math", "-fno-builtin*",
                             "-fno-math-errno", "-f*omit-frame-pointer", "-march=*", "-mtune=*",
                             "-msse*", "-mssse3", "-mavx*", "-mbmi*", "-mfma", "-mpclmul"));
}

/* The options that compile `source`, with each search option joined to its value. */
static struct strings options_for(const struct stage *stage, const struct cmdline *cmdline,
                                  const char *source)
{
    struct strings words = rewrite_for_source(stage, cmdline, source), options = {0};
    for (size_t i = 0; i < words.count; i++) {
        if (text_matches(words.at[i], LIST("-X*", "-mllvm")) && i + 1 < words.count) {
            strings_extend(&options, LIST(words.at[i], words.at[i + 1]));
            i++;
        } else if (text_matches(words.at[i], search_options) && i + 1 < words.count) {
            strings_add(&options, text_format("%s%s", words.at[i], words.at[i + 1]));
            i++;
        } else if (words.at[i] != source && !text_matches(words.at[i], LIST("-W[!p]*"))) {
            strings_add(&options, words.at[i]);
        }
    }
    return options;
}

static const char *digest(const char *path, const struct strings *words)
{
    const char *text = text_format("%s\n%s", path, strings_join(words, "\n"));
    return text_format("%016" PRIx64, (uint64_t)XXH3_64bits(text, strlen(text)));
}

/* A macro's value may be a secret, unless it is a small number. A stand-in of the same kind lets
 * a member compile, and those of its functions that do not use the macro come out the same. */
static const char *without_value(const char *definition)
{
    const char *equals = strchr(definition, '=');
    if (!equals || text_matches(equals + 1, LIST("[0-9]", "[0-9][0-9]", "[0-9][0-9][0-9]")))
        return definition;
    const char *stand_in = equals[1] == '"'                        ? "\"\""
                           : text_matches(equals, LIST("=[0-9]*")) ? "0"
                                                                   : "";
    return text_format("%.*s=%s", (int)(equals - definition), definition, stand_in);
}

static bool is_in_project(const char *root, const char *path)
{
    const char *real = path_real(path);
    if (*path == '/' && !path_inside(path, root))
        return false;
    return real ? path_inside(real, root) != NULL : !strstr(path, "..");
}

/* The flag as a recipe may hold it, or NULL. What is left out, a member gets from the command of
 * the file that imports it. */
static const char *public_form(const char *root, const char *flag)
{
    if (text_starts(flag, "-D"))
        return without_value(flag);
    for (const char *const *option = path_options; *option; option++)
        if (text_starts(flag, *option) && !is_in_project(root, text_after(flag, *option)))
            return NULL;
    return text_replace(flag, root, GROUPS_ROOT);
}

/* A note is a file of groups with one entry. */
static void note_command(const struct stage *stage, const struct cmdline *cmdline,
                         const char *source, const char *survey)
{
    const char *real = path_real(source), *path = real ? path_inside(real, stage->root) : NULL;
    const char *folder = path_inside(path_absolute("."), stage->root);
    if (!path || !folder || strpbrk(text_format("%s%s%s", path, folder, source), "\r\n"))
        return;
    struct groups note = {0};
    struct group_file *file = groups_add(&note, path);
    file->folder = *folder ? folder : ".";
    file->source =
        text_replace(is_in_project(stage->root, source) ? source : real, stage->root, GROUPS_ROOT);
    struct strings options = options_for(stage, cmdline, source);
    for (size_t i = 0; i < options.count; i++) {
        if (is_recordable(options.at[i]) && !(i && text_starts(options.at[i - 1], "-X")))
            strings_extend(&file->flags, LIST(public_form(stage->root, options.at[i])));
    }
    if (!groups_write(text_format("%s/%s.txt", survey, digest(path, &file->flags)), &note))
        warn("%s", failure_text());
}

/* libtool compiles a file twice. The shorter command is what both have in common. */
static void take_command(struct groups *groups, const struct group_file *note)
{
    struct group_file *file = groups_find(groups, note->path);
    if (file && (!file->source || note->flags.count < file->flags.count)) {
        file->folder = note->folder;
        file->source = note->source;
        file->flags = note->flags;
    }
}

bool lipo_add_commands(struct groups *groups, const char *survey)
{
    struct strings files = {0};
    if (!folder_files(survey, &files))
        return false;
    for (size_t i = 0; i < files.count; i++) {
        struct groups note = {0};
        if (text_ends(files.at[i], ".txt") && !groups_read(files.at[i], &note))
            return false;
        for (size_t k = 0; k < note.files.count; k++)
            take_command(groups, note.files.at[k]);
    }
    return true;
}

/* A compile in progress, and how its options differ from those in training. */
struct importer {
    const struct stage *stage;
    struct strings stage_flags;
    struct strings added, removed;
};

static struct strings recorded_flags(const struct stage *stage, const struct group_file *file)
{
    struct strings flags = {0};
    for (size_t i = 0; i < file->flags.count; i++) {
        const char *flag = text_replace(file->flags.at[i], GROUPS_ROOT, stage->root);
        if (is_recordable(flag))
            strings_add(&flags, flag);
    }
    return flags;
}

static struct strings without(const struct strings *list, const struct strings *others)
{
    struct strings rest = {0};
    for (size_t i = 0; i < list->count; i++)
        if (!strings_has(others, list->at[i]))
            strings_add(&rest, list->at[i]);
    return rest;
}

struct member_command {
    struct strings words;
    const char *folder;
    const char *exports; /* named after the command, so that a build runs each only once */
};

/* The member's command from training, changed as the importer's own has changed. */
static bool command_for(const struct importer *importer, const struct group_file *file,
                        struct member_command *command)
{
    const struct stage *stage = importer->stage;
    if (!file || !file->folder || !file->source)
        return false;
    const char *source = text_replace(file->source, GROUPS_ROOT, stage->root);
    const char *folder = path_join(stage->root, file->folder);
    const char *real = path_real(*source == '/' ? source : path_join(folder, source));
    if (!real || !path_inside(real, stage->root) || strchr("-@", *source))
        return false;
    struct strings flags = recorded_flags(stage, file), words = without(&flags, &importer->removed);
    strings_extend(&words, importer->added.at);
    strings_add(&words, source);
    const char *exports =
        text_format("%s/%s.bc", plugin_option(stage, "scratch"), digest(real, &words));
    *command = (struct member_command){words, folder, exports};
    return true;
}

/* A failure is no error: the member may need a header that the build has yet to generate. */
static bool make_exports(const struct importer *importer, const struct group_file *file,
                         const struct member_command *member)
{
    struct strings command = {0};
    strings_add(&command, importer->stage->compiler.cc);
    strings_extend(&command, member->words.at);
    strings_extend(&command, importer->stage_flags.at);
    strings_extend(&command, LIST("-c", "-o", "/dev/null", "-Wno-everything"));
    plugin_add(&command, text_format("export:%s", file->path), member->exports);
    plugin_add(&command, "export-only", "1");
    struct process process = {.argv = command.at, .folder = member->folder, .log = "/dev/null"};
    return process_run(&process) && path_exists(member->exports);
}

static void gather_group(struct stage *stage, const struct cmdline *cmdline, const char *source,
                         const struct groups *groups, const struct strings *stage_flags)
{
    const struct group_file *file = groups_find_source(groups, stage->root, source);
    if (!file)
        return;
    struct strings now = options_for(stage, cmdline, source), then = recorded_flags(stage, file);
    struct importer importer = {stage, *stage_flags, without(&now, &then), without(&then, &now)};
    struct member_command command;
    if (file->exports.count && command_for(&importer, file, &command))
        plugin_set(stage, text_format("export:%s", file->path), command.exports);
    for (size_t i = 0; i < file->imports.count; i++) {
        const struct group_file *member = groups_find(groups, file->imports.at[i]);
        if (member != file && command_for(&importer, member, &command) &&
            (path_exists(command.exports) || make_exports(&importer, member, &command)))
            plugin_set(stage, text_format("import:%s", member->path), command.exports);
    }
}

static void before_compile(struct hook_call *call)
{
    const struct cmdline *cmdline = call->cmdline;
    struct stage *stage = call->stage;
    const char *survey = plugin_option(stage, "survey");
    for (size_t i = 0; survey && i < cmdline->sources.count; i++)
        note_command(stage, cmdline, cmdline->sources.at[i], survey);

    /* The plugin reports groups that cannot be read. A later "make install" has no scratch. */
    const char *path = plugin_option(stage, "lipo");
    struct groups groups = {0};
    if (!path || !cmdline->sources.count || !groups_read(path, &groups) ||
        !path_is_folder(plugin_option(stage, "scratch")))
        return;
    struct strings stage_flags = stage_compile_flags(stage);
    for (size_t i = 0; i < cmdline->sources.count; i++)
        gather_group(stage, cmdline, cmdline->sources.at[i], &groups, &stage_flags);
}

const struct hook lipo_hook = {"lipo", .before = before_compile};
REGISTER_HOOK(lipo_hook);
