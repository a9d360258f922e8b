#include "engine/inspect.h"

#include "base/elf.h"
#include "base/folder.h"
#include "base/map.h"
#include "base/memory.h"
#include "base/path.h"
#include "toolchain/runtime.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

/* What a file shows to the dynamic loader. */
struct interface {
    const char *name; /* by which others need it */
    struct strings needed, functions;
};

static const char *string_at(Elf *elf, const GElf_Shdr *header, size_t offset)
{
    const char *text = elf_strptr(elf, header->sh_link, offset);
    return text_format("%s", text ? text : "");
}

static void read_section(Elf *elf, Elf_Scn *section, struct interface *interface)
{
    GElf_Shdr header;
    GElf_Dyn entry;
    GElf_Sym symbol;
    if (!gelf_getshdr(section, &header))
        return;
    for (int i = 0;
         header.sh_type == SHT_DYNAMIC && gelf_getdyn(elf_getdata(section, NULL), i, &entry); i++)
        if (entry.d_tag == DT_NEEDED)
            strings_add(&interface->needed, string_at(elf, &header, entry.d_un.d_val));
        else if (entry.d_tag == DT_SONAME)
            interface->name = string_at(elf, &header, entry.d_un.d_val);
    for (int i = 0;
         header.sh_type == SHT_DYNSYM && gelf_getsym(elf_getdata(section, NULL), i, &symbol); i++)
        if (symbol.st_shndx != SHN_UNDEF && symbol.st_info == GELF_ST_INFO(STB_GLOBAL, STT_FUNC))
            strings_add(&interface->functions, string_at(elf, &header, symbol.st_name));
}

static struct interface read_interface(const char *path)
{
    struct interface interface = {.name = path_name(path)};
    struct elf_file file = elf_file_open(path, O_RDONLY);
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file.elf, section));)
        read_section(file.elf, section, &interface);
    elf_file_close(&file);
    return interface;
}

static const char *find_replacement(const struct interface *user, const struct interface *library)
{
    struct map own = {0};
    const char *found = NULL;
    for (size_t i = 0; i < user->functions.count; i++)
        map_put(&own, user->functions.at[i], strlen(user->functions.at[i]));
    for (size_t i = 0; own.count && !found && i < library->functions.count; i++) {
        const char *name = library->functions.at[i];
        if (map_get(&own, name, strlen(name)) && !text_matches(name, LIST("_init", "_fini")))
            found = text_format("'%s' replaces '%s' of '%s'", user->name, name, library->name);
    }
    map_free(&own);
    return found;
}

typedef VEC(struct interface) interface_list;

static const char *find_interposition(const interface_list *all)
{
    struct map by_name = {0};
    const char *found = NULL;
    for (size_t i = 0; i < all->count; i++)
        if (all->at[i].functions.count)
            map_put(&by_name, all->at[i].name, strlen(all->at[i].name))->number = i + 1;
    for (const struct interface *user = all->at; user < all->at + all->count; user++)
        for (size_t i = 0; !found && i < user->needed.count; i++) {
            const char *name = path_name(user->needed.at[i]);
            size_t library = map_put(&by_name, name, strlen(name))->number;
            found = library ? find_replacement(user, &all->at[library - 1]) : NULL;
        }
    map_free(&by_name);
    return found;
}

void inspect_files(const struct strings *files, struct traits *traits)
{
    interface_list interfaces = {0};
    for (size_t i = 0; i < files->count; i++) {
        const char *path = files->at[i];
        if (!text_matches(path_name(path), LIST("*.so*")) && access(path, X_OK) != 0)
            continue;
        traits->threads = traits->threads || runtime_uses_threads(path);
        vec_push(&interfaces, read_interface(path));
    }
    traits->interposition = interfaces.count ? find_interposition(&interfaces) : NULL;
    vec_free(&interfaces);
}

bool inspect_tree(const char *tree, struct traits *traits)
{
    struct strings files = {0};
    if (!folder_files(tree, &files))
        return false;
    inspect_files(&files, traits);
    return true;
}
