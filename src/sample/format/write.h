/* Writing a sample profile in any encoding. */
#pragma once

#include "sample/commands.h"
#include "sample/edit.h"

/* Sorts the profile, and publishes the file whole. Fails if the encoding cannot hold this kind of
 * profile, and warns of any part that it leaves out. */
bool sample_write(struct sample_profile *profile, const struct sample_format *format,
                  const char *path);
/* The size that the file would have. */
bool sample_measure(struct sample_profile *profile, const struct sample_format *format,
                    uint64_t *size);
