/* What the readers of the three formats share. */
#pragma once

#include "profile/read.h"

bool input_starts_with(const struct input *input, const char *prefix);

/* Fails on MemProf data, and on bits that no known release sets. */
bool flags_supported(uint64_t flags);
/* Fails if counts with the flags `more` cannot be added to counts with `earlier`. */
bool flags_compatible(uint64_t earlier, uint64_t more);

/* The hash of each record's name, on the heap. */
uint64_t *hash_record_names(const struct profile *profile);

/* Gives the input's memory back as a reader moves through it. */
static inline void release_behind(const struct input *input, const void *at, size_t *released)
{
    size_t done = (size_t)((const uint8_t *)at - input->bytes);
    if (done - *released >= 8 << 20)
        input_release(input, *released = done);
}
