#include "base/text.h"

#include "base/buffer.h"
#include "base/memory.h"

#include <fnmatch.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

char *text_format(const char *format, ...)
{
    va_list measuring, writing;
    va_start(measuring, format);
    va_copy(writing, measuring);
    size_t size = (size_t)vsnprintf(NULL, 0, format, measuring) + 1;
    char *text = forever_alloc(size);
    vsnprintf(text, size, format, writing);
    va_end(writing);
    va_end(measuring);
    return text;
}

char *text_copy(const char *bytes, size_t length)
{
    char *copy = forever_alloc(length + 1);
    return length ? memcpy(copy, bytes, length) : copy;
}

char *text_hex(const void *bytes, size_t size)
{
    char *text = forever_alloc(2 * size + 1);
    for (size_t i = 0; i < size; i++)
        snprintf(text + 2 * i, 3, "%02x", ((const uint8_t *)bytes)[i]);
    return text;
}

bool text_equal(const char *a, const char *b)
{
    return strcmp(a, b) == 0;
}

bool text_starts(const char *text, const char *prefix)
{
    return text_after(text, prefix) != NULL;
}

bool text_ends(const char *text, const char *suffix)
{
    size_t length = strlen(text), suffix_length = strlen(suffix);
    return length >= suffix_length && text_equal(text + length - suffix_length, suffix);
}

const char *text_after(const char *text, const char *prefix)
{
    size_t length = strlen(prefix);
    return strncmp(text, prefix, length) == 0 ? text + length : NULL;
}

bool text_matches(const char *text, const char *const *patterns)
{
    for (; *patterns; patterns++)
        if (fnmatch(*patterns, text, 0) == 0)
            return true;
    return false;
}

const char *text_replace(const char *text, const char *old, const char *new_text)
{
    struct buffer result = {0};
    for (const char *found; (found = strstr(text, old)); text = found + strlen(old))
        buffer_printf(&result, "%.*s%s", (int)(found - text), text, new_text);
    buffer_add_text(&result, text);
    return buffer_finish(&result);
}

const char *text_shell_word(const char *text)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
                                "0123456789_-+=/.,:@%";
    if (*text && !text[strspn(text, plain)])
        return text;
    struct buffer word = {0};
    buffer_add_text(&word, "'");
    for (; *text; text++)
        buffer_add(&word, *text == '\'' ? "'\\''" : text, *text == '\'' ? 4 : 1);
    buffer_add_text(&word, "'");
    return buffer_finish(&word);
}

void strings_add(struct strings *list, const char *text)
{
    if (list->count + 1 >= list->capacity) {
        list->capacity = list->capacity ? list->capacity * 2 : 8;
        const char **grown = forever_alloc(list->capacity * sizeof *grown);
        if (list->count)
            memcpy(grown, list->at, list->count * sizeof *grown);
        list->at = grown;
    }
    list->at[list->count++] = text;
    list->at[list->count] = NULL;
}

void strings_extend(struct strings *list, const char *const *texts)
{
    for (; texts && *texts; texts++)
        strings_add(list, *texts);
}

bool strings_has(const struct strings *list, const char *text)
{
    for (size_t i = 0; i < list->count; i++)
        if (text_equal(list->at[i], text))
            return true;
    return false;
}

static int compare_strings(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

void strings_sort(struct strings *list)
{
    vec_sort(list, compare_strings);
}

struct strings strings_split(const char *text, const char *separators)
{
    struct strings pieces = {0};
    for (text += strspn(text, separators); *text; text += strspn(text, separators)) {
        size_t length = strcspn(text, separators);
        strings_add(&pieces, text_copy(text, length));
        text += length;
    }
    return pieces;
}

char *strings_join(const struct strings *list, const char *separator)
{
    struct buffer joined = {0};
    for (size_t i = 0; i < list->count; i++) {
        buffer_add_text(&joined, i ? separator : "");
        buffer_add_text(&joined, list->at[i]);
    }
    return buffer_finish(&joined);
}

char *shell_command(const char *const *words)
{
    struct strings quoted = {0};
    for (; *words; words++)
        strings_add(&quoted, text_shell_word(*words));
    return strings_join(&quoted, " ");
}
