/* A recipe: a compiler and a list of steps. On disk it is a folder, with recipe.txt and the files
 * that its steps need (see materials.h):
 *
 *     temper-recipe 1
 *     compiler clang-22
 *     steps pgo,thin
 *
 * It may come from a stranger, so it holds no command, flag or path. */
#pragma once

#include "recipe/step.h"

enum { RECIPE_MAX_STEPS = 32 };

struct recipe_step {
    const struct step *step;
    unsigned argument;
};

/* With no steps, it is the build as typed, and has no compiler. */
struct recipe {
    struct compiler compiler;
    struct recipe_step steps[RECIPE_MAX_STEPS]; /* in the table's order */
    size_t count;
};

/* Adds a step in its place, or gives it a new argument. It displaces any other of the same role. */
void recipe_add(struct recipe *recipe, const struct step *step, unsigned argument);
void recipe_remove(struct recipe *recipe, const struct step *step);
/* Adds the steps of a list such as "pgo,thin,cold=25". */
bool recipe_parse_steps(struct recipe *recipe, const char *list);
/* Whether each step has the steps that it needs, and the compiler and machine can do it. */
bool recipe_check(const struct recipe *recipe);

bool recipe_has(const struct recipe *recipe, const struct step *step);
/* The recipe's step of a role that is not ROLE_EXTRA, or NULL. */
const struct step *recipe_step_of(const struct recipe *recipe, enum step_role role);
/* The steps that the build for training step number `index` is made with, that step included. */
struct recipe recipe_for_training(const struct recipe *recipe, size_t index);

/* The step that uses this profile, or this folder of gcc's counts. NULL on failure. */
const struct step *recipe_step_for_profile(const char *path);
/* Fails, saying why, unless the recipe's steps and compiler can use the profile. */
bool recipe_fits_profile(const struct recipe *recipe, const char *path);

/* "pgo", "thin", "cold=25". */
struct strings recipe_step_names(const struct recipe *recipe);
/* "clang-22 pgo,thin", or "baseline". */
const char *recipe_name(const struct recipe *recipe);

/* Reads and writes recipe.txt in `folder`. Reading finds the compiler: `compiler` if that is not
 * NULL, else the installed one that the file names. */
bool recipe_read(const char *folder, const char *compiler, struct recipe *recipe);
bool recipe_write(const struct recipe *recipe, const char *folder);
/* Whether the folder holds a recipe other than the build as typed. */
bool recipe_has_steps(const char *folder);

/* A context for the recipe's steps, whose files are in `materials`. */
struct step_context recipe_context(const struct recipe *recipe, const char *root,
                                   const char *materials);
/* The stage that builds with the recipe. */
bool recipe_stage(const struct recipe *recipe, const struct step_context *context,
                  struct stage *stage);
/* Adds to the first instrumented build what the recipe's steps want to learn from it. */
void recipe_survey(const struct recipe *recipe, const struct step_context *context,
                   struct stage *stage);
/* What step number `index` has to say about the final build. */
struct strings recipe_describe(const struct recipe *recipe, size_t index,
                               const struct step_context *context);
