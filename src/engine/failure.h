/* Why some work failed, and so who can do something about it. */
#pragma once

#include <stdbool.h>

enum failure_kind {
    FAILURE_CANDIDATE,   /* one recipe does not work; others may */
    FAILURE_COMMAND,     /* one of the user's commands is wrong */
    FAILURE_MACHINE,     /* the disk is full, or temper's own files cannot be used */
    FAILURE_INTERRUPTED, /* by a signal */
};

/* Lives until exit. */
struct failure {
    enum failure_kind kind;
    const char *text;
    const char *log; /* of the command that failed, or NULL */
    int status;      /* its exit status; 0 if the cause was something else */
};

/* The recorded failure, as one of `kind`, unless temper was interrupted or the disk that holds
 * `folder` is full; a hint then says so. `log` may be NULL. */
struct failure failure_classify(enum failure_kind kind, const char *log, const char *folder);

/* Prints the last lines of a log on stderr. NULL prints nothing. */
void failure_print_log(const char *log);
