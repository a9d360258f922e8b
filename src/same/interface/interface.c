#include "same/interface/interface.h"

#include "base/io/path.h"
#include "profile/names.h"

#include <elf.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { MAX_DIFFERENCES = 20 };

/* Each is a loss if it goes, or, with `unwanted`, if it comes. */
static const struct {
    const char *name;
    enum mark mark;
    bool unwanted;
} hardening[] = {
    {"position independence (PIE)", MARK_PIE, false},
    {"read-only relocations (RELRO)", MARK_RELRO, false},
    {"immediate binding (BIND_NOW)", MARK_NOW, false},
    {"the CET mark IBT", MARK_IBT, false},
    {"the CET mark SHSTK", MARK_SHSTK, false},
    {"the mark BTI", MARK_BTI, false},
    {"the mark PAC", MARK_PAC, false},
    {"dynamic linking", MARK_DYNAMIC, false},
    {"an executable stack", MARK_EXECUTABLE_STACK, false}, /* nested functions run there */
    {"an executable stack", MARK_EXECUTABLE_STACK, true},
    {"text relocations", MARK_TEXT_RELOCATIONS, true},
};

struct comparison {
    const struct strings *steps;
    struct interface_verdict verdict;
    const char *path;
    const struct linked *old, *new;
    size_t differences; /* so far, listed or not */
};

static bool is_left_by_configure(const char *path)
{
    return text_matches(path, LIST("CMakeFiles/*", "*/CMakeFiles/*", "meson-private/*",
                                   "*/meson-private/*", ".git/*")) ||
           text_matches(path_name(path), LIST("conftest*", "cmTC_*"));
}

void interface_read(const char *root, const struct strings *files, struct interface *interface)
{
    for (size_t i = 0; i < files->count; i++) {
        const char *path = files->at[i], *inside = path_inside(path, root);
        struct interface_file file = {.path = inside ? inside : path};
        struct stat status;
        if (is_left_by_configure(file.path) || lstat(path, &status) != 0 ||
            !S_ISREG(status.st_mode))
            continue;
        linked_read(path, &file.linked);
        if (file.linked.kind == LINKED_NOTHING) {
            linked_free(&file.linked);
            continue;
        }
        file.path = arena_copy(&file.linked.arena, file.path, strlen(file.path));
        vec_push(&interface->files, file);
    }
}

void interface_free(struct interface *interface)
{
    for (size_t i = 0; i < interface->files.count; i++)
        linked_free(&interface->files.at[i].linked);
    vec_free(&interface->files);
}

PRINTF(2, 3) static void differ(struct comparison *comparison, const char *format, ...)
{
    if (comparison->differences++ >= MAX_DIFFERENCES)
        return;
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    strings_add(&comparison->verdict.differences, text_format("%s %s", comparison->path, text));
}

/* Whoever uses a vague symbol has a copy of its own, so a file may do without it. It must not keep
 * a variable to itself, though: the copies would then hold different values. */
static bool may_go(const struct export *export, const struct linked *from)
{
    /* The helpers of a variable that one compiler starts with code, and the other as a constant. */
    if (text_starts(export->name, "_ZTH") || text_starts(export->name, "_ZGR"))
        return true;
    if (export_is_vague(export))
        return !map_get(&from->private_data, export->name, strlen(export->name));
    return linked_base_constructor(from, export->name);
}

static bool binding_matters(const struct comparison *comparison, const struct export *old,
                            const struct export *new)
{
    enum linked_kind kind = comparison->old->kind;
    if (old->binding ==
        STB_GNU_UNIQUE) /* One copy even among libraries that dlopen() keeps apart. */
        return kind == LINKED_LIBRARY && old->variable && new->variable;
    /* gcc makes a class's tables weak and clang does not, if one file defines them. */
    if (text_starts(old->name, "_Z"))
        return false;
    /* gcc's LTO makes the weak definition that has won a global one. The loader treats both alike.
     */
    return kind == LINKED_ARCHIVE || new->binding != STB_GLOBAL;
}

static bool is_code(const struct export *export)
{
    return export->type == STT_FUNC || export->type == STT_GNU_IFUNC;
}

static void compare_export(struct comparison *comparison, const struct export *old,
                           const struct export *new)
{
    static const char *const visibilities[] = {"default", "internal", "hidden", "protected"};
    const char *binding = new->binding == STB_GLOBAL ? "global"
                          : new->binding == STB_WEAK ? "weak"
                                                     : "unique";
    if (old->binding != new->binding && binding_matters(comparison, old, new))
        differ(comparison, "exports '%s' as a %s symbol, and the baseline does not", old->label,
               binding);
    else if (old->visibility != new->visibility && !export_is_vague(old))
        differ(comparison, "exports '%s' with %s visibility, and the baseline with %s", old->label,
               visibilities[new->visibility], visibilities[old->visibility]);
    else if (is_code(old) != is_code(new) || (old->type == STT_TLS) != (new->type == STT_TLS))
        differ(comparison, "exports '%s' as another type of symbol", old->label);
    else if (old->type == STT_OBJECT && old->size != new->size && !export_is_vague(old))
        differ(comparison, "exports '%s' with %zu bytes, and the baseline with %zu", old->label,
               (size_t)new->size, (size_t)old->size);
    else
        comparison->verdict.exports++;
}

static void note_gone(struct comparison *comparison, const struct export *export)
{
    struct buffer scratch = {0};
    strings_add(&comparison->verdict.gone,
                text_format("%s: %s", comparison->path,
                            name_demangle(&scratch, export->name, strlen(export->name))));
    buffer_free(&scratch);
}

static void compare_exports(struct comparison *comparison)
{
    const struct linked *old = comparison->old, *new = comparison->new;
    for (size_t i = 0; i < old->exports.count; i++) {
        const struct export *export = &old->exports.at[i], *kept = linked_find(new, export->label);
        if (kept)
            compare_export(comparison, export, kept);
        else if (may_go(export, new))
            note_gone(comparison, export);
        else
            differ(comparison, "no longer exports '%s'", export->label);
    }
    /* What else a program exports is the linker's choice, or an allocator that a step has added. */
    for (size_t i = 0; old->kind == LINKED_LIBRARY && i < new->exports.count; i++) {
        const struct export *export = &new->exports.at[i];
        if (!linked_find(old, export->label) && !text_starts(export->name, "_Z"))
            differ(comparison, "exports '%s', and the baseline does not", export->label);
    }
}

/* GNU ld drops repeats, and CMake pads with empty entries. */
static const char *tidy_run_path(const char *run_path)
{
    struct strings folders = strings_split(run_path, ":"), kept = {0};
    for (size_t i = 0; i < folders.count; i++)
        if (!strings_has(&kept, folders.at[i]))
            strings_add(&kept, folders.at[i]);
    return strings_join(&kept, ":");
}

static void compare_loading(struct comparison *comparison)
{
    const struct linked *old = comparison->old, *new = comparison->new;
    if (!text_equal(old->soname, new->soname))
        differ(comparison, "has the SONAME '%s', and the baseline has '%s'", new->soname,
               old->soname);
    for (size_t i = 0; i < old->needed.count; i++)
        if (!linked_needs(new, old->needed.at[i]) && !is_toolchain_library(old->needed.at[i]))
            differ(comparison, "no longer needs %s", old->needed.at[i]);
    for (size_t i = 0; i < new->needed.count; i++) {
        const char *name = new->needed.at[i];
        bool by_design =
            strings_has(comparison->steps, "allocator") && text_starts(name, "libmimalloc.so");
        if (!linked_needs(old, name) && !is_toolchain_library(name) && !by_design)
            differ(comparison, "needs %s, and the baseline does not", name);
    }
    const char *old_path = tidy_run_path(old->run_path), *new_path = tidy_run_path(new->run_path);
    if (!text_equal(old_path, new_path))
        differ(comparison, "has the run path '%s', and the baseline has '%s'", new_path, old_path);
    else if (*old_path && old->marks[MARK_RUNPATH] != new->marks[MARK_RUNPATH])
        differ(comparison, "has its run path as %s, and the baseline does not",
               new->marks[MARK_RUNPATH] ? "RUNPATH" : "RPATH");
}

static void compare_hardening(struct comparison *comparison, bool made_static)
{
    for (size_t i = 0; i < COUNT(hardening); i++) {
        enum mark mark = hardening[i].mark;
        bool unwanted = hardening[i].unwanted;
        if (comparison->old->marks[mark] == unwanted || comparison->new->marks[mark] != unwanted)
            continue;
        bool by_design = mark == MARK_PIE
                             ? strings_has(comparison->steps, "no-pie")
                             : made_static && (mark == MARK_DYNAMIC || mark == MARK_NOW);
        if (!by_design)
            differ(comparison, unwanted ? "has %s, and the baseline has not" : "has lost %s",
                   hardening[i].name);
    }
}

/* A section may grow, since inlining copies what inline assembly puts there. */
static void compare_sections(struct comparison *comparison)
{
    const struct linked *old = comparison->old, *new = comparison->new;
    for (size_t i = 0; i < old->sections.count; i++) {
        const struct named_section *section = &old->sections.at[i], *kept = NULL;
        for (size_t j = 0; j < new->sections.count; j++)
            if (text_equal(new->sections.at[j].name, section->name))
                kept = &new->sections.at[j];
        if (!kept)
            differ(comparison, "has lost the section '%s'", section->name);
        else if (kept->size < section->size)
            differ(comparison, "has %zu bytes in the section '%s', and the baseline has %zu",
                   (size_t)kept->size, section->name, (size_t)section->size);
    }
}

static void compare_file(struct comparison *comparison)
{
    const struct linked *old = comparison->old, *new = comparison->new;
    if (new->kind != old->kind) {
        differ(comparison,
               new->kind == LINKED_NOTHING ? "was not built" : "is another kind of file");
        return;
    }
    if (old->kind == LINKED_ARCHIVE) {
        if (strings_has(comparison->steps, "slim"))
            return;
        if (new->marks[MARK_BITCODE] && !old->marks[MARK_BITCODE])
            differ(comparison, "holds bitcode in place of machine code");
        else
            compare_exports(comparison);
        return;
    }
    bool made_static = old->kind == LINKED_PROGRAM && strings_has(comparison->steps, "static") &&
                       !new->marks[MARK_DYNAMIC];
    if (!made_static) {
        compare_exports(comparison);
        compare_loading(comparison);
    }
    compare_hardening(comparison, made_static);
    compare_sections(comparison);
}

struct interface_verdict interface_compare(const struct interface *baseline, const char *root,
                                           const struct strings *steps)
{
    struct comparison comparison = {.steps = steps};
    for (size_t i = 0; i < baseline->files.count; i++) {
        const struct interface_file *file = &baseline->files.at[i];
        size_t before = comparison.differences;
        struct linked new;
        linked_read(file->path[0] == '/' ? file->path : path_join(root, file->path), &new);
        comparison.path = file->path;
        comparison.old = &file->linked;
        comparison.new = &new;
        compare_file(&comparison);
        comparison.verdict.files += comparison.differences == before;
        linked_free(&new);
    }
    return comparison.verdict;
}
