#include "sample/commands/view.h"

#include "profile/names.h"

#include <stdarg.h>
#include <stdio.h>

bool view_close(struct view *view)
{
    buffer_free(&view->name);
    vec_free(&view->scratch);
    return printer_close(&view->out, OUTPUT_CACHED);
}

/* Leaves the name in `view->name`. */
static void demangle(struct view *view, const struct sample_name *name)
{
    if (!name->frames) {
        name_demangle(&view->name, name->text, name->length);
        return;
    }
    struct buffer plain = {0};
    view->name.size = 0;
    for (uint32_t i = 0; i < name->frame_count; i++) {
        const struct sample_entry *frame = &name->frames[i];
        buffer_add_text(&view->name, name_demangle(&plain, frame->name->text, frame->name->length));
        if (i + 1 < name->frame_count)
            buffer_printf(&view->name, place_discriminator(frame->place) ? ":%u.%u @ " : ":%u @ ",
                          place_line(frame->place), place_discriminator(frame->place));
    }
    buffer_free(&plain);
}

void view_name(struct view *view, const struct sample_name *name)
{
    if (view->demangle) {
        demangle(view, name);
        print_bytes(&view->out, view->name.bytes, view->name.size);
    } else {
        print_bytes(&view->out, name->text, name->length);
    }
}

void view_json_name(struct view *view, const struct sample_name *name)
{
    if (view->demangle) {
        demangle(view, name);
        print_json_string(&view->out, view->name.bytes, view->name.size);
    } else {
        print_json_string(&view->out, name->text, name->length);
    }
}

void view_cell(struct view *view, size_t column, const char *format, ...)
{
    enum { WIDEST = 64 };
    if (!column)
        view->column = 0;
    size_t gap = column > view->column ? column - view->column : column > 0;
    print_spaces(&view->out, gap);
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(printer_room(&view->out, WIDEST + 1), WIDEST + 1, format, arguments);
    va_end(arguments);
    length = length < WIDEST ? length : WIDEST;
    view->out.at += length;
    view->column += gap + length;
}

/* `before` ends the previous line. */
static inline void json_line(struct printer *out, const char *before, size_t depth,
                             const char *text)
{
    print_text(out, before);
    print_char(out, '\n');
    print_spaces(out, 2 * depth);
    print_text(out, text);
}

/* Opens item `index` of an array, and leaves its "samples" for the caller to fill. */
static void json_open_place(struct printer *out, uint32_t index, size_t depth, uint64_t place)
{
    json_line(out, index ? "," : "", depth, "{");
    json_line(out, "", depth + 1, "\"line\": ");
    print_number(out, place_line(place));
    if (place_discriminator(place)) {
        json_line(out, ",", depth + 1, "\"discriminator\": ");
        print_number(out, place_discriminator(place));
    }
    json_line(out, ",", depth + 1, "\"samples\": ");
}

static void json_calls(struct view *view, struct sample_list calls, size_t depth)
{
    struct printer *out = &view->out;
    json_line(out, ",", depth, "\"calls\": [");
    for (uint32_t i = 0; i < calls.count; i++) {
        json_line(out, i ? "," : "", depth + 1, "{");
        json_line(out, "", depth + 2, "\"function\": ");
        view_json_name(view, calls.at[i].name);
        json_line(out, ",", depth + 2, "\"samples\": ");
        print_number(out, calls.at[i].count);
        json_line(out, "", depth + 1, "}");
    }
    json_line(out, "", depth, "]");
}

static void json_lines(struct view *view, const struct sample_function *function, size_t depth)
{
    struct printer *out = &view->out;
    json_line(out, ",", depth, "\"body\": [");
    uint32_t next_call = 0;
    for (uint32_t i = 0; i < function->lines.count; i++) {
        const struct sample_entry *line = &function->lines.at[i];
        json_open_place(out, i, depth + 1, line->place);
        print_number(out, line->count);
        struct sample_list calls =
            targets_by_count(&function->calls, &next_call, line->place, &view->scratch);
        if (calls.count)
            json_calls(view, calls, depth + 2);
        json_line(out, "", depth + 1, "}");
    }
    json_line(out, "", depth, "]");
}

static void json_function(struct view *view, const struct sample_function *function, size_t depth)
{
    struct printer *out = &view->out;
    json_line(out, "", depth, "{");
    json_line(out, "", depth + 1, "\"name\": ");
    view_json_name(view, name_leaf(function->name));
    json_line(out, ",", depth + 1, "\"total\": ");
    print_number(out, function->total);
    if (depth == 1) {
        json_line(out, ",", depth + 1, "\"head\": ");
        print_number(out, function->head);
    }
    if (function->lines.count)
        json_lines(view, function, depth + 1);
    if (function->inlinees.count)
        json_line(out, ",", depth + 1, "\"callsites\": [");
    for (uint32_t i = 0; i < function->inlinees.count; i++) {
        json_open_place(out, i, depth + 2, function->inlinees.at[i].place);
        print_char(out, '[');
        json_function(view, function->inlinees.at[i].callee, depth + 4);
        json_line(out, "", depth + 3, "]");
        json_line(out, "", depth + 2, "}");
    }
    if (function->inlinees.count)
        json_line(out, "", depth + 1, "]");
    json_line(out, "", depth, "}");
}

void view_profile_json(struct view *view, const struct sample_profile *profile)
{
    print_char(&view->out, '[');
    for (size_t i = 0; i < profile->functions.count; i++) {
        print_text(&view->out, i ? "," : "");
        json_function(view, profile->functions.at[i], 1);
    }
    print_text(&view->out, profile->functions.count ? "\n]\n" : "]\n");
}
