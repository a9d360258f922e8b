/* Finds out which fast paths may run, before the constructors of the program or library that this
 * is linked into. A function that another loaded file defines too, such as a preloaded library or
 * this library's host, is left to the loader's choice.
 *
 * It reads the files' symbol tables itself. dlsym() would allocate, change what dlerror() says, and
 * take fifty times as long. No string function is called, since its replacement may not be ready.
 */
#include "helpers.h"
#include "wrap.h"

#include <ctype.h>
#include <link.h>

/* A library that needs nothing of the C library's must not come to need it for these. */
#pragma weak dl_iterate_phdr
#pragma weak __ctype_b_loc
#pragma weak __ctype_tolower_loc
#pragma weak __ctype_toupper_loc
__asm__(".weak __stack_chk_fail");

struct __temper_findings __temper_found;

enum how { INLINE, WRAPPED, FRONTED, PRINTS, STATEFUL };
enum { NAME_ROOM = 27 };

/* Arrays, which need no relocations. */
static const struct {
    char name[NAME_ROOM], how;
} rows[] = {
#define __TEMPER_ROW(name, how, gain) {#name, how},
#include "include/temper/rows.h"
#undef __TEMPER_ROW
};

static const char helpers[][NAME_ROOM] = {LIBC_HELPERS};

struct symbols {
    const Elf64_Sym *at;
    const char *names;
    size_t names_size;
    const uint32_t *gnu_hash; /* or NULL */
    uint32_t unhashed;        /* how many come before those that `gnu_hash` finds */
};

/* What follows `prefix` in `text`, or NULL. */
static const char *after(const char *text, const char *prefix)
{
    for (; *prefix; text++, prefix++)
        if (*text != *prefix)
            return NULL;
    return text;
}

/* The loader has added the file's address to these entries, unless they are read-only. */
static const void *address_in(const struct dl_phdr_info *file, const Elf64_Dyn *entry)
{
    uintptr_t address = entry->d_un.d_ptr;
    address += address < file->dlpi_addr ? file->dlpi_addr : 0;
    return (const void *)address; // NOLINT(*-no-int-to-ptr)
}

static const Elf64_Dyn *dynamic_section(const struct dl_phdr_info *file)
{
    for (size_t i = 0; i < file->dlpi_phnum; i++)
        if (file->dlpi_phdr[i].p_type == PT_DYNAMIC) // NOLINTNEXTLINE(*-no-int-to-ptr)
            return (const Elf64_Dyn *)(file->dlpi_addr + file->dlpi_phdr[i].p_vaddr);
    return NULL;
}

static struct symbols symbols_of(const struct dl_phdr_info *file)
{
    struct symbols symbols = {0};
    const uint32_t *old_hash = NULL;
    for (const Elf64_Dyn *entry = dynamic_section(file); entry && entry->d_tag; entry++) {
        if (entry->d_tag == DT_SYMTAB)
            symbols.at = address_in(file, entry);
        else if (entry->d_tag == DT_STRTAB)
            symbols.names = address_in(file, entry);
        else if (entry->d_tag == DT_STRSZ)
            symbols.names_size = entry->d_un.d_val;
        else if (entry->d_tag == DT_GNU_HASH)
            symbols.gnu_hash = address_in(file, entry);
        else if (entry->d_tag == DT_HASH)
            old_hash = address_in(file, entry);
    }
    const uint32_t *hash = symbols.gnu_hash ? symbols.gnu_hash : old_hash;
    symbols.unhashed = hash && symbols.at && symbols.names ? hash[1] : 0;
    return symbols;
}

static bool is_definition(struct symbols symbols, uint32_t number, const char *name)
{
    const Elf64_Sym *symbol = &symbols.at[number];
    const char *rest = after(symbols.names + symbol->st_name, name);
    return rest && !*rest && symbol->st_shndx != SHN_UNDEF;
}

/* A GNU hash table has four words: the counts of its buckets, of the unhashed symbols and of its
 * filter's 64-bit words, and a shift. Then come the filter, each bucket's first symbol, and each
 * symbol's hash, whose lowest bit ends a bucket. */
static bool hash_finds(struct symbols symbols, const char *name)
{
    const uint32_t *table = symbols.gnu_hash, *buckets = table + 4 + 2 * (size_t)table[2];
    const uint32_t *hashes = buckets + table[0];
    uint32_t hash = 5381;
    for (const char *at = name; *at; at++)
        hash = hash * 33 + (unsigned char)*at;
    for (uint32_t number = table[0] ? buckets[hash % table[0]] : 0; number; number++) {
        uint32_t entry = hashes[number - symbols.unhashed];
        if ((entry | 1) == (hash | 1) && is_definition(symbols, number, name))
            return true;
        if (entry & 1)
            break;
    }
    return false;
}

static bool defines(struct symbols symbols, const char *name)
{
    if (symbols.gnu_hash)
        return hash_finds(symbols, name);
    for (uint32_t number = 1; number < symbols.unhashed; number++)
        if (is_definition(symbols, number, name))
            return true;
    return false;
}

static bool extends_printf(struct symbols symbols)
{
    static const char prefix[] = "register_printf_";
    for (uint32_t number = 1; number < symbols.unhashed; number++)
        if (after(symbols.names + symbols.at[number].st_name, prefix))
            return true;
    /* GNU ld does not count the imports of a file that exports nothing. */
    for (size_t at = 0; symbols.unhashed == 1 && at < symbols.names_size; at++)
        if (after(symbols.names + at, prefix))
            return true;
    return false;
}

static bool is_named(const struct dl_phdr_info *file, const char *prefix)
{
    const char *name = file->dlpi_name;
    for (const char *at = name; *at; at++)
        name = *at == '/' ? at + 1 : name;
    return after(name, prefix) != NULL;
}

static int heed_file(struct dl_phdr_info *file, size_t size, void *refusals)
{
    (void)size;
    bool *refused = refusals;
    if (is_named(file, "libc.so.6") || is_named(file, "libm.so.6") ||
        is_named(file, "libstdc++.so.6"))
        return 0;
    struct symbols symbols = symbols_of(file);
    bool is_valgrind = is_named(file, "vgpreload_"); /* It replaces functions under other names. */
    bool has_helper = false, own_conversions = extends_printf(symbols);
    for (size_t i = 0; i < sizeof helpers / sizeof *helpers; i++)
        has_helper |= defines(symbols, helpers[i]);
    for (int row = 0; row < __temper_rows; row++) {
        refused[row] |= is_valgrind || defines(symbols, rows[row].name);
        refused[row] |= has_helper && rows[row].how != INLINE;
        refused[row] |= own_conversions && rows[row].how == PRINTS;
    }
    return 0;
}

/* The C library's thread-local variables are equally far from each thread's pointer. */
static long offset_of(const void *variable)
{
    return (const char *)variable - (const char *)__builtin_thread_pointer();
}

/* A link asks for this file by this name. */
__attribute__((constructor(101))) HIDDEN void __temper_libc_start(void);

void __temper_libc_start(void)
{
    static bool refused[__temper_rows];
    if (!__ctype_b_loc || !__ctype_tolower_loc || !__ctype_toupper_loc)
        return;
    if (dl_iterate_phdr) /* A static program may lack it. */
        dl_iterate_phdr(heed_file, refused);
    __temper_found.__classes = offset_of(__ctype_b_loc());
    __temper_found.__lower = offset_of(__ctype_tolower_loc());
    __temper_found.__upper = offset_of(__ctype_toupper_loc());
    for (int row = 0; row < __temper_rows; row++)
        __temper_found.__usable[row] = (char)!refused[row];
}
