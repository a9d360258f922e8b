/* What the engine's own files share. */
#pragma once

#include "base/map.h"
#include "engine/workspace/workspace.h"

/* A training that serves every compiler, and has been done with one. */
struct shared_training {
    const char *steps;
    struct slot *slot;
};

/* The project as its configuring has left it; see attempt.h. */
struct snapshot {
    const char *links, *folder;
    struct timespec started;
    struct trace_result seen;
    double cpu_seconds;
};

struct engine {
    struct engine_options options;
    struct workspace workspace;
    bool threads; /* a program of the baseline starts some */
    struct strings warnings;
    double deadline;

    unsigned builds_made;
    struct strings builds_used; /* their names */
    struct map shelf_costs;     /* by folder: the most CPU microseconds of a build that used it */
    VEC(struct shared_training) shared_trainings;
    bool trained; /* some training has worked, so the commands are sound */
    VEC(struct snapshot) snapshots;
    bool builds_whole; /* the build command does not work in parts */
    bool published;

    struct trace *trace; /* between engine_watch_begin() and engine_watch_end() */
    struct trace *guard; /* without isolation, the fence for other commands that compile */
};

void engine_warn(struct engine *engine, const char *text);
/* As failure_classify(), for the engine's disk. */
struct failure engine_failure(const struct engine *engine, enum failure_kind kind, const char *log);
/* The context of a recipe's steps, in whichever build is entered. */
struct step_context engine_recipe_context(const struct engine *engine, const struct recipe *recipe);

/* A trace with the workspace's fence, if it has one. NULL where commands cannot be traced. */
struct trace *phase_trace_begin(const struct engine *engine);
/* Ends such a trace, which may be NULL, of commands that ran in the entered slot. Fails if the
 * fence stopped the `role` command, which then succeeded or not. */
bool phase_trace_end(const struct engine *engine, struct trace *trace, const char *role,
                     bool succeeded, struct trace_result *seen);
/* Adds to the slot's record the files that its key does not cover, of those that were seen in the
 * entered slot, and leaves that. */
bool phase_note_inputs(struct engine *engine, struct slot *slot, const struct trace_result *seen);
