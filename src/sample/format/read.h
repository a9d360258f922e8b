/* Reading a sample profile in any encoding. sample_read() is in sample.h. */
#pragma once

#include "sample/format/reader.h"

/* Either may be followed by reader_deliver(), and must be by reader_free(). */
bool reader_read(struct sample_reader *reader, const char *path);
bool reader_parse(struct sample_reader *reader, const uint8_t *bytes, size_t size);

/* As sample_read(). `summary` gets the one that the file stores, or else a computed one. */
bool sample_read_summarised(const char *path, unsigned discriminator_bits,
                            struct sample_profile *profile, struct sample_summary *summary);
