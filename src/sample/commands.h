/* merge, show and overlap for sample profiles, with llvm-profdata's options and text. Each returns
 * false with the failure recorded. An `output` of "-" is stdout. */
#pragma once

#include "profile/merge.h"

enum sample_encoding { SAMPLE_EXTBINARY, SAMPLE_BINARY, SAMPLE_TEXT, SAMPLE_GCOV };

/* How a profile is written. Zeroed is llvm-profdata's default. */
struct sample_format {
    enum sample_encoding encoding;
    unsigned llvm;     /* --for-llvm: leave out what that release cannot read; 0 for any */
    unsigned gcc;      /* --for-gcc; 0 follows the profile */
    bool compress;     /* --compress-all-sections */
    bool md5;          /* --use-md5 */
    bool split_layout; /* --split-layout */
    bool vtables;      /* --extbinary-write-vtable-type-prof */
};

enum sample_failure_mode { SAMPLE_FAIL_ANY, SAMPLE_FAIL_ALL, SAMPLE_FAIL_NEVER };
enum sample_layout { SAMPLE_LAYOUT_KEEP, SAMPLE_LAYOUT_NEST, SAMPLE_LAYOUT_FLAT };

/* --fs-discriminator-pass: Base keeps 8 bits, Pass1 14, Pass2 20, Pass3 26, PassLast all. In the
 * options below, `discriminator_bits` of 0 keeps all. */

struct sample_merge_options {
    const struct merge_input *inputs; /* files, with folders and lists already expanded */
    size_t input_count;
    const char *output;
    struct sample_format format;
    enum sample_failure_mode failure_mode;
    enum sample_layout layout; /* --convert-sample-profile-layout */
    unsigned discriminator_bits;
    const char *function, *no_function; /* regular expressions, or NULL */
    const char *remapping_file;         /* or NULL */
    const char *symbol_list;            /* --prof-sym-list, or NULL */
    bool drop_symbol_list;              /* --drop-profile-symbol-list */
    bool partial;                       /* --gen-partial-profile */
    bool merge_cold_contexts;           /* --sample-merge-cold-context */
    bool trim_cold_contexts;            /* --sample-trim-cold-context */
    uint64_t cold_context_depth;        /* --sample-frame-depth-for-cold-context; usually 1 */
    uint64_t size_limit;                /* --output-size-limit; 0 for none */
};

struct sample_show_options {
    const char *input, *output;
    unsigned discriminator_bits;
    const char *function; /* NULL for all; pass NULL with --all-functions */
    uint64_t topn;
    bool hot_functions;    /* --hot-func-list */
    bool detailed_summary; /* --detailed-summary */
    bool symbol_list;      /* --show-prof-sym-list */
    bool sections_only;    /* --show-sec-info-only */
    bool json, demangle;
};

struct sample_overlap_options {
    const char *base, *test, *output;
    unsigned discriminator_bits;
    const char *function;       /* or NULL */
    uint64_t value_cutoff;      /* UINT64_MAX if not given */
    uint64_t similarity_cutoff; /* per million */
    bool json, demangle;
};

bool sample_merge(const struct sample_merge_options *options);
bool sample_show(const struct sample_show_options *options);
bool sample_overlap(const struct sample_overlap_options *options);
