#include "engine/bypass.h"

#include "base/io/elf.h"
#include "base/io/path.h"
#include "base/map.h"
#include "toolchain/cmdline.h"

#include <fcntl.h>
#include <string.h>

enum { MOST_NAMED = 8 };

/* An object's first symbol names its source. */
static bool is_compiled_from_c(const char *path)
{
    struct elf_file file = elf_file_open(path, O_RDONLY);
    GElf_Shdr table;
    GElf_Sym symbol;
    Elf_Scn *section = section_find(file.elf, ".symtab", &table);
    size_t sources = 0;
    for (int i = 0; section && gelf_getsym(elf_getdata(section, NULL), i, &symbol); i++) {
        const char *name = elf_strptr(file.elf, table.sh_link, symbol.st_name);
        if (name && GELF_ST_TYPE(symbol.st_info) == STT_FILE)
            sources += cmdline_parse(LIST(name)).sources.count;
    }
    elf_file_close(&file);
    return sources == 1; /* With more, it is a partial link. */
}

/* Builds move and copy objects, so each is known by the stem of its name. */
static size_t stem_length(const char *name)
{
    return strcspn(name, ".");
}

static void add_stems(struct map *stems, const struct strings *paths)
{
    for (size_t i = 0; i < paths->count; i++)
        map_put(stems, path_name(paths->at[i]), stem_length(path_name(paths->at[i])));
}

struct strings objects_bypassed(const struct strings *written, const struct journal *journal)
{
    struct map known = {0};
    add_stems(&known, &journal->objects);
    add_stems(&known, &journal->typed_objects);
    struct strings found = {0};
    for (size_t i = 0; i < written->count; i++) {
        const char *path = written->at[i], *name = path_name(path);
        if (text_matches(name, LIST("*.o", "*.os", "*.obj")) && !is_probe_path(path) &&
            !map_get(&known, name, stem_length(name)) && is_compiled_from_c(path))
            strings_add(&found, path);
    }
    map_free(&known);
    return found;
}

const char *bypass_warning(const struct strings *objects, const char *root)
{
    struct strings names = {0};
    for (size_t i = 0; i < objects->count && i < MOST_NAMED; i++) {
        const char *name = path_inside(objects->at[i], root);
        strings_add(&names, name ? name : objects->at[i]);
    }
    return text_format("%zu object%s bypassed temper, and got none of the recipe: %s%s",
                       objects->count, objects->count == 1 ? "" : "s", strings_join(&names, ", "),
                       objects->count > MOST_NAMED ? ", ..." : "");
}
