/* Reading and writing parts of a file of entries, inside a compiler. The file is never mapped, and
 * never grows past the limit on file size, so nothing that happens to it raises a signal. */
#pragma once

#include "base/memory.h"
#include "repo/key.h"

/* The last two come with a recorded failure. */
enum store_status {
    STORE_OK,
    STORE_ABSENT,
    STORE_DAMAGED,
    STORE_FAILED, /* the system refused: no space, no permission */
};

/* Where a packed entry is. */
struct place {
    struct key key;
    uint64_t start, size;
};

typedef VEC(struct place) place_list;

struct store_file {
    int fd; /* -1 if it is closed */
    const char *path;
    uint64_t size;       /* when last asked; another process may have added to it since */
    uint64_t size_limit; /* for writing */
};

/* Both borrow the path, and leave the file closed if they fail. The second creates it. */
enum store_status store_file_open(struct store_file *file, const char *path);
enum store_status store_file_open_to_write(struct store_file *file, const char *path);
void store_file_close(struct store_file *file);

/* Whether the file has these bytes. */
bool store_file_holds(struct store_file *file, uint64_t start, uint64_t size);
/* To reach past the end is damage. */
enum store_status store_file_read(struct store_file *file, uint64_t start, void *bytes,
                                  size_t size);
/* Replaces the content of `packed`. */
enum store_status store_file_read_entry(struct store_file *file, const struct place *place,
                                        struct buffer *packed);

enum store_status store_file_write(struct store_file *file, uint64_t start, const void *bytes,
                                   size_t size);
/* Gives back the space after `size`, which a write that failed has taken. */
void store_file_cut(struct store_file *file, uint64_t size);

/* Records the failure, and returns STORE_DAMAGED. */
enum store_status store_file_damaged(const struct store_file *file);
