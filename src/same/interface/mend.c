#include "same/interface/mend.h"

#include "base/io/file.h"
#include "base/io/lines.h"
#include "base/io/path.h"
#include "same/scan.h"
#include "toolchain/hook.h"

#include <elf.h>

static const char FORMAT[] = "temper-interface 1";

static const struct {
    const char *name, *flag;
    enum mark mark;
} marks[] = {
    {"relro", "-Wl,-z,relro", MARK_RELRO},
    {"now", "-Wl,-z,now", MARK_NOW},
    {"rpath", "-Wl,--disable-new-dtags", MARK_RPATH},
    {"runpath", "-Wl,--enable-new-dtags", MARK_RUNPATH},
};

/* No such name is an option, a pattern or a path to a linker. */
static bool is_plain_name(const char *name)
{
    const char *end = name + strlen(name), *at = name;
    while (at < end && (is_name_part(*at) || *at == '$' || (at > name && strchr(".+-", *at))))
        at++;
    return at == end && end > name;
}

static void describe_file(const struct interface_file *file, struct buffer *text)
{
    const struct linked *linked = &file->linked;
    buffer_printf(text, "\nfile %s\n", file->path[0] == '/' ? path_name(file->path) : file->path);
    for (size_t i = 0; i < COUNT(marks); i++)
        if (linked->marks[marks[i].mark])
            buffer_printf(text, "mark %s\n", marks[i].name);
    for (size_t i = 0; i < linked->needed.count; i++) {
        const char *name = path_name(linked->needed.at[i]);
        if (is_plain_name(name) && !is_toolchain_library(name))
            buffer_printf(text, "needs %s\n", name);
    }
    /* A library keeps its other exports without being asked. */
    for (size_t i = 0; i < linked->exports.count; i++) {
        const struct export *export = &linked->exports.at[i];
        bool at_risk = linked->kind == LINKED_PROGRAM || export_is_vague(export) ||
                       is_complete_constructor(export->name);
        if (at_risk && is_plain_name(export->name))
            buffer_printf(text, "export %s\n", export->name);
    }
}

bool mend_write(const struct interface *baseline, const char *materials)
{
    struct buffer text = {0};
    buffer_printf(&text,
                  "%s\n# What the plain build's files have, and a build with the recipe keeps.\n",
                  FORMAT);
    for (size_t i = 0; i < baseline->files.count; i++) {
        const struct interface_file *file = &baseline->files.at[i];
        if (file->linked.kind != LINKED_ARCHIVE && !strpbrk(file->path, "\r\n"))
            describe_file(file, &text);
    }
    bool ok = file_write(path_join(materials, MEND_FILE), text.bytes, text.size, OUTPUT_CACHED);
    buffer_free(&text);
    return ok;
}

/* What the file says about one link's output. */
struct wishes {
    const char *output; /* relative to the project if it lies there; NULL just checks the file */
    bool started, selected;
    int fit; /* of the best entry so far */
    bool marks[COUNT(marks)];
    struct strings needed, exports;
};

/* "libz" for "libz.so.1.2" and for "libz.so". */
static size_t stem_length(const char *name)
{
    const char *suffix = strstr(name, ".so");
    return suffix ? (size_t)(suffix - name) : strlen(name);
}

static bool same_stem(const char *a, const char *b)
{
    return stem_length(a) == stem_length(b) && memcmp(a, b, stem_length(a)) == 0;
}

/* A package is built in another folder, and a new release has another version in its name. */
static void select_file(struct wishes *wishes, const char *path)
{
    int fit = 0;
    if (wishes->output)
        fit = text_equal(path, wishes->output)
                  ? 2
                  : same_stem(path_name(path), path_name(wishes->output));
    wishes->selected = fit > wishes->fit;
    if (wishes->selected)
        *wishes = (struct wishes){wishes->output, .started = true, .selected = true, .fit = fit};
}

static bool take_mark(struct wishes *wishes, const char *name)
{
    for (size_t i = 0; i < COUNT(marks); i++) {
        if (text_equal(name, marks[i].name)) {
            wishes->marks[i] |= wishes->selected;
            return true;
        }
    }
    return fail("there is no mark '%s'", name);
}

static bool take_name(const struct wishes *wishes, struct strings *list, const char *name)
{
    if (!is_plain_name(name))
        return fail("'%s' is not a plain name", name);
    if (wishes->selected)
        strings_add(list, text_copy(name, strlen(name)));
    return true;
}

static bool take_setting(struct wishes *wishes, const char *line)
{
    const char *value;
    if (!wishes->started) {
        wishes->started = true;
        return text_equal(line, FORMAT) || fail("expected '%s', found '%s'", FORMAT, line);
    }
    if ((value = text_after(line, "file "))) {
        select_file(wishes, value);
        return true;
    }
    if ((value = text_after(line, "mark ")))
        return take_mark(wishes, value);
    if ((value = text_after(line, "needs ")))
        return take_name(wishes, &wishes->needed, value);
    if ((value = text_after(line, "export ")))
        return take_name(wishes, &wishes->exports, value);
    return fail("expected 'file', 'mark', 'needs' or 'export', found '%s'", line);
}

static bool take_line(void *context, const char *line, size_t length)
{
    struct buffer text = {0};
    buffer_add(&text, line, length);
    bool ok = take_setting(context, buffer_text(&text));
    buffer_free(&text);
    return ok;
}

/* The launcher serves one command. */
static struct wishes of_link;
static bool linked_again;

/* A path by which the linker can read the text, which this frees. */
static const char *hand_over(struct buffer *text)
{
    const char *path = file_in_memory(text->bytes, text->size);
    buffer_free(text);
    return path ? path : "(out of memory)"; /* The link then fails. */
}

/* Asking for a symbol keeps LTO from dropping or hiding it. One that is not there is no error. */
static void keep_exports(struct hook_call *call)
{
    const struct cmdline *cmdline = call->cmdline;
    if (cmdline->action != ACTION_LINK || cmdline->relocatable)
        return;
    const char *output = path_absolute(cmdline->output ? cmdline->output : "a.out");
    const char *inside = path_inside(output, call->stage->root);
    of_link.output = inside ? inside : output;
    if (!lines_each(call->value, take_line, &of_link) || !of_link.exports.count)
        return;
    struct buffer options = {0};
    for (size_t i = 0; i < of_link.exports.count; i++)
        buffer_printf(&options,
                      cmdline->shared ? "--undefined=%s\n" : "--export-dynamic-symbol=%s\n",
                      of_link.exports.at[i]);
    strings_add(cmdline->shared ? &call->stage->link_library : &call->stage->link_dynamic,
                text_format("-Wl,@%s", hand_over(&options)));
}

/* The word of the command that names a shared library, or NULL. */
static const char *word_for_library(const struct cmdline *cmdline, const char *library)
{
    for (size_t i = 0; i < cmdline->words.count; i++) {
        const char *word = cmdline->words.at[i], *name = text_after(word, "-l");
        if (cmdline->roles[i] == WORD_OPTION && name)
            name = name[0] == ':' ? name + 1 : text_format("lib%s", name);
        else
            name = cmdline->roles[i] == WORD_OBJECT && strstr(word, ".so") ? path_name(word) : NULL;
        if (name && same_stem(name, library))
            return word;
    }
    return NULL;
}

static bool needs_stem(const struct linked *linked, const char *library)
{
    for (size_t i = 0; i < linked->needed.count; i++)
        if (same_stem(path_name(linked->needed.at[i]), library))
            return true;
    return false;
}

static bool lacks_mark(const struct linked *linked, enum mark mark)
{
    if (linked->marks[mark])
        return false;
    if (mark == MARK_RPATH || mark == MARK_RUNPATH)
        return linked->run_path[0];
    return mark != MARK_NOW || linked->needed.count;
}

/* gcc makes the two constructors of a class one function, so this is as the baseline has it. */
static void alias_constructors(const struct linked *linked, struct strings *flags)
{
    struct map names = {0};
    for (size_t i = 0; i < linked->exports.count; i++)
        map_put(&names, linked->exports.at[i].name, strlen(linked->exports.at[i].name));
    for (size_t i = 0; i < of_link.exports.count; i++) {
        const char *name = of_link.exports.at[i];
        if (map_get(&names, name, strlen(name)))
            continue;
        /* An inline one may be missing because it was inlined, and may then do more. */
        const struct export *base = linked_base_constructor(linked, name);
        if (base && base->binding == STB_GLOBAL)
            strings_add(flags, text_format("-Wl,--defsym=%s=%s", name, base->name));
    }
    map_free(&names);
}

/* GNU ld defines a symbol for each version and lld does not. Debian's symbols files list them. */
static void add_version_symbols(const struct linked *linked, struct strings *flags)
{
    struct buffer source = {0};
    for (size_t i = 0; i < linked->versions.count; i++) {
        const char *name = text_format("\"%1$s@@%1$s\"", linked->versions.at[i]);
        buffer_printf(&source, ".globl %1$s\n.type %1$s, %%object\n.set %1$s, 0\n", name);
    }
    /* A file keeps its marks only if each of its objects has them. */
    bool arm = linked->marks[MARK_BTI] || linked->marks[MARK_PAC];
    if (arm || linked->marks[MARK_IBT] || linked->marks[MARK_SHSTK])
        buffer_printf(&source,
                      ".section .note.gnu.property, \"a\"\n.p2align 3\n.long 4, 16, %d\n"
                      ".asciz \"GNU\"\n.long %u, 4, 3, 0\n",
                      NT_GNU_PROPERTY_TYPE_0,
                      arm ? GNU_PROPERTY_AARCH64_FEATURE_1_AND : GNU_PROPERTY_X86_FEATURE_1_AND);
    buffer_add_text(&source, ".section .note.GNU-stack, \"\", %progbits\n");
    strings_extend(flags, LIST("-g0", "-x", "assembler", hand_over(&source), "-x", "none"));
}

static enum hook_result restore(struct hook_call *call)
{
    if (linked_again)
        return HOOK_DONE;
    struct strings *flags = &call->stage->link;
    size_t before = flags->count;
    struct linked linked;
    linked_read(call->linked, &linked);
    for (size_t i = 0; i < COUNT(marks); i++)
        if (of_link.marks[i] && lacks_mark(&linked, marks[i].mark))
            strings_add(flags, marks[i].flag);
    /* LTO can remove the last call into a library, whose constructors must still run. */
    for (size_t i = 0; linked.needed.count && i < of_link.needed.count; i++) {
        const char *word = word_for_library(call->cmdline, of_link.needed.at[i]);
        if (word && !needs_stem(&linked, of_link.needed.at[i]))
            strings_extend(flags, LIST("-Wl,--push-state,--no-as-needed", word, "-Wl,--pop-state"));
    }
    alias_constructors(&linked, flags);
    if (call->cmdline->shared && linked.versions.count && !linked.has_version_symbols)
        add_version_symbols(&linked, flags);
    linked_free(&linked);
    linked_again = flags->count > before;
    return linked_again ? HOOK_LINK_AGAIN : HOOK_DONE;
}

static const struct hook interface_hook = {"interface", .before = keep_exports,
                                           .after_link = restore};
REGISTER_HOOK(interface_hook);

bool mend_stage(const char *materials, struct stage *stage)
{
    const char *path = path_join(materials, MEND_FILE);
    if (!path_exists(path))
        return true;
    stage_add_hook(stage, &interface_hook, path);
    return lines_each(path, take_line, &(struct wishes){0});
}
