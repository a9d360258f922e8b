/* What the launcher did during one build. Each launcher appends to one file, which exists only
 * while temper runs the build. */
#pragma once

#include "base/memory.h"
#include "base/text.h"

struct journal_link {
    const char *folder;  /* where it ran */
    const char *output;  /* absolute */
    struct strings argv; /* as typed, the compiler's name first */
};

struct journal_reason {
    const char *reason;
    uint64_t count;
};

/* Lives until exit. */
struct journal {
    uint64_t compiled;            /* sources compiled with the stage's flags */
    uint64_t unoptimized;         /* of those, how many had no -O option */
    uint64_t fallen_back;         /* sources compiled as typed */
    double seconds_saved;         /* CPU time that kept parses have spared the build */
    struct strings objects;       /* absolute paths of the objects made with the stage's flags */
    struct strings typed_objects; /* and of those that were compiled as typed */
    VEC(struct journal_link) links;
    VEC(struct journal_reason) fallbacks; /* of compiles and links */
    struct strings census;                /* see toolchain/profiles/census.h */
};

/* For the launcher. Entries are dropped if no build is running. */
bool journal_is_open(const char *folder);
void journal_compile(const char *folder, size_t sources, bool unoptimized, const char *object);
void journal_link(const char *folder, const char *output, const char *const *argv);
void journal_fallback(const char *folder, size_t sources, const char *reason);
void journal_typed_object(const char *folder, const char *object);
void journal_saving(const char *folder, double seconds);
void journal_census(const char *folder, const struct strings *functions);

/* For whoever runs the build. A closed journal stays readable until the next one is opened. */
bool journal_open(const char *folder);
bool journal_close(const char *folder);
bool journal_read(const char *folder, struct journal *journal);
