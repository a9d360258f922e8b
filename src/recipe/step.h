/* The table of steps. A step is one row of steps.c and one file in steps/. The search, a replay,
 * `temper doctor` and the report all read the table.
 *
 * Its order is the order in which steps apply. A step that needs training gets a build of its own,
 * made with the steps before it; so candidates that start alike share their training. */
#pragma once

#include "toolchain/stage.h"

enum step_role {
    ROLE_EXTRA,
    ROLE_LEVEL,      /* the -O option; at most one in a recipe */
    ROLE_PROFILE,    /* where the profile comes from; at most one in a recipe */
    ROLE_CROSS_FILE, /* how files are optimised together; at most one in a recipe */
};

enum step_training {
    TRAINING_NONE,
    TRAINING_COUNTERS, /* clang's go through the collector; gcc's land in `gathered` */
    TRAINING_SAMPLES,
    TRAINING_FILES, /* the programs write into `gathered` */
};

enum effort { EFFORT_QUICK, EFFORT_NORMAL, EFFORT_MAX };

/* What a step's functions work with. Paths are absolute. */
struct step_context {
    const struct compiler *compiler;
    const struct step *training; /* the step whose training this build is for, or NULL */
    unsigned argument;           /* N of "cold=N" */
    bool gives_up_cold_code;     /* one of the recipe's steps does */
    bool threads;                /* the program may start threads */

    const char *root;      /* the project's folder */
    const char *materials; /* the recipe's files; steps keep theirs here, under any name */
    const char *profile;   /* in `materials`; it exists once the profile's step has been trained */
    const char *scratch;   /* a folder that is empty when a build starts */
    const char *survey;    /* the folder that survey() was given */
    const char
        *gathered; /* a training's result: one profile from clang's counters, else a folder */
};

/* What the baseline's benchmarks showed. A share is of all CPU time, and 1 where nothing could be
 * sampled. */
struct run_facts {
    double library_share; /* in libc, libm and libstdc++ */
    double kernel_share;
    double own_library_share; /* in the shared libraries of the project; 0 if nothing was sampled */
    uint64_t peak_bytes, text_bytes;
};

struct step {
    const char *name;
    const char *summary;
    enum step_role role;
    bool takes_percent;      /* is written "name=N" */
    bool gives_up_cold_code; /* trades the speed of what the training missed for something else */
    bool needs_permission;   /* changes where or how a program can run: only under --allow */
    bool link_only;          /* changes no compile, so builds with and without it share theirs */
    bool compiles_see_each_other; /* one compile reads what another has left, so none is shared */
    const char *const *needs;     /* the recipe must have one of these steps; NULL-ended, or NULL */

    /* The search for speed tries the step on the leading recipe, from this effort on. */
    bool searched;
    enum effort effort;
    bool is_slight; /* it seldom gains 2%, so below the highest effort it gets little time */

    enum step_training training;
    bool retrains_profile; /* its training build is the profile step's again, plus its flags */
    bool trains_for_all_compilers; /* what it learns with one compiler serves the others too */
    bool trains_with_cross_file;   /* its training build takes the later ROLE_CROSS_FILE step too */

    /* All but flags() are optional. Each records why it fails. */

    /* Whether the compiler and the machine can do this step. Name the package that is missing. */
    bool (*available)(const struct compiler *compiler);
    /* Whether the search should try the step. */
    bool (*may_pay)(const struct run_facts *facts);
    /* Adds flags to the first instrumented build, to leave facts about the code in `survey`. */
    void (*survey)(const struct step_context *context, struct stage *stage);
    /* Writes the step's own files into `materials`, from the survey and the profile so far. */
    bool (*prepare)(const struct step_context *context);
    /* Adds the step to a build: to its own training's if `context->training` is this step. */
    bool (*flags)(const struct step_context *context, struct stage *stage);
    /* Takes `gathered` into `materials`. A file there is replaced, never changed in place. */
    bool (*trained)(const struct step_context *context);
    /* Adds lines for the report, after the final build: a summary, then any details. */
    void (*describe)(const struct step_context *context, struct strings *lines);
};

/* NULL-ended. */
extern const struct step *const steps[];

const struct step *step_find(const char *name);
bool step_available(const struct step *step, const struct compiler *compiler);

/* For steps' own use. */
bool require_clang(const struct compiler *compiler, int oldest);
/* `package` is Debian's, without the version. */
bool require_tool(const struct compiler *compiler, const char *tool, const char *package);
bool require_profile_runtime(const struct compiler *compiler);
/* Whether this build is to gather the recipe's main profile, rather than use it. */
bool gathers_profile(const struct step_context *context);
/* Instruments with clang's `flag`, and links temper's runtime. */
void add_clang_counters(const struct step_context *context, struct stage *stage, const char *flag);
/* Keeps clang from building for size what the training missed, unless the recipe asks for that. */
void spare_untrained_blocks(const struct step_context *context, struct stage *stage);
/* The same for a profile of counts. Returns the path to give to clang, or NULL on failure. */
const char *counts_for_clang(const struct step_context *context, struct stage *stage);
/* A trained() for a step whose training replaces the profile. */
bool take_gathered_profile(const struct step_context *context);
