/* One compile's dealings with the repository: its keys, its statistics and what it stores. */
#pragma once

#include "plugin/repo/options.h"

struct session;

/* Whether the environment names a repository. The rest needs one. */
bool session_wanted(void);
/* In place of a session. */
void session_count_other_compiler(void);

/* `words` is the back end's command line. */
struct session *session_begin(const char *const *words, const char *source);
/* Writes what was stored, and frees the session. */
void session_end(struct session *session);

/* Whether any of `levels` may be used. */
bool session_uses(const struct session *session, unsigned levels);
void session_bar(struct session *session, unsigned levels, enum counter reason);
void session_count(struct session *session, enum counter counter);

/* The parent of every key: the compiler's and the plugins' builds, and the options. */
struct key session_key(const struct session *session);
/* The same with the files that module passes read. Bars the module level if one is unreadable. */
struct key session_module_key(struct session *session);

/* The search for work that may have been done before, until that work is reused or done. */
struct lookup {
    struct entry entry;
    double started;
    uint64_t saved_before;
};

/* On true, lookup->entry has the result until the next session_find(). */
bool session_find(struct session *session, struct lookup *lookup, enum entry_kind kind,
                  struct key key);
/* Ends a lookup whose stored result was used. */
void session_hit(struct session *session, const struct lookup *lookup);
/* Ends a lookup whose work was done anew. With a `refusal`, the result is not stored. */
void session_miss(struct session *session, struct lookup *lookup, enum counter refusal,
                  const void *result, size_t size);
