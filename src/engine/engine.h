/* Builds recipes for the project in the current folder, and runs commands in the results, without
 * touching the project.
 *
 * Every build is made and seen at one place, OUT/tree, with its launcher in OUT/bin, so paths that
 * end up in programs and profiles agree between builds. A finished phase (a build, or a training)
 * is recorded with all that it read, and is not done again, in this run or a later one, until one
 * of those inputs changes.
 *
 * All that these functions return lives until exit. For one thread. */
#pragma once

#include "base/system/process.h"
#include "engine/failure.h"
#include "engine/progress.h"
#include "recipe/recipe.h"
#include "toolchain/intercept/journal.h"

struct engine;

/* A finished build. Only the engine makes one. */
struct build {
    struct recipe recipe;
    const char *name;       /* fit for a file's name: "build-clang-22-pgo-thin" */
    const char *log;        /* of its build command */
    struct journal journal; /* empty for the baseline */
    double seconds;
    double cpu_seconds;  /* with what the repository and other builds saved */
    struct strings made; /* the files that the build command wrote, sorted, as commands see them */
    const char *counts;  /* on disk: the first profile from clang's counters, or NULL */
    struct slot *slot;   /* the engine's own */
};

struct training {
    const char *command;
    double weight; /* its share of the profile, relative to the others; above 0 */
};

/* Borrowed until the engine is closed. */
struct engine_options {
    const char *out;   /* the output folder, as typed */
    const char *build; /* a shell command */
    const struct training *trainings;
    size_t training_count;
    /* Counts or samples from elsewhere, or NULL. Recipes that it fits (see recipe_fits_profile())
     * take it as one more training of weight 1. */
    const char *profile;
    struct strings commands; /* all others that will be run, to be checked ahead of any damage */
    /* NULL-ended, or NULL: steps that later recipes may have. The first instrumented build surveys
     * the code for them. */
    const struct step *const *expected;
    bool whole_cost; /* builds share no work, so each one's time is what it would take alone */
};

/* Locks the output folder. Call it while temper has one thread. NULL on failure. */
struct engine *engine_open(const struct engine_options *options);
/* Unless a result was published, the last one is as it was. Keeps the recorded failure. */
void engine_close(struct engine *engine);

/* Absolute paths. `tree` is where commands see the build that they run in. */
struct engine_paths {
    const char *project, *out, *tree, *logs;
    const char *scratch; /* for the caller: empty at first, and removed on closing */
};
const struct engine_paths *engine_paths(const struct engine *engine);

/* Ends builds, trainings and links at this time, by clock_seconds(); 0 for never. */
void engine_set_deadline(struct engine *engine, double deadline);
/* What the report should say, each once. */
const struct strings *engine_warnings(const struct engine *engine);

/* ---- Building. The baseline, a recipe without steps, comes first. ---- */

/* Does the recipe's phases that are not on record. `extra` is a folder of further materials for
 * the final build and its recipe, or NULL. On failure, returns NULL and fills in `failure`. */
const struct build *engine_build(struct engine *engine, const struct recipe *recipe,
                                 const char *extra, struct failure *failure);

/* How many builds engine_build() would add to engine_builds_used(), at most. */
unsigned engine_builds_needed(const struct engine *engine, const struct recipe *recipe);
/* How often this run has started the build command. */
unsigned engine_builds_made(const struct engine *engine);
/* The same, had nothing been on record. A limit on this ends each run's search at the same point.
 */
unsigned engine_builds_used(const struct engine *engine);
/* Whether a program of the baseline starts threads. */
bool engine_sees_threads(const struct engine *engine);

/* Keeps the caller's notes for a later run, in place of the last. That run gets them if it has the
 * same `key`, baseline and trainings, and else none. */
bool engine_remember(struct engine *engine, const struct build *baseline, const struct strings *key,
                     const struct strings *notes);
struct strings engine_recall(const struct engine *engine, const struct build *baseline,
                             const struct strings *key);

/* ---- Running commands in a build. ---- */

enum command_kind {
    COMMAND_PLAIN,
    COMMAND_COMPILES, /* what it compiles gets the build's recipe, as "make check" needs */
};

/* Whether commands can run in two builds at once. If not, a command must have ended before any
 * call that concerns another build. */
bool engine_runs_side_by_side(const struct engine *engine);

/* Fills in a supervised process that runs `command` by sh in the build's tree, with a fresh log,
 * OUT/logs/LOG_NAME.log. All the set-up is done here: starting it costs the same in every build. */
bool engine_command(struct engine *engine, const struct build *build, enum command_kind kind,
                    const char *command, const char *log_name, struct process *process);
/* Records that such a process has failed. `role` is "check", "benchmark"... The kind is
 * FAILURE_CANDIDATE unless the machine or an interruption is the cause. */
struct failure engine_command_failure(const struct engine *engine, const struct process *process,
                                      const char *role);

/* Notes what commands run, from each engine_command() between the two calls. That slows them, so do
 * not time them. The second fails, saying what they ran, if they used no program or library that
 * `build` made. They must have ended by then. */
void engine_watch_begin(struct engine *engine);
bool engine_watch_end(struct engine *engine, const struct build *build);

/* ---- A build's files. ---- */

/* Until the next call that concerns another build, temper itself sees the files as the build's
 * commands do: it can read, sample and delete them by those paths. NULL goes back. */
bool engine_enter(struct engine *engine, const struct build *build);
/* The context of the steps of a build that has been entered. */
struct step_context engine_context(const struct engine *engine, const struct build *build);

/* Appends the regular files that the build and the runs in it have written, sorted, by the paths
 * that commands see. */
bool engine_written_files(struct engine *engine, const struct build *build, struct strings *files);
/* Where to read the file that the build's commands see at the absolute `path`, whichever build has
 * been entered. Without engine_runs_side_by_side(), it holds until another one is. */
const char *engine_stored_path(const struct engine *engine, const struct build *build,
                               const char *path);

/* ---- The result. ---- */

/* Whether OUT/recipe has steps. Only a run that has measured something may replace those. */
bool engine_has_proven_recipe(const struct engine *engine);

struct publication {
    const struct build *winner;    /* for OUT/tree and OUT/recipe */
    const struct build *runner_up; /* for OUT/best/tree and OUT/best/recipe, or NULL */
    /* Writes report.json and report.html into `folder`. By then engine_warnings() is complete. */
    bool (*write_reports)(void *context, const char *folder);
    void *context;
};

/* Replaces the last result. Whenever OUT has a report, the rest is of the same run, even after a
 * kill. The user's own files in OUT/recipe stay. Only engine_close() may follow. */
bool engine_publish(struct engine *engine, const struct publication *publication);
