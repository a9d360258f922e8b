#include "toolchain/meaning/interposition.h"

#include "base/io/path.h"
#include "base/map.h"
#include "base/system/process.h"
#include "toolchain/cmdline.h"

#include <string.h>

/* LLVM takes the body of a `nobuiltin` function for one of several that it might have. */
static void add_pins(struct strings *pins, const char *function, bool is_noinline)
{
    strings_extend(pins, LIST(text_format("%s:nobuiltin", function),
                              is_noinline ? NULL : text_format("%s:noinline", function)));
}

static bool says_not_interposable(const char *start, const char *end)
{
    return text_matches(text_copy(start, (size_t)(end - start)),
                        LIST("* dso_local *", "* internal *", "* private *", "* hidden *",
                             "* protected *", "* linkonce*", "* weak*",
                             "* available_externally *"));
}

/* `sign` is the @ before it. */
static const char *name_at(const char *sign)
{
    bool quoted = sign[1] == '"';
    return text_copy(sign + 1 + quoted, strcspn(sign + 1 + quoted, quoted ? "\"" : "(, \n"));
}

/* "@NAME = WORDS alias TYPE, ptr @FUNCTION". ThinLTO inlines a call of the alias as it would one of
 * the function, which may well be static. */
static struct map functions_behind_aliases(const char *ir)
{
    struct map functions = {0};
    for (const char *line = ir; (line = strstr(line, "\n@")); line++) {
        size_t length = strcspn(line + 1, "\n");
        const char *alias = memmem(line + 1, length, " alias ", strlen(" alias "));
        const char *sign = memrchr(line + 1, '@', length);
        if (alias && sign > alias && !says_not_interposable(line, alias + 1)) {
            const char *name = name_at(sign);
            map_put(&functions, name, strlen(name));
        }
    }
    return functions;
}

/* "define WORDS @NAME(", after a line "; Function Attrs: WORDS" if the function has any. */
struct strings pins_from_ir(const char *ir)
{
    struct map aliased = functions_behind_aliases(ir);
    struct strings pins = {0};
    for (const char *line = ir; (line = strstr(line, "\ndefine ")); line++) {
        const char *above = memrchr(ir, '\n', (size_t)(line - ir)), *sign = strchr(line, '@');
        if (!above || !sign)
            continue;
        const char *attributes = text_copy(above, (size_t)(line - above)), *name = name_at(sign);
        bool interposable =
            !says_not_interposable(line, sign) || map_get(&aliased, name, strlen(name));
        if (interposable && !strstr(attributes, " alwaysinline"))
            add_pins(&pins, name, strstr(attributes, " noinline"));
    }
    map_free(&aliased);
    return pins;
}

/* A function is known by where it starts, so an exported alias brings its other names. */
static uint64_t place_of(const Elf64_Sym *entry)
{
    return table_pair(entry->st_shndx, (uint32_t)entry->st_value);
}

struct strings pins_from_object(const struct object *object)
{
    struct strings pins = {0};
    struct table exported = {0};
    object_symbols symbols = object_globals(object), locals = object_locals(object);
    for (size_t i = 0; i < locals.count; i++)
        vec_push(&symbols, locals.at[i]);
    for (size_t i = 0; i < symbols.count; i++) {
        const Elf64_Sym *entry = &symbols.at[i].entry;
        if (entry->st_info == ELF64_ST_INFO(STB_GLOBAL, STT_FUNC) && entry->st_shndx != SHN_UNDEF &&
            ELF64_ST_VISIBILITY(entry->st_other) == STV_DEFAULT)
            table_put(&exported, place_of(entry))->number = 1;
    }
    for (size_t i = 0; i < symbols.count; i++) {
        const Elf64_Sym *entry = &symbols.at[i].entry;
        if (ELF64_ST_TYPE(entry->st_info) == STT_FUNC &&
            table_get(&exported, place_of(entry)).number)
            add_pins(&pins, symbols.at[i].name, false);
    }
    table_free(&exported);
    vec_free(&symbols);
    vec_free(&locals);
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
