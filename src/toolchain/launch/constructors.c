#include "toolchain/launch/constructors.h"

/* <iostream> gives each file a constructor of about this size, whose place does not matter. */
enum { IOSTREAM_CONSTRUCTOR_BYTES = 56 };

static bool only_sets_up_iostream(const struct object *object)
{
    object_symbols symbols = object_locals(object);
    bool has_iostream = false, is_short = false, calls_more = false;
    for (size_t i = 0; i < symbols.count; i++) {
        const struct object_symbol *symbol = &symbols.at[i];
        has_iostream |= text_equal(symbol->name, "_ZStL8__ioinit");
        is_short |= text_starts(symbol->name, "_GLOBAL__sub_I") &&
                    symbol->entry.st_size <= IOSTREAM_CONSTRUCTOR_BYTES;
        calls_more |= text_matches(symbol->name,
                                   LIST("*__static_initialization_*", "__cxx_global_var_init*"));
    }
    vec_free(&symbols);
    return has_iostream && is_short && !calls_more;
}

/* Of whichever it has more, constructors or destructors. Those with a priority keep their place. */
static size_t count_constructors(const struct object *object)
{
    size_t first = 0, last = 0;
    for (size_t i = 1; i < object->sections; i++) {
        Elf64_Shdr section = object_section(object, i);
        const char *name = object_section_name(object, i);
        if (section.sh_flags & SHF_GROUP) /* for a template's variable, which has no order */
            continue;
        first += text_equal(name, ".init_array") ? section.sh_size / sizeof(Elf64_Addr) : 0;
        last += text_equal(name, ".fini_array") ? section.sh_size / sizeof(Elf64_Addr) : 0;
    }
    if (first == 1 && only_sets_up_iostream(object))
        first = 0;
    return first > last ? first : last;
}

/* Others' archives do not count: their constructors can only come to run earlier. */
static bool is_own(const struct link_inputs *inputs, const struct link_object *object,
                   const bool *has_twins)
{
    return !inputs->files.at[object->file].is_archive || has_twins[object->file];
}

bool constructors_keep_order(struct link_inputs *inputs, enum compiler_kind kind)
{
    struct link_object *objects = inputs->objects.at;
    bool *has_twins = xcalloc(inputs->files.count + 1, sizeof *has_twins);
    size_t *counts = xcalloc(inputs->objects.count + 1, sizeof *counts), total = 0;
    for (size_t i = 0; i < inputs->objects.count; i++)
        has_twins[objects[i].file] |= objects[i].replacement != NULL;
    for (size_t i = 0; i < inputs->objects.count; i++) {
        counts[i] =
            is_own(inputs, &objects[i], has_twins) ? count_constructors(&objects[i].elf) : 0;
        total += counts[i];
    }
    bool must_stay = kind == COMPILER_GCC && total > 1, changed = false;
    for (size_t i = inputs->objects.count; i-- > 0;) {
        if (!counts[i])
            continue;
        must_stay |= !objects[i].replacement;
        changed |= must_stay && objects[i].replacement;
        if (must_stay)
            objects[i].replacement = NULL;
    }
    free(has_twins);
    free(counts);
    return changed;
}
