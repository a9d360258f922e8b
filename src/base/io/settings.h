/* The short text files that users keep and edit, such as recipes and plans:
 *
 *     temper-recipe 1          the format's name and version
 *     # a comment
 *     steps pgo,thin           a key, blanks, and the rest of the line
 */
#pragma once

#include "base/diag.h"

#include <stddef.h>

enum { SETTINGS_MAX_BYTES = 16 << 20 };

struct setting {
    const char *key, *value;
    size_t line;
};

/* Lives until exit. */
struct settings {
    const char *path;
    unsigned version;
    struct setting *at; /* in file order */
    size_t count;
};

struct settings_format {
    const char *name;            /* "temper-recipe" */
    unsigned version;            /* the newest that this temper reads */
    const char *const *once;     /* keys that may appear once; NULL-ended */
    const char *const *repeated; /* keys that may repeat; NULL-ended, or NULL */
};

/* Fails, naming the line, on another format, a newer version, an unknown key, a key without a
 * value, or a second use of a `once` key. */
bool settings_read(const char *path, const struct settings_format *format,
                   struct settings *settings);

/* The first setting with this key, or NULL. */
const struct setting *settings_find(const struct settings *settings, const char *key);

/* Puts the file and line before the recorded failure, and returns false. */
bool settings_blame(const struct settings *settings, const struct setting *setting);
