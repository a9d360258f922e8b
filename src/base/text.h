/* Strings and lists of strings for commands, options and paths. Whatever these functions return
 * lives until exit (see forever_alloc). */
#pragma once

#include "base/diag.h"

#include <stddef.h>
#include <stdint.h>

char *text_format(const char *format, ...) PRINTF(1, 2);
char *text_copy(const char *bytes, size_t length);
/* Two digits for each byte. */
char *text_hex(const void *bytes, size_t size);
bool text_equal(const char *a, const char *b);
bool text_starts(const char *text, const char *prefix);
bool text_ends(const char *text, const char *suffix);
/* What follows `prefix` in `text`, or NULL if it does not start so. */
const char *text_after(const char *text, const char *prefix);
/* Whether `text` matches any of the shell patterns in a NULL-ended array. */
bool text_matches(const char *text, const char *const *patterns);
/* `text` with `new_text` in place of each `old`, which is not empty. */
const char *text_replace(const char *text, const char *old, const char *new_text);
/* `text` as one word of a POSIX shell: itself if it needs no quotes. */
const char *text_shell_word(const char *text);

/* Zeroed means empty. Once anything is added, `at` ends with NULL, as an argv does. The list
 * borrows its strings. */
struct strings {
    const char **at;
    size_t count, capacity;
};

/* A NULL-ended array, made in place: LIST("cc", "-c", file). */
#define LIST(...) ((const char *const[]){__VA_ARGS__, NULL})

void strings_add(struct strings *list, const char *text);
/* Adds each string of a NULL-ended array, which may itself be NULL. */
void strings_extend(struct strings *list, const char *const *texts);
bool strings_has(const struct strings *list, const char *text);
void strings_sort(struct strings *list);
/* The non-empty pieces of `text` between any of the `separators`. */
struct strings strings_split(const char *text, const char *separators);
char *strings_join(const struct strings *list, const char *separator);
/* A NULL-ended array as a command that a POSIX shell would split back into it. */
char *shell_command(const char *const *words);
