/* Parsing one file. Its functions are kept apart from the profile until the whole file has proved
 * sound, so that a damaged file adds nothing; only its names go straight to the profile. */
#pragma once

#include "base/io/input.h"
#include "sample/edit.h"
#include "sample/transform.h"

/* Set `profile`, and zero the rest. */
struct sample_reader {
    struct sample_profile *profile;
    unsigned discriminator_bits; /* how many to keep; 0 for all */

    /* What the file holds. */
    struct arena arena;
    VEC(struct sample_function *) functions; /* settled, one for each name */
    VEC(struct sample_name *) symbols;
    struct sample_traits traits;
    struct sample_summary summary;
    bool has_summary;
    unsigned trouble;
};

/* Adds the file to the profile, and warns of each function that could not be summed. */
void reader_deliver(struct sample_reader *reader, uint64_t weight, const char *path);
void reader_free(struct sample_reader *reader);

/* For the parsers of each encoding. */

static inline uint64_t reader_place(const struct sample_reader *reader, uint32_t line,
                                    uint32_t discriminator)
{
    unsigned bits = reader->discriminator_bits;
    return sample_place(line, bits && bits < 32 ? discriminator & ~(~0u << bits) : discriminator);
}

/* The file's top-level function of this name, or NULL. */
struct sample_function *reader_find(const struct sample_reader *reader,
                                    const struct sample_name *name);
/* Takes a settled top-level function. */
void reader_add(struct sample_reader *reader, struct sample_function *function);
/* As sample_context(), but NULL with the failure recorded if it is empty or beyond the limits. */
struct sample_name *reader_context(struct sample_reader *reader, const struct sample_entry *frames,
                                   size_t count);
/* Fails if `depth` is beyond the limit. */
bool reader_check_depth(size_t depth);

bool text_parse(struct sample_reader *reader, const uint8_t *bytes, size_t size);
bool binary_recognised(const uint8_t *bytes, size_t size);
bool binary_parse(struct sample_reader *reader, const uint8_t *bytes, size_t size);
bool gcov_recognised(const uint8_t *bytes, size_t size);
bool gcov_parse(struct sample_reader *reader, const uint8_t *bytes, size_t size);
