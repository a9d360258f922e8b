/* What the writers share. */
#pragma once

#include "profile/sort.h"
#include "profile/write.h"

/* The records to write, in an array on the heap. */
const struct record **select_records(const struct profile *profile,
                                     const struct write_options *options, size_t *count);
