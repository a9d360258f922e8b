#include "profile/format/correlate.h"

#include "base/io/elf.h"
#include "base/io/input.h"
#include "base/io/path.h"
#include "base/io/printer.h"
#include "profile/format/raw_layout.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <elfutils/libdwelf.h>
#include <inttypes.h>
#include <pthread.h>

enum { TAG_LLVM_ANNOTATION = 0x6000, DEEPEST_SCOPE = 256 };

/* What one ELF file says. */
struct description {
    const char *path;
    VEC(struct raw_function) functions;
    struct buffer names;
    struct name build_id;
    uint64_t counters_address, counters_size;
    uint64_t bitmap_address;
    bool big_endian;

    struct table seen; /* the counters' offsets: several units may describe one function */
    uint64_t warnings, max_warnings;
};

static bool need_section(Elf *elf, const char *name, struct span *bytes)
{
    struct cursor section = section_bytes(elf, name);
    if (!section.at)
        return fail(
            "it has no section %s: it is stripped, or was not built with -profile-correlate=binary",
            name);
    *bytes = (struct span){section.at, cursor_left(&section)};
    return true;
}

/* `counter_offset` comes in as an address. Returns whether the function is new. */
static bool add_function(struct description *description, struct raw_function function)
{
    function.counter_offset -= description->counters_address;
    union table_value *seen = table_put(&description->seen, function.counter_offset);
    if (seen->number++)
        return false;
    vec_push(&description->functions, function);
    return true;
}

static bool read_sections(struct description *description, Elf *elf, const struct raw_shape *shape)
{
    struct span records = {0}, names = {0};
    if (!need_section(elf, "__llvm_covdata", &records) ||
        !need_section(elf, "__llvm_covnames", &names))
        return false;
    if (records.size % shape->record_size)
        return fail("its function records are not of raw version %u", shape->version);
    for (size_t at = 0; at < records.size; at += shape->record_size) {
        struct raw_function function = raw_record_decode(shape, records.bytes + at);
        memset(function.site_counts, 0, sizeof function.site_counts);
        function.bitmap_offset -= description->bitmap_address;
        if (function.counter_offset) /* The linker leaves 0 for a function that it discarded. */
            add_function(description, function);
    }
    return names_unpack(&description->names, names.bytes, names.size);
}

/* Decodes the one operation itself: dwarf_getlocation() would cache each in a tree. */
static uint64_t variable_address(Dwarf_Die *variable, bool big_endian)
{
    Dwarf_Attribute location, indexed;
    Dwarf_Block block;
    if (!dwarf_attr(variable, DW_AT_location, &location) ||
        dwarf_formblock(&location, &block) != 0 || !block.length)
        return 0;
    struct cursor in = {block.data + 1, block.data + block.length, false};
    Dwarf_Op operation = {.atom = block.data[0]};
    if (operation.atom == DW_OP_addr && (block.length == 5 || block.length == 9))
        return raw_word(&(struct raw_shape){.big_endian = big_endian}, in.at, block.length - 1);
    Dwarf_Addr address = 0;
    operation.number = cursor_uleb(&in);
    if ((operation.atom == DW_OP_addrx || operation.atom == DW_OP_GNU_addr_index) &&
        dwarf_getlocation_attr(&location, &operation, &indexed) == 0)
        dwarf_formaddr(&indexed, &address);
    return address;
}

/* The counters are a variable, whose children annotate it with the rest. */
static void read_counters_variable(struct description *description, Dwarf_Die *variable)
{
    const char *name = NULL;
    Dwarf_Word hash = 0, count = 0;
    bool has_hash = false;
    Dwarf_Die child;
    for (int end = dwarf_child(variable, &child); !end; end = dwarf_siblingof(&child, &child)) {
        Dwarf_Attribute value;
        const char *key = dwarf_diename(&child);
        if (dwarf_tag(&child) != TAG_LLVM_ANNOTATION || !key ||
            !dwarf_attr(&child, DW_AT_const_value, &value))
            continue;
        if (text_equal(key, "Function Name"))
            name = dwarf_formstring(&value);
        else if (text_equal(key, "CFG Hash"))
            has_hash = dwarf_formudata(&value, &hash) == 0;
        else if (text_equal(key, "Num Counters"))
            dwarf_formudata(&value, &count);
    }
    uint64_t address = variable_address(variable, description->big_endian);
    if (!address || address == UINT64_MAX) /* discarded by the linker */
        return;
    if (!name || !*name || !has_hash || !count || count > UINT32_MAX ||
        address - description->counters_address >= description->counters_size) {
        if (++description->warnings <= description->max_warnings || !description->max_warnings)
            warn("'%s': left out '%s': its debug info is incomplete", description->path,
                 dwarf_diename(variable));
    } else if (add_function(description, (struct raw_function){.hash = hash,
                                                               .counter_offset = address,
                                                               .counter_count = (uint32_t)count})) {
        buffer_add(&description->names, name, strlen(name) + 1);
    }
}

static void read_scope(struct description *description, Dwarf_Die *scope, unsigned depth)
{
    Dwarf_Die child;
    for (int end = dwarf_child(scope, &child); !end; end = dwarf_siblingof(&child, &child)) {
        if (dwarf_haschildren(&child) <= 0)
            continue;
        const char *name = dwarf_tag(&child) == DW_TAG_variable ? dwarf_diename(&child) : NULL;
        if (name && text_starts(name, "__profc_"))
            read_counters_variable(description, &child);
        else if (depth < DEEPEST_SCOPE)
            read_scope(description, &child, depth + 1);
    }
}

/* There is one name for each function. */
static void hash_names(struct description *description)
{
    size_t count;
    struct name *names = names_split(&description->names, &count);
    uint64_t *hashes = xmalloc(count * sizeof *hashes);
    name_hash_many(names, count, hashes);
    for (size_t i = 0; i < count; i++)
        description->functions.at[i].name_hash = hashes[i];
    free(hashes);
    free(names);
}

static bool read_dwarf(struct description *description, Elf *elf)
{
    Dwarf *dwarf = dwarf_begin_elf(elf, DWARF_C_READ, NULL);
    if (!dwarf)
        return fail("%s", dwarf_errmsg(-1));
    Dwarf_CU *unit = NULL;
    Dwarf_Die top, split;
    for (uint8_t type; dwarf_get_units(dwarf, unit, &unit, NULL, &type, &top, &split) == 0;)
        read_scope(description, type == DW_UT_skeleton && split.addr ? &split : &top, 0);
    dwarf_end(dwarf);
    hash_names(description);
    if (description->max_warnings && description->warnings > description->max_warnings)
        warn("'%s': left out %" PRIu64 " more", description->path,
             description->warnings - description->max_warnings);
    return description->functions.count || fail("its debug info describes no counters: it was not "
                                                "built with -profile-correlate=debug-info");
}

static bool read_elf(struct description *description, Elf *elf, const struct raw_shape *shape)
{
    GElf_Shdr header;
    if (!elf || elf_kind(elf) != ELF_K_ELF)
        return fail("it is not an ELF file");
    if (section_find(elf, "__llvm_prf_bits", &header))
        description->bitmap_address = header.sh_addr;
    if (!section_find(elf, "__llvm_prf_cnts", &header))
        return fail("it is not instrumented: it has no section __llvm_prf_cnts");
    description->big_endian = elf_getident(elf, NULL)[EI_DATA] == ELFDATA2MSB;
    description->counters_address = header.sh_addr;
    description->counters_size = header.sh_size;
    const void *id;
    ssize_t length = dwelf_elf_gnu_build_id(elf, &id);
    if (length > 0)
        description->build_id = (struct name){
            memcpy(forever_alloc((size_t)length), id, (size_t)length), (size_t)length};
    return shape ? read_sections(description, elf, shape) : read_dwarf(description, elf);
}

/* From the sections if there is a `shape` for their records, else from the DWARF. */
static bool describe_file(struct description *description, const struct raw_shape *shape)
{
    struct input input;
    if (!input_open(&input, description->path))
        return false;
    /* libelf is given the descriptor where there is one: libdw finds split DWARF beside it, and
     * unpacking a section writes to the image, which is not writable when it is mapped. */
    elf_version(EV_CURRENT);
    Elf *elf = input.guard ? elf_begin(input.fd, ELF_C_READ, NULL)
                           : elf_memory((char *)input.bytes, input.size);
    bool ok = read_elf(description, elf, shape) ||
              fail_context("cannot correlate with '%s'", description->path);
    elf_end(elf);
    input_close(&input);
    table_free(&description->seen);
    return ok;
}

struct elf_correlator {
    struct correlator base;
    struct correlate_options options;
    pthread_mutex_t lock;
    VEC(struct description) files;
};

static const char *find_by_build_id(const struct strings *folders, const struct name_set *ids)
{
    if (ids->names.count != 1) {
        fail("it holds %zu build ids, and looking for its binary takes exactly one",
             ids->names.count);
        return NULL;
    }
    const char *id = text_hex(ids->names.at->text, ids->names.at->length);
    for (size_t i = 0; i < folders->count; i++) {
        const char *path = text_format("%s/.build-id/%.2s/%s.debug", folders->at[i], id, id + 2);
        if (path_exists(path))
            return path;
    }
    fail("no --debug-file-directory holds .build-id/%.2s/%s.debug", id, id + 2);
    return NULL;
}

static const struct description *find_description(struct elf_correlator *correlator,
                                                  const struct raw_layout *layout)
{
    const struct correlate_options *options = &correlator->options;
    const char *path =
        options->path ? options->path : find_by_build_id(&options->folders, &layout->binary_ids);
    if (!path)
        return NULL;
    for (size_t i = 0; i < correlator->files.count; i++)
        if (text_equal(correlator->files.at[i].path, path))
            return &correlator->files.at[i];
    struct description description = {.path = path, .max_warnings = options->max_warnings};
    if (!describe_file(&description, options->from_binary ? &layout->model.shape : NULL)) {
        vec_free(&description.functions);
        buffer_free(&description.names);
        return NULL;
    }
    vec_push(&correlator->files, description);
    return &correlator->files.at[correlator->files.count - 1];
}

/* Counters laid over the functions of another build would give counts that look real. */
static bool fill_layout(struct raw_layout *layout, const struct description *description)
{
    const struct name_set *ids = &layout->binary_ids;
    if (description->counters_size != layout->model.counters.size ||
        (description->build_id.length && ids->names.count == 1 &&
         name_bytewise(ids->names.at, &description->build_id) != 0))
        return fail("it was written by another build than '%s'", description->path);
    for (size_t i = 0; i < description->functions.count; i++)
        vec_push(&layout->functions, description->functions.at[i]);
    buffer_add(&layout->names, description->names.bytes, description->names.size);
    return true;
}

static bool describe(struct correlator *base, struct raw_layout *layout)
{
    struct elf_correlator *correlator = (struct elf_correlator *)base;
    pthread_mutex_lock(&correlator->lock);
    const struct description *description = find_description(correlator, layout);
    bool ok = description && fill_layout(layout, description);
    pthread_mutex_unlock(&correlator->lock);
    return ok;
}

struct correlator *correlator_new(const struct correlate_options *options)
{
    struct elf_correlator *correlator = forever_alloc(sizeof *correlator);
    correlator->base.describe = describe;
    correlator->options = *options;
    pthread_mutex_init(&correlator->lock, NULL);
    return &correlator->base;
}

static void print_symbols(struct printer *out, const struct buffer *text)
{
    size_t count;
    struct name *names = names_split(text, &count);
    if (count)
        qsort(names, count, sizeof *names, name_bytewise);
    for (size_t i = 0; i < count; i++)
        if (!i || name_bytewise(&names[i - 1], &names[i]) != 0)
            print_format(out, "%s\n", names[i].text);
    free(names);
}

bool correlation_show(const char *path, const char *output,
                      const struct correlation_show_options *options)
{
    struct description description = {.path = path, .max_warnings = options->max_warnings};
    struct printer out;
    bool ok = describe_file(&description, NULL) && printer_open(&out, output);
    if (ok && options->symbols)
        print_symbols(&out, &description.names);
    if (ok && options->counters_size)
        print_format(&out, "Counters section size: 0x%" PRIx64 " bytes\n",
                     description.counters_size);
    if (ok)
        print_format(&out, "Found %zu functions\n", description.functions.count);
    vec_free(&description.functions);
    buffer_free(&description.names);
    return ok && printer_close(&out, OUTPUT_CACHED);
}
