/* A program built with -profile-correlate writes only its counters. Its functions are described in
 * its ELF file instead: in the DWARF, or in sections that are not loaded. */
#pragma once

#include "base/text.h"

struct correlate_options {
    const char *path;       /* the ELF file; or NULL, and */
    struct strings folders; /* these hold it as .build-id/xx/rest.debug */
    bool from_binary;       /* the sections, not the DWARF */
    uint64_t max_warnings;  /* 0 for no limit */
};

/* For merge_options. It lives until exit, and reads a file only when a profile needs it. */
struct correlator *correlator_new(const struct correlate_options *options);

struct correlation_show_options {
    bool symbols, counters_size;
    uint64_t max_warnings;
};

/* `show --debug-info`. */
bool correlation_show(const char *path, const char *output,
                      const struct correlation_show_options *options);
