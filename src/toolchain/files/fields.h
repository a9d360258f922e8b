/* The encoding of the launcher's private files: records of NUL-ended fields, each record led by its
 * number of fields. Any bytes that a path or an argument can hold survive it. */
#pragma once

#include "base/buffer.h"
#include "base/text.h"

/* Appends a record: `name`, then the NULL-ended `fields`, which may be NULL. */
void fields_add(struct buffer *records, const char *name, const char *const *fields);

/* Reads the record at `*offset` and moves past it. Its name is `record->at[0]`, and its fields
 * point into `records`. Returns false at the end, or at a record that was cut short. */
bool fields_next(const struct buffer *records, size_t *offset, struct strings *record);

/* A name for these bytes, fit for a file: 128 bits of their hash. */
const char *fields_digest(const void *bytes, size_t size);
