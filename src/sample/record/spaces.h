/* Which code each recorded process has mapped, as forks, execs and mappings change it. */
#pragma once

#include "sample/record/recording.h"

struct mapping {
    uint64_t end, start;
    uint64_t offset;       /* of `start` in the file */
    struct module *module; /* NULL for code that is in no file */
};

struct space {
    uint32_t pid;
    uint32_t other_threads;
    bool leader_gone;
    VEC(struct mapping) mappings; /* sorted and disjoint */
};

/* Zeroed means empty. */
struct spaces {
    struct table by_pid;
    VEC(struct space *) all;
    struct space *last;
};

/* Made empty if need be. */
struct space *space_of(struct spaces *spaces, uint32_t pid);
void spaces_free(struct spaces *spaces);

/* Replaces whatever it overlaps. */
void space_map(struct space *space, struct mapping mapping);
void space_exec(struct space *space);
/* A new thread if the two are the same. */
void space_fork(struct space *child, const struct space *parent);
void space_exit(struct space *space, uint32_t thread);

/* The mapping of a file that holds `address`, or NULL. */
const struct mapping *space_find(const struct space *space, uint64_t address);

static inline bool mapping_holds(const struct mapping *mapping, uint64_t address)
{
    return mapping && address >= mapping->start && address < mapping->end;
}

static inline uint64_t mapping_offset(const struct mapping *mapping, uint64_t address)
{
    return address - mapping->start + mapping->offset;
}
