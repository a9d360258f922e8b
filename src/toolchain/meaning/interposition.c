#include "toolchain/meaning/interposition.h"

#include "base/path.h"
#include "base/process.h"
#include "toolchain/cmdline.h"

#include <string.h>

/* LLVM takes the body of a `nobuiltin` function for one of several that it might have. */
static void add_pins(struct strings *pins, const char *function, bool is_noinline)
{
    strings_extend(pins, LIST(text_format("%s:nobuiltin", function),
                              is_noinline ? NULL : text_format("%s:noinline", function)));
}

/* "define WORDS @NAME(", after a line "; Function Attrs: WORDS" if the function has any. */
struct strings pins_from_ir(const char *ir)
{
    const char *const *not_interposable =
        LIST("* dso_local *", "* internal *", "* private *", "* hidden *", "* protected *",
             "* linkonce*", "* weak*", "* available_externally *");
    struct strings pins = {0};
    for (const char *line = ir; (line = strstr(line, "\ndefine ")); line++) {
        const char *above = memrchr(ir, '\n', (size_t)(line - ir)), *name = strchr(line, '@');
        if (!above || !name)
            continue;
        const char *attributes = text_copy(above, (size_t)(line - above));
        if (text_matches(text_copy(line, (size_t)(name - line)), not_interposable) ||
            strstr(attributes, " alwaysinline"))
            continue;
        name += name[1] == '"' ? 2 : 1;
        add_pins(&pins, text_copy(name, strcspn(name, "\"(")), strstr(attributes, " noinline"));
    }
    return pins;
}

struct strings pins_from_object(const struct object *object)
{
    struct strings pins = {0};
    object_symbols symbols = object_globals(object);
    for (size_t i = 0; i < symbols.count; i++) {
        const Elf64_Sym *entry = &symbols.at[i].entry;
        if (entry->st_info == ELF64_ST_INFO(STB_GLOBAL, STT_FUNC) && entry->st_shndx != SHN_UNDEF &&
            ELF64_ST_VISIBILITY(entry->st_other) == STV_DEFAULT)
            add_pins(&pins, symbols.at[i].name, false);
    }
    vec_free(&symbols);
    return pins;
}

const char *pin_option(const char *pin)
{
    return text_format("-force-attribute=%s", pin);
}

bool pins_change(const struct compiler *clang, const char *bitcode, const struct strings *pins,
                 bool set, struct buffer *changed)
{
    /* In an isolated build the launcher covers clang's link, so what lies beside it may be older.
     */
    const char *opt = path_find_program(text_format("opt-%d", clang->major));
    opt = opt ? opt : compiler_tool(clang, "opt");
    if (!opt || clang->major < FIRST_CLANG_TO_PIN_FUNCTIONS)
        return fail("%s cannot change bitcode", clang->name);
    struct strings command = {0};
    strings_extend(&command, LIST(opt, "-passes=forceattrs", "-module-summary", "-module-hash",
                                  bitcode, "-o", "-"));
    for (size_t i = 0; i < pins->count; i++)
        strings_add(&command, set ? pin_option(pins->at[i])
                                  : text_format("-force-remove-attribute=%s", pins->at[i]));
    struct process process = {.argv = command_within_limits(&command).at, .log = "/dev/null"};
    return process_capture(&process, changed);
}
