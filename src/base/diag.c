#include "base/diag.h"

#include "base/text.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { MESSAGE_MAX = 8192 };

static _Thread_local char message[MESSAGE_MAX];
static _Thread_local char hint[MESSAGE_MAX];

/* Formats apart from the record first, so that an argument may be failure_text(). */
#define FORMAT(text, format)                                                                       \
    char text[MESSAGE_MAX];                                                                        \
    va_list arguments;                                                                             \
    va_start(arguments, format);                                                                   \
    vsnprintf(text, sizeof(text), format, arguments);                                              \
    va_end(arguments)

bool fail(const char *format, ...)
{
    FORMAT(text, format);
    memcpy(message, text, strlen(text) + 1);
    hint[0] = '\0';
    return false;
}

bool fail_context(const char *format, ...)
{
    FORMAT(text, format);
    size_t length = strlen(text);
    if (snprintf(text + length, sizeof text - length, ": %s", message) >= 0)
        memcpy(message, text, strlen(text) + 1);
    return false;
}

bool fail_hint(const char *format, ...)
{
    FORMAT(text, format);
    memcpy(hint, text, strlen(text) + 1);
    return false;
}

const char *failure_text(void)
{
    return message;
}

struct saved_failure failure_save(void)
{
    return (struct saved_failure){text_format("%s", message), text_format("%s", hint)};
}

void failure_restore(struct saved_failure saved)
{
    fail("%s", saved.text);
    fail_hint("%s", saved.hint);
}

bool text_tells_of_full_disk(const char *text)
{
    return strstr(text, strerror(ENOSPC)) || strstr(text, strerror(EDQUOT));
}

void failure_print(void)
{
    fprintf(stderr, "temper: %s\n", message);
    if (hint[0])
        fprintf(stderr, "temper: hint: %s\n", hint);
}

void warn(const char *format, ...)
{
    FORMAT(text, format);
    fprintf(stderr, "temper: warning: %s\n", text);
}

void note(const char *format, ...)
{
    FORMAT(text, format);
    fprintf(stderr, "temper: %s\n", text);
}
