/* Reading one raw, indexed or text profile. Failures name the file. */
#pragma once

#include "base/io/input.h"
#include "profile/profile.h"

/* Reads a file into a zeroed `profile`, with one record for each name and hash. An empty file, or
 * any damage, is a failure; merge.h is the lenient way. Free the profile in either case. */
bool profile_read(struct profile *profile, const char *path);

enum profile_kind { KIND_NONE, KIND_FRONT_END, KIND_IR, KIND_CONTEXT_SENSITIVE };

/* Tells the kind from the start of the file. KIND_NONE is anything that is not an instrumentation
 * profile: a sample profile, an empty file. Fails only if the file cannot be read. */
bool profile_probe(const char *path, enum profile_kind *kind);

/* From the first bytes alone. Any text at all is FORMAT_TEXT. */
enum profile_format profile_format_of(const struct input *input);

/* Reads the records as the file has them: in its order, and with its repeats. A counter that is too
 * large to be real is kept, with a warning. */
bool profile_read_verbatim(struct profile *profile, const char *path);
