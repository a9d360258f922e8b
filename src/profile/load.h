/* What the readers of the three formats share. The caller adds the file's name to a failure. */
#pragma once

#include "profile/read.h"

/* Read a whole file into a zeroed profile, verbatim. */
bool indexed_load(struct profile *profile, const struct input *input);
bool text_load(struct profile *profile, const struct input *input);
/* Fails unless each name of a loaded indexed file has the hash that is stored with it. */
bool indexed_check_names(const struct profile *profile);
/* Either of those, or a failure that says what else the file is. Not for raw files. */
bool profile_load(struct profile *profile, const struct input *input);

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
