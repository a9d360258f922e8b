/* Loading indexed and text files whole. The caller adds the file's name to a failure. */
#pragma once

#include "profile/format/common.h"

/* Read a whole file into a zeroed profile, verbatim. */
bool indexed_load(struct profile *profile, const struct input *input);
bool text_load(struct profile *profile, const struct input *input);
/* Fails unless each name of a loaded indexed file has the hash that is stored with it. */
bool indexed_check_names(const struct profile *profile);
/* Either of those, or a failure that says what else the file is. Not for raw files. */
bool profile_load(struct profile *profile, const struct input *input);
