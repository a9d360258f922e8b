#include "toolchain/launch/linkers.h"

#include "base/io/path.h"
#include "base/map.h"
#include "toolchain/meaning/builtins.h"

#include <string.h>

const char *linker_obstacle_in_words(const link_words *words)
{
    if (link_words_have(words, LIST("-T*", "-dT", "--script*", "--default-script*", "*.lds")))
        return "it has a linker script";
    if (link_words_have(words, LIST("@*")))
        return "its linker reads options from a file";
    if (link_words_have(words, LIST("-z*muldefs", "muldefs", "--allow-multiple-definition")))
        return "it allows several definitions of a symbol";
    return NULL;
}

static bool asks_for_executable_stack(const struct object *object)
{
    size_t note = object_find_section(object, LIST(".note.GNU-stack"));
    return object_section(object, note).sh_flags & SHF_EXECINSTR;
}

bool link_needs_executable_stack(const struct link_inputs *inputs)
{
    if (link_words_have(&inputs->words, LIST("noexecstack", "-znoexecstack")))
        return false;
    for (size_t i = 0; i < inputs->objects.count; i++) {
        const struct link_object *object = &inputs->objects.at[i];
        if (!inputs->files.at[object->file].is_archive && asks_for_executable_stack(&object->elf))
            return true;
    }
    return false;
}

static bool is_defined_among(const struct object_symbol *symbol, const struct strings *names)
{
    return symbol->entry.st_shndx != SHN_UNDEF && strings_has(names, symbol->name);
}

static bool mentions_any(const struct object *object, const struct strings *names)
{
    object_symbols symbols = names->count ? object_globals(object) : (object_symbols){0};
    bool found = false;
    for (size_t i = 0; !found && i < symbols.count; i++)
        found = strings_has(names, symbols.at[i].name);
    vec_free(&symbols);
    return found;
}

static bool take_back(struct link_object *object)
{
    bool had_one = object->replacement;
    object->replacement = NULL;
    return had_one;
}

bool keep_uses(struct link_inputs *inputs, struct strings names)
{
    bool any = false;
    for (size_t i = 0; i < inputs->objects.count; i++)
        if (mentions_any(&inputs->objects.at[i].elf, &names))
            any |= take_back(&inputs->objects.at[i]);
    return any;
}

/* A number or a pointer, whose value LTO would copy to where it is used. */
static bool is_exported_constant(const struct object *object, const struct object_symbol *symbol)
{
    const Elf64_Sym *entry = &symbol->entry;
    return entry->st_info == ELF64_ST_INFO(STB_GLOBAL, STT_OBJECT) &&
           entry->st_size <= sizeof(long double) && !text_starts(symbol->name, "_ZT") &&
           text_matches(object_section_name(object, entry->st_shndx),
                        LIST(".rodata*", ".data.rel.ro*"));
}

bool keep_constants_replaceable(struct link_inputs *inputs)
{
    struct map definers = {0};
    struct strings used = {0};
    for (size_t i = 0; i < inputs->objects.count; i++) {
        struct link_object *object = &inputs->objects.at[i];
        object_symbols symbols = object_globals(&object->elf);
        for (size_t k = 0; k < symbols.count; k++) {
            const struct object_symbol *symbol = &symbols.at[k];
            if (ELF64_ST_VISIBILITY(symbol->entry.st_other) != STV_DEFAULT)
                continue;
            if (symbol->entry.st_shndx == SHN_UNDEF)
                strings_add(&used, symbol->name);
            else if (is_exported_constant(&object->elf, symbol))
                map_put(&definers, symbol->name, strlen(symbol->name))->pointer = object;
        }
        vec_free(&symbols);
    }
    bool any = false;
    for (size_t i = 0; i < used.count; i++) {
        union map_value *definer = map_get(&definers, used.at[i], strlen(used.at[i]));
        any |= definer && take_back(definer->pointer);
    }
    map_free(&definers);
    return any;
}

bool link_needs_gcc(const struct link_inputs *inputs)
{
    struct strings marker = {0};
    strings_add(&marker, "__gnu_lto_slim");
    for (size_t i = 0; i < inputs->objects.count; i++)
        if (mentions_any(&inputs->objects.at[i].elf, &marker))
            return true;
    return false;
}

/* GNU ld takes a symbol from the first archive that follows a reference to it, and lld from the
 * first of all. This is what the objects so far have said about one symbol. */
struct contest {
    const struct link_object *first; /* the first member of an archive to define it */
    bool settled;                    /* both linkers take the same */
    bool wanted_later, has_rival;    /* after the first's archive */
};

static bool is_same_archive(const struct link_inputs *inputs, const struct link_object *a,
                            const struct link_object *b)
{
    return a->file == b->file || path_same_file(inputs->files.at[a->file].input.path,
                                                inputs->files.at[b->file].input.path);
}

static bool is_contested(const struct link_inputs *inputs, const struct link_object *object,
                         const struct object_symbol *symbol, struct map *contests)
{
    if (symbol->entry.st_shndx == SHN_COMMON || ELF64_ST_BIND(symbol->entry.st_info) != STB_GLOBAL)
        return false;
    union map_value *value = map_put(contests, symbol->name, strlen(symbol->name));
    struct contest *contest = value->pointer =
        value->pointer ? value->pointer : forever_alloc(sizeof *contest);
    bool defines = symbol->entry.st_shndx != SHN_UNDEF,
         in_archive = inputs->files.at[object->file].is_archive;
    const struct link_object *first = contest->first;
    if (!in_archive && (defines || !first))
        contest->settled = true;
    else if (!first && defines)
        contest->first = object;
    else if (first && !defines)
        contest->wanted_later |= first->file != object->file;
    else if (first && !is_same_archive(inputs, first, object))
        contest->has_rival |=
            first->size != object->size || memcmp(first->bytes, object->bytes, object->size) != 0;
    return !contest->settled && contest->wanted_later && contest->has_rival;
}

static const char *obstacle_in_symbols(const struct link_inputs *inputs, size_t index,
                                       const struct strings *wrapped, struct map *contests)
{
    const struct object *object = &inputs->objects.at[index].elf;
    object_symbols symbols = object_globals(object);
    const char *obstacle = NULL;
    for (size_t i = 0; !obstacle && i < symbols.count; i++) {
        const struct object_symbol *symbol = &symbols.at[i];
        if (is_defined_among(symbol, wrapped) && object_refers_to(object, symbol))
            obstacle = text_format("lld would wrap '%s' in its own file too", symbol->name);
        else if (is_contested(inputs, &inputs->objects.at[index], symbol, contests))
            obstacle = text_format("two of its archives define '%s'", symbol->name);
    }
    vec_free(&symbols);
    return obstacle;
}

const char *lld_obstacle_in_objects(const struct link_inputs *inputs)
{
    struct strings wrapped = link_wrapped(&inputs->words);
    struct map contests = {0};
    const char *obstacle = NULL;
    for (size_t i = 0; !obstacle && i < inputs->objects.count; i++) {
        const struct link_object *object = &inputs->objects.at[i];
        if (object_find_section(&object->elf, LIST(".ctors*", ".dtors*")))
            obstacle = "lld would not run the constructors in .ctors";
        else if (inputs->files.at[object->file].is_archive &&
                 asks_for_executable_stack(&object->elf))
            obstacle = "a member of an archive needs an executable stack";
        else
            obstacle = obstacle_in_symbols(inputs, i, &wrapped, &contests);
    }
    map_free(&contests);
    return obstacle;
}

/* A script, such as libm.so, stands for the first library that it names. */
static struct object open_library(const char *path)
{
    struct input file = {0};
    struct object library = {0};
    if (!input_open(&file, path) || object_open(&library, file.bytes, file.size))
        return library;
    struct strings words =
        strings_split(text_copy((const char *)file.bytes, file.size), " \t\n(),");
    for (size_t i = 0; i < words.count; i++) {
        const char *named =
            words.at[i][0] == '/' ? words.at[i] : path_join(path_folder(path), words.at[i]);
        if (strstr(words.at[i], ".so") && input_open(&file, named) &&
            object_open(&library, file.bytes, file.size))
            break;
    }
    return library;
}

/* `wanted` has the symbols that earlier libraries lack, and gets this one's. */
static bool supplies_and_wants(const struct object *library, struct map *wanted)
{
    object_symbols symbols = object_globals(library);
    bool supplies = false;
    for (const struct object_symbol *symbol = symbols.at; symbol < symbols.at + symbols.count;
         symbol++) {
        size_t length = strlen(symbol->name);
        if (symbol->entry.st_shndx != SHN_UNDEF)
            supplies |= ELF64_ST_VISIBILITY(symbol->entry.st_other) != STV_HIDDEN &&
                        map_get(wanted, symbol->name, length);
        else if (ELF64_ST_BIND(symbol->entry.st_info) != STB_WEAK)
            map_put(wanted, symbol->name, length);
    }
    vec_free(&symbols);
    return supplies;
}

struct strings libraries_needed_indirectly(const struct link_inputs *inputs)
{
    struct strings words = {0}, named = {0};
    struct map wanted = {0};
    for (size_t i = 0; inputs->libraries.count > 1 && i < inputs->libraries.count; i++) {
        const char *path = inputs->libraries.at[i].path;
        struct object library = open_library(path);
        struct strings names = object_dynamic_texts(&library, DT_SONAME);
        strings_extend(&names, LIST(path));
        bool is_named = strings_has(&named, names.at[0]) || strings_has(&named, path_name(path));
        if (supplies_and_wants(&library, &wanted) && !is_named)
            strings_add(&words, inputs->libraries.at[i].word);
        strings_extend(&named, object_dynamic_texts(&library, DT_NEEDED).at);
    }
    map_free(&wanted);
    return words;
}

static void add_builtins(const struct object *object, struct strings *names)
{
    object_symbols symbols = object_globals(object);
    for (size_t i = 0; i < symbols.count; i++) {
        const struct object_symbol *symbol = &symbols.at[i];
        bool defines_code = symbol->entry.st_shndx != SHN_UNDEF &&
                            object_section(object, symbol->entry.st_shndx).sh_flags & SHF_EXECINSTR;
        if (defines_code && is_builtin(symbol->name, strlen(symbol->name)))
            strings_add(names, symbol->name);
    }
    vec_free(&symbols);
}

struct strings link_own_builtins(const struct link_inputs *inputs, const char *root)
{
    struct strings names = {0};
    for (size_t i = 0; i < inputs->objects.count; i++)
        add_builtins(&inputs->objects.at[i].elf, &names);
    for (size_t i = 0; i < inputs->libraries.count; i++) {
        if (!path_inside(path_absolute(inputs->libraries.at[i].path), root))
            continue;
        struct object library = open_library(inputs->libraries.at[i].path);
        add_builtins(&library, &names);
    }
    return names;
}

bool link_is_bare(const struct cmdline *cmdline, const link_words *words)
{
    return !cmdline->shared &&
           cmdline_has(cmdline, LIST("-nostdlib", "-nodefaultlibs", "-nolibc")) &&
           !link_words_have(words, LIST("-lc", "c", "*/libc.a", "*/libc.so*"));
}
