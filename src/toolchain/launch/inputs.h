/* The objects that a link may take in, alone or from archives, and the same link with other objects
 * in their places. */
#pragma once

#include "toolchain/cmdline.h"
#include "toolchain/files/archive.h"
#include "toolchain/files/object.h"

struct link_word {
    const char *text;
    size_t place; /* of the driver's word that it comes from */
};

typedef VEC(struct link_word) link_words;

/* The arguments that the driver hands to the linker, in order. */
link_words link_words_of(const struct cmdline *cmdline);
bool link_words_have(const link_words *words, const char *const *patterns);
/* The symbols that --wrap names. */
struct strings link_wrapped(const link_words *words);
/* Those, and the ones that --defsym gives another value. */
struct strings link_redirected(const link_words *words);
/* The functions that -init and -fini name. */
struct strings link_initialisers(const link_words *words);

struct link_object {
    const uint8_t *bytes;
    size_t size;
    struct object elf;       /* has no sections if it is something else, such as bitcode */
    size_t file;             /* its place in `files` */
    size_t member;           /* and in that file's `members` */
    const char *replacement; /* for the caller to set: a path, or NULL */
};

struct link_file {
    struct input input;
    size_t word, word_count; /* in `words`: "-l NAME" takes two */
    bool is_archive;
    archive_members members;
};

struct link_library {
    const char *path; /* of a shared library, or of a script that stands for one */
    const char *word; /* that names it to the driver */
};

/* Lives until exit. */
struct link_inputs {
    link_words words;
    VEC(struct link_file) files;
    VEC(struct link_object) objects;
    VEC(struct link_library) libraries;
};

/* `system` is a linker's command, for the folders that it adds. No archive is read from those. */
void link_inputs_read(const struct cmdline *cmdline, const struct strings *system,
                      struct link_inputs *inputs);

/* The command with each object's replacement. Copies of archives go among the twins of `folder`. */
bool link_inputs_replace(const struct link_inputs *inputs, const struct cmdline *cmdline,
                         const char *folder, struct cmdline *replaced);
/* The same, with each object that the launcher has made compiled again as typed. */
bool link_inputs_as_typed(struct link_inputs *inputs, const struct cmdline *cmdline,
                          const char *folder, struct cmdline *replaced);
