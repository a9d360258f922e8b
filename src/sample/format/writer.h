/* What the writers of the encodings share. Each gets a sorted profile. */
#pragma once

#include "base/io/printer.h"
#include "sample/commands.h"
#include "sample/edit.h"

/* Gives the entries at `place` that start at `*next`, most frequent first, and moves `*next` past
 * them. The result holds until `scratch` is next used. */
struct sample_list targets_by_count(const struct sample_list *list, uint32_t *next, uint64_t place,
                                    entry_vec *scratch);
/* The names that the functions use, sorted. Each one's `index` is its position. */
name_vec number_names(struct sample_profile *profile, bool vtables);

/* "LINE" or "LINE.DISCRIMINATOR". */
static inline void print_place(struct printer *out, uint64_t place)
{
    print_number(out, place_line(place));
    if (place_discriminator(place)) {
        print_char(out, '.');
        print_number(out, place_discriminator(place));
    }
}

static inline void print_spaces(struct printer *out, size_t count)
{
    out->at = (char *)memset(printer_room(out, count), ' ', count) + count;
}

void text_write(struct printer *out, struct sample_profile *profile,
                const struct sample_format *format);
bool binary_write(struct printer *out, struct sample_profile *profile,
                  const struct sample_format *format);
bool gcov_write(struct printer *out, struct sample_profile *profile,
                const struct sample_format *format);
