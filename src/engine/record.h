/* The record of finished work. It holds while the work's key is the same, and the files that the
 * work read are as they were. */
#pragma once

#include "base/buffer.h"
#include "base/text.h"

#include <time.h>

/* All that decides some work's result and is known ahead. Zeroed means empty. Each part has a tag
 * and a length, so different inputs cannot run together. */
struct work_key {
    struct buffer parts;
};

/* `values` is NULL-ended, or NULL. */
void work_key_add(struct work_key *key, const char *tag, const char *const *values);
/* Adds the content of a file, or the names and contents of the files below a folder. */
bool work_key_add_content(struct work_key *key, const char *tag, const char *path);
/* Frees the key, and returns its hash. */
const char *work_key_finish(struct work_key *key);

/* Differs whenever the file has been written or replaced, has appeared or is gone. */
const char *file_stamp(const char *path);

/* The time that a file would get if it were written now. */
struct timespec file_clock(void);

/* Lives until exit. */
struct work_record {
    const char *key;
    const char *result_id; /* names this one result: an input of the work that uses it */
    struct strings facts;  /* pairs of a name and a value: what the work found out */
    struct strings inputs; /* pairs of a path and its file_stamp() */
};

/* Adds a file that the work has read since `started`. If it has changed meanwhile, the record will
 * never hold. */
void record_add_input(struct work_record *record, const char *path, struct timespec started);
void record_add_fact(struct work_record *record, const char *name, const char *value);
/* All the values of this name, and the first, or NULL. */
struct strings record_facts(const struct work_record *record, const char *name);
const char *record_fact(const struct work_record *record, const char *name);

/* A result id that no other result has. */
const char *record_new_result_id(void);
bool record_write(const struct work_record *record, const char *path);
/* Whether the file has a record of this key that still holds. Records no failure. */
bool record_find(const char *path, const char *key, struct work_record *record);
