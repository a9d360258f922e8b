/* The text encoding; text_read.c has its layout. */
#include "sample/format/writer.h"

struct writer {
    struct printer *out;
    bool checksums, vtables;
    entry_vec scratch;
};

static inline void start_line(struct printer *out, size_t depth, uint64_t place)
{
    print_spaces(out, depth);
    print_place(out, place);
    print_text(out, ": ");
}

static inline void write_pair(struct printer *out, const struct sample_name *name, uint64_t count)
{
    print_bytes(out, name->text, name->length);
    print_char(out, ':');
    print_number(out, count);
}

static void write_vtables(struct writer *writer, const struct sample_function *function,
                          uint64_t place, size_t depth)
{
    struct sample_list types = list_at(&function->vtables, place);
    if (!types.count || !writer->vtables)
        return;
    start_line(writer->out, depth, place);
    print_text(writer->out, "vtables ");
    for (uint32_t i = 0; i < types.count; i++) {
        write_pair(writer->out, types.at[i].name, types.at[i].count);
        print_char(writer->out, ' ');
    }
    print_char(writer->out, '\n');
}

static void write_lines(struct writer *writer, const struct sample_function *function, size_t depth)
{
    uint32_t next_call = 0;
    for (uint32_t i = 0; i < function->lines.count; i++) {
        const struct sample_entry *line = &function->lines.at[i];
        start_line(writer->out, depth, line->place);
        print_number(writer->out, line->count);
        struct sample_list calls =
            targets_by_count(&function->calls, &next_call, line->place, &writer->scratch);
        for (uint32_t j = 0; j < calls.count; j++) {
            print_char(writer->out, ' ');
            write_pair(writer->out, calls.at[j].name, calls.at[j].count);
        }
        print_char(writer->out, '\n');
        if (function->vtables.count)
            write_vtables(writer, function, line->place, depth);
    }
}

/* Whether entry `i` is the last at its place, and no line has that place. */
static bool ends_place_without_line(const struct sample_function *function,
                                    const struct sample_list *list, uint32_t i)
{
    return (i + 1 == list->count || list->at[i + 1].place != list->at[i].place) &&
           !list_find(&function->lines, list->at[i].place, NULL);
}

static void write_body(struct writer *writer, const struct sample_function *function, size_t depth)
{
    struct printer *out = writer->out;
    const struct sample_list *inlinees = &function->inlinees, *vtables = &function->vtables;
    write_lines(writer, function, depth);
    for (uint32_t i = 0; i < inlinees->count; i++) {
        start_line(out, depth, inlinees->at[i].place);
        write_pair(out, inlinees->at[i].name, inlinees->at[i].callee->total);
        print_char(out, '\n');
        write_body(writer, inlinees->at[i].callee, depth + 1);
        if (vtables->count && ends_place_without_line(function, inlinees, i))
            write_vtables(writer, function, inlinees->at[i].place, depth);
    }
    for (uint32_t i = 0; i < vtables->count; i++)
        if (ends_place_without_line(function, vtables, i) &&
            !list_at(inlinees, vtables->at[i].place).count)
            write_vtables(writer, function, vtables->at[i].place, depth);
    if (writer->checksums) {
        print_spaces(out, depth);
        print_text(out, "!CFGChecksum: ");
        print_number(out, function->checksum);
        print_char(out, '\n');
    }
    if (function->attributes) {
        print_spaces(out, depth);
        print_text(out, "!Attributes: ");
        print_number(out, function->attributes);
        print_char(out, '\n');
    }
}

void text_write(struct printer *out, struct sample_profile *profile,
                const struct sample_format *format)
{
    struct writer writer = {out, profile->traits.probes, format->vtables, {0}};
    for (size_t i = 0; i < profile->functions.count; i++) {
        const struct sample_function *function = profile->functions.at[i];
        print_text(out, function->name->frames ? "[" : "");
        print_bytes(out, function->name->text, function->name->length);
        print_text(out, function->name->frames ? "]:" : ":");
        print_number(out, function->total);
        print_char(out, ':');
        print_number(out, function->head);
        print_char(out, '\n');
        write_body(&writer, function, 1);
        if (format->split_layout && !function->inlinees.count)
            print_text(out, " !Flat\n");
    }
    vec_free(&writer.scratch);
}
