/* Sections are built in memory, since the table that precedes them holds their sizes. */
#include "base/bytes.h"
#include "base/io/zlib.h"
#include "sample/format/binary.h"
#include "sample/format/writer.h"
#include "sample/transform.h"

/* Level 9, as LLVM uses, takes five times as long for 1% less. */
enum { COMPRESSION_LEVEL = 4 };

struct writer {
    struct sample_profile *profile;
    const struct sample_format *format;
    struct sample_summary summary;
    name_vec names, contexts;
    entry_vec scratch;
    const struct sample_function *bad_line; /* one whose line no reader would take */
    struct buffer bytes;                    /* all the sections */
    size_t section_start;
    section_table table; /* offsets are into `bytes` */
};

struct offset {
    uint32_t name;
    uint64_t at;
};

typedef VEC(struct offset) offset_vec;

static inline void put(struct writer *writer, uint64_t number)
{
    buffer_add_uleb(&writer->bytes, number);
}

static inline void put_place(struct writer *writer, uint64_t place)
{
    put(writer, place_line(place));
    put(writer, place_discriminator(place));
}

static inline void put_targets(struct writer *writer, struct sample_list targets)
{
    put(writer, targets.count);
    for (uint32_t i = 0; i < targets.count; i++) {
        put(writer, targets.at[i].name->index);
        put(writer, targets.at[i].count);
    }
}

static void put_vtables(struct writer *writer, const struct sample_list *vtables)
{
    uint32_t places = 0;
    for (uint32_t i = 0; i < vtables->count; i++)
        places += !i || vtables->at[i].place != vtables->at[i - 1].place;
    put(writer, places);
    for (uint32_t i = 0; i < vtables->count;) {
        struct sample_list types = list_at(vtables, vtables->at[i].place);
        put_place(writer, vtables->at[i].place);
        put_targets(writer, types);
        i += types.count;
    }
}

static void put_body(struct writer *writer, const struct sample_function *function)
{
    put(writer, function->name->index);
    put(writer, function->total);
    put(writer, function->lines.count);
    uint32_t next_call = 0;
    for (uint32_t i = 0; i < function->lines.count; i++) {
        const struct sample_entry *line = &function->lines.at[i];
        if (place_line(line->place) > UINT16_MAX)
            writer->bad_line = function;
        put_place(writer, line->place);
        put(writer, line->count);
        put_targets(writer,
                    targets_by_count(&function->calls, &next_call, line->place, &writer->scratch));
    }
    put(writer, function->inlinees.count);
    for (uint32_t i = 0; i < function->inlinees.count; i++) {
        put_place(writer, function->inlinees.at[i].place);
        put_body(writer, function->inlinees.at[i].callee);
    }
    if (writer->format->vtables)
        put_vtables(writer, &function->vtables);
}

static void put_function(struct writer *writer, const struct sample_function *function)
{
    put(writer, function->head);
    put_body(writer, function);
}

static void put_summary(struct writer *writer)
{
    struct sample_summary summary = writer->summary;
    put(writer, summary.figures.total);
    put(writer, summary.figures.max_count);
    put(writer, summary.figures.max_first);
    put(writer, summary.figures.blocks);
    put(writer, summary.figures.functions);
    put(writer, SUMMARY_CUTOFFS);
    for (size_t i = 0; i < SUMMARY_CUTOFFS; i++) {
        put(writer, summary.cutoffs[i].cutoff);
        put(writer, summary.cutoffs[i].least_count);
        put(writer, summary.cutoffs[i].blocks);
    }
}

static void put_strings(struct writer *writer, struct sample_name *const *names, size_t count)
{
    for (size_t i = 0; i < count; i++)
        buffer_add(&writer->bytes, names[i]->text, names[i]->length + 1);
}

static void end_section(struct writer *writer, enum section_type type, uint32_t common_flags,
                        uint32_t flags)
{
    size_t start = writer->section_start, size = writer->bytes.size - start;
    if (writer->format->compress)
        common_flags |= SECTION_COMPRESSED;
    if (writer->format->compress && size) {
        struct buffer packed = {0};
        zlib_pack(&packed, writer->bytes.bytes + start, size, COMPRESSION_LEVEL);
        writer->bytes.size = start;
        put(writer, size);
        put(writer, packed.size);
        buffer_add(&writer->bytes, packed.bytes, packed.size);
        buffer_free(&packed);
    }
    writer->section_start = writer->bytes.size;
    vec_push(&writer->table,
             (struct section){type, common_flags, flags, start, writer->bytes.size - start});
}

static void add_summary(struct writer *writer)
{
    const struct sample_traits *traits = &writer->profile->traits;
    put_summary(writer);
    end_section(writer, SECTION_SUMMARY, 0,
                traits->partial * SUMMARY_PARTIAL | traits->contexts * SUMMARY_CONTEXTS |
                    traits->flow_sensitive * SUMMARY_FLOW_SENSITIVE |
                    traits->preinlined * SUMMARY_PREINLINED |
                    writer->format->vtables * SUMMARY_VTABLES);
}

static void add_names(struct writer *writer)
{
    const name_vec *names = &writer->names;
    /* Hashed names sort first. Written as text, they would match no function. */
    bool md5 = writer->format->md5 || (names->count && names->at[0]->hash);
    uint32_t flags = md5 ? NAMES_MD5 | NAMES_FIXED_SIZE : 0;
    put(writer, names->count);
    for (size_t i = 0; i < names->count; i++) {
        if (md5)
            buffer_add_u64(&writer->bytes, name_md5(names->at[i]));
        else if (strstr(names->at[i]->text, ".__uniq."))
            flags |= NAMES_UNIQUE_SUFFIX;
    }
    if (!md5)
        put_strings(writer, names->at, names->count);
    end_section(writer, SECTION_NAMES, 0, flags);
}

static void add_contexts(struct writer *writer)
{
    const struct sample_profile *profile = writer->profile;
    for (size_t i = 0; profile->traits.contexts && i < profile->functions.count; i++)
        vec_push(&writer->contexts, profile->functions.at[i]->name);
    vec_sort(&writer->contexts, name_order);
    put(writer, writer->contexts.count);
    for (size_t i = 0; i < writer->contexts.count; i++) {
        struct sample_name *context = writer->contexts.at[i];
        context->index = i;
        put(writer, context->frame_count);
        for (uint32_t j = 0; j < context->frame_count; j++) {
            if (place_line(context->frames[j].place) > UINT16_MAX)
                writer->bad_line = context->function;
            put(writer, context->frames[j].name->index);
            put_place(writer, context->frames[j].place);
        }
    }
    end_section(writer, SECTION_CONTEXTS, 0, 0);
}

enum selection { ALL_FUNCTIONS, WITH_INLINEES, WITHOUT_INLINEES };

static offset_vec add_functions(struct writer *writer, enum selection selection)
{
    offset_vec offsets = {0};
    for (size_t i = 0; i < writer->profile->functions.count; i++) {
        const struct sample_function *function = writer->profile->functions.at[i];
        if (selection == (function->inlinees.count ? WITHOUT_INLINEES : WITH_INLINEES))
            continue;
        vec_push(&offsets, (struct offset){function->name->index,
                                           writer->bytes.size - writer->section_start});
        put_function(writer, function);
    }
    end_section(writer, SECTION_FUNCTIONS, selection == WITHOUT_INLINEES ? SECTION_FLAT : 0, 0);
    return offsets;
}

static int by_name(const void *a, const void *b)
{
    const struct offset *x = a, *y = b;
    return (x->name > y->name) - (x->name < y->name);
}

/* A reader takes sections in the table's order, and needs the offsets before the functions. */
static void add_offsets(struct writer *writer, offset_vec offsets, size_t functions_row)
{
    bool ordered = writer->profile->traits.contexts;
    if (ordered)
        vec_sort(&offsets, by_name);
    put(writer, offsets.count);
    for (size_t i = 0; i < offsets.count; i++) {
        put(writer, offsets.at[i].name);
        put(writer, offsets.at[i].at);
    }
    vec_free(&offsets);
    end_section(writer, SECTION_OFFSETS, writer->table.at[functions_row].common_flags,
                ordered * OFFSETS_ORDERED);
    struct section *rows = writer->table.at, added = rows[writer->table.count - 1];
    memmove(rows + functions_row + 1, rows + functions_row,
            (writer->table.count - 1 - functions_row) * sizeof added);
    rows[functions_row] = added;
}

static void add_symbols(struct writer *writer)
{
    vec_sort(&writer->profile->symbols, name_order);
    put_strings(writer, writer->profile->symbols.at, writer->profile->symbols.count);
    end_section(writer, SECTION_SYMBOLS, 0, 0);
}

static void put_metadata(struct writer *writer, const struct sample_function *function,
                         uint32_t flags)
{
    put(writer, function->name->index);
    if (flags & METADATA_CHECKSUMS)
        put(writer, function->checksum);
    if (flags & METADATA_ATTRIBUTES)
        put(writer, function->attributes);
    if (writer->profile->traits.contexts)
        return;
    put(writer, function->inlinees.count);
    for (uint32_t i = 0; i < function->inlinees.count; i++) {
        put_place(writer, function->inlinees.at[i].place);
        put_metadata(writer, function->inlinees.at[i].callee, flags);
    }
}

static void add_metadata(struct writer *writer)
{
    const struct sample_traits *traits = &writer->profile->traits;
    uint32_t flags = traits->probes * METADATA_CHECKSUMS |
                     (traits->contexts || traits->preinlined) * METADATA_ATTRIBUTES;
    for (size_t i = 0; flags && i < writer->profile->functions.count; i++)
        put_metadata(writer, writer->profile->functions.at[i], flags);
    end_section(writer, SECTION_METADATA, 0, flags);
}

static void add_sections(struct writer *writer)
{
    bool split = writer->format->split_layout;
    add_summary(writer);
    add_names(writer);
    if (!split || writer->profile->traits.contexts)
        add_contexts(writer);
    size_t row = writer->table.count;
    if (split) {
        add_offsets(writer, add_functions(writer, WITH_INLINEES), row);
        add_offsets(writer, add_functions(writer, WITHOUT_INLINEES), row + 2);
        add_symbols(writer);
    } else {
        offset_vec offsets = add_functions(writer, ALL_FUNCTIONS);
        add_symbols(writer);
        add_offsets(writer, offsets, row);
    }
    add_metadata(writer);
}

static void add_plain_content(struct writer *writer)
{
    put_summary(writer);
    put(writer, writer->names.count);
    put_strings(writer, writer->names.at, writer->names.count);
    for (size_t i = 0; i < writer->profile->functions.count; i++)
        put_function(writer, writer->profile->functions.at[i]);
}

static void print_header(struct printer *out, const section_table *table)
{
    struct buffer header = {0};
    buffer_add_uleb(&header, BINARY_MAGIC | (table->count ? KIND_EXTBINARY : KIND_BINARY));
    buffer_add_uleb(&header, BINARY_VERSION);
    if (table->count)
        buffer_add_u64(&header, table->count);
    size_t size = header.size + 32 * table->count;
    for (size_t i = 0; i < table->count; i++) {
        buffer_add_u64(&header, table->at[i].type);
        buffer_add_u32(&header, table->at[i].common_flags);
        buffer_add_u32(&header, table->at[i].flags);
        buffer_add_u64(&header, size + table->at[i].offset);
        buffer_add_u64(&header, table->at[i].size);
    }
    print_bytes(out, header.bytes, header.size);
    buffer_free(&header);
}

bool binary_write(struct printer *out, struct sample_profile *profile,
                  const struct sample_format *format)
{
    struct writer writer = {profile, format, .summary = sample_summarise(profile)};
    writer.names = number_names(profile, format->vtables);
    if (format->encoding == SAMPLE_EXTBINARY)
        add_sections(&writer);
    else
        add_plain_content(&writer);
    if (writer.bad_line) {
        fail("%s has a line offset above 65535", writer.bad_line->name->text);
    } else {
        print_header(out, &writer.table);
        print_bytes(out, writer.bytes.bytes, writer.bytes.size);
    }
    vec_free(&writer.names);
    vec_free(&writer.contexts);
    vec_free(&writer.scratch);
    vec_free(&writer.table);
    buffer_free(&writer.bytes);
    return !writer.bad_line;
}
