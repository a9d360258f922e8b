/* Diagnostics. A function that fails records why with fail() and returns false or NULL. Its
 * caller passes the failure up, or prints it. The record is per thread.
 *
 * Messages are one line, in lower case, without a full stop:
 *     cannot read 'a.profraw': counters end at byte 9216, file has 4096
 */
#pragma once

#include <stdbool.h>

#define PRINTF(string, first) __attribute__((format(printf, string, first)))
#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* Records a failure, dropping any earlier one, and returns false. "%m" is errno's text. */
bool fail(const char *format, ...) PRINTF(1, 2);

/* Puts "CONTEXT: " before the recorded failure and returns false. */
bool fail_context(const char *format, ...) PRINTF(1, 2);

/* Adds the user's next step to the recorded failure and returns false. */
bool fail_hint(const char *format, ...) PRINTF(1, 2);

/* The recorded failure, valid until this thread's next one; "" if there is none. */
const char *failure_text(void);

/* For clean-up that may record failures of its own. The copy lives until exit. */
struct saved_failure {
    const char *text, *hint;
};

struct saved_failure failure_save(void);
void failure_restore(struct saved_failure saved);

/* Whether a message, temper's or another program's, blames a full disk or quota. */
bool text_tells_of_full_disk(const char *text);

/* Prints the recorded failure and its hint on stderr. */
void failure_print(void);

/* Print one line on stderr, after "temper: warning: " and "temper: ". */
void warn(const char *format, ...) PRINTF(1, 2);
void note(const char *format, ...) PRINTF(1, 2);
