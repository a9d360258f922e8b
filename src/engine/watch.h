/* Notes which files commands and their descendants read, run and change, and can keep them from
 * changing some. It guards against mistakes, not against a program that means to get round it. */
#pragma once

#include "base/process.h"
#include "base/text.h"

struct watch;

/* Folders, by their real paths. Commands must have the same mounts as temper. */
struct watch_fence {
    struct strings closed; /* a change in one of these fails with EROFS... */
    const char *open;      /* ...unless it is in this one */
};

/* Paths are absolute, but otherwise as the commands gave them. Each is there once. */
struct watch_result {
    struct strings run, read, changed;
    const char *refused; /* the last change that the fence stopped, or NULL */
    bool complete;       /* no process went unseen */
};

/* Whether the kernel lets temper watch. Call it while temper has one thread. */
bool watch_is_possible(void);

/* `fence` is borrowed, and may be NULL. Returns NULL with the failure recorded. */
struct watch *watch_begin(const struct watch_fence *fence);
/* Has the process watched once it starts. Unless temper is privileged, set-user-ID programs then
 * gain no rights. */
void watch_attach(const struct watch *watch, struct process *process);
/* Frees the watch. The processes must have ended. */
struct watch_result watch_end(struct watch *watch);
