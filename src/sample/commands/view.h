/* What show and overlap print with. */
#pragma once

#include "sample/format/writer.h"
#include "sample/transform.h"

/* Set `demangle`, zero the rest, and open `out`. */
struct view {
    struct printer out;
    bool demangle;
    struct buffer name;
    entry_vec scratch;
    size_t column; /* of a table's row */
};

bool view_close(struct view *view);

void view_name(struct view *view, const struct sample_name *name);
void view_json_name(struct view *view, const struct sample_name *name);

/* A cell of a table. It starts at `column`, or one space after the cell before it. A `column` of 0
 * starts a row. */
void view_cell(struct view *view, size_t column, const char *format, ...) PRINTF(3, 4);

/* All the functions, as llvm-profdata's --json gives them. */
void view_profile_json(struct view *view, const struct sample_profile *profile);
