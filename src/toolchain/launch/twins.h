/* The objects of a build hold plain machine code, so any tool reads them and any linker takes them,
 * in the build and after it. What else the launcher knows of an object is kept in the folder of
 * links, under a hash of the object's bytes: its twins. A link finds them again wherever the object
 * has gone, also inside an archive. An object that another tool has changed has none, and so is
 * linked as that tool left it. */
#pragma once

#include "base/buffer.h"
#include "base/text.h"

enum twin_kind {
    TWIN_COMMAND, /* how it was compiled */
    TWIN_LTO,     /* the compiler's own form */
    TWIN_LIBRARY, /* the same for a shared library, where that differs; if empty, there is none */
    TWIN_TYPED,   /* what the command makes as typed */
    TWIN_ARCHIVE, /* an archive of twins, under a hash of its own bytes */
};

struct twins {
    const char *folder;
    const char *key;
};

/* Whether twins can be added. They cannot if another user installs from the finished tree. */
bool twins_are_writable(const char *links_folder);
struct twins twins_of(const char *links_folder, const void *object, size_t size);

const char *twin_path(const struct twins *twins, enum twin_kind kind);
bool twin_write(const struct twins *twins, enum twin_kind kind, const struct buffer *content);

/* Notes the typed command, which ran in the current folder. */
bool twins_begin(const struct twins *twins, const struct strings *typed);
/* The path of TWIN_TYPED, which is compiled now if need be; or NULL. */
const char *twin_as_typed(const struct twins *twins);
