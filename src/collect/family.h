/* Stopping and resuming all of a process's descendants, other than the caller. */
#pragma once

#include "base/system/process.h"

/* Set `root`, and zero the rest. */
struct family {
    pid_t root;
    pid_list known, stopped; /* parents first */
    double stopped_at;       /* by clock_seconds(); 0 while it runs */
    struct buffer text;
};

/* May be repeated, to catch those that have been released or started since. */
void family_stop(struct family *family);
/* Lets one of the stopped processes go on. */
void family_release(struct family *family, pid_t pid);
/* Returns the seconds for which it was stopped. */
double family_resume(struct family *family);
