/* The output folder of `temper optimize`.
 *
 * Every build is made and run at one place, OUT/tree, with its launcher in OUT/bin, so paths that
 * end up in programs and profiles agree between builds. In between, the pair rests in a slot, a
 * folder of OUT/work. A slot whose stage has finished holds a note of what it was made from, which
 * is how a later run resumes. The last result rests in a slot too, until there is a new one. */
#pragma once

#include <stdbool.h>

/* Paths are absolute. */
struct workspace {
    const char *project, *out;
    const char *tree, *bin, *logs, *repo, *work;
    const char *placed; /* the slot whose pair is in place, or NULL */
    int lock;
};

/* Locks the folder and takes a snapshot of the project. Slots are kept if neither the project nor
 * `inputs`, a text that stands for all else that builds depend on, has changed. */
bool workspace_open(struct workspace *workspace, const char *out, const char *inputs);
/* Leaves the slot in place as the result, with `recipe` moved to OUT/recipe. Removes the rest. */
bool workspace_publish(struct workspace *workspace, const char *slot, const char *recipe);
/* After a failure: keeps the slots, and puts the last result back. */
void workspace_abandon(struct workspace *workspace);

/* The path of `name` in a slot at rest. */
const char *slot_path(const struct workspace *workspace, const char *slot, const char *name);
/* Empties a slot. */
bool slot_clear(struct workspace *workspace, const char *slot);
/* Empties a slot and puts it in place, with a fresh copy of the project and an empty bin. */
bool slot_start(struct workspace *workspace, const char *slot);
/* Puts a slot in place; with NULL, only puts the current one to rest. */
bool slot_place(struct workspace *workspace, const char *slot);

/* Notes that the slot's stage has finished, from the inputs `key`, with the outcome `facts`. */
bool slot_finish(const struct workspace *workspace, const char *slot, const char *key,
                 const char *facts);
/* The facts of a slot that finished from the same inputs, or NULL. */
const char *slot_facts(const struct workspace *workspace, const char *slot, const char *key);
