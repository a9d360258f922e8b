/* Notes which files commands and their descendants read, run and change, and can keep them from
 * changing some. It guards against mistakes, not against a program that means to get round it. */
#pragma once

#include "base/system/process.h"
#include "base/text.h"

struct trace;

/* Folders, by their real paths. Commands must have the same mounts as temper. */
struct trace_fence {
    struct strings closed; /* a change in one of these fails with EROFS... */
    const char *open;      /* ...unless it is in this one */
};

/* Paths are absolute, but otherwise as the commands gave them. Each is there once. */
struct trace_result {
    struct strings run, read, changed;
    const char *refused; /* the last change that the fence stopped, or NULL */
    bool complete;       /* no process went unseen */
};

/* Whether the kernel lets temper trace. Call it while temper has one thread. */
bool trace_is_possible(void);

/* `fence` is borrowed, and may be NULL. Returns NULL with the failure recorded. */
struct trace *trace_begin(const struct trace_fence *fence);
/* Has the process traced once it starts. Unless temper is privileged, set-user-ID programs then
 * gain no rights. */
void trace_attach(const struct trace *trace, struct process *process);
/* Frees the trace. The processes must have ended. */
struct trace_result trace_end(struct trace *trace);
