#include "sample/record/spaces.h"

#include "base/sorted.h"

#include <string.h>

struct space *space_of(struct spaces *spaces, uint32_t pid)
{
    if (spaces->last && spaces->last->pid == pid)
        return spaces->last;
    union table_value *position = table_put(&spaces->by_pid, pid);
    if (position->number)
        return spaces->last = spaces->all.at[position->number - 1];
    struct space *space = xcalloc(1, sizeof *space);
    space->pid = pid;
    position->number = spaces->all.count + 1;
    vec_push(&spaces->all, space);
    return spaces->last = space;
}

void spaces_free(struct spaces *spaces)
{
    for (size_t i = 0; i < spaces->all.count; i++) {
        vec_free(&spaces->all.at[i]->mappings);
        free(spaces->all.at[i]);
    }
    vec_free(&spaces->all);
    table_free(&spaces->by_pid);
}

/* The first mapping that ends after `address`. */
static size_t first_after(const struct space *space, uint64_t address)
{
    return vec_first_from(&space->mappings, address + 1);
}

const struct mapping *space_find(const struct space *space, uint64_t address)
{
    size_t i = first_after(space, address);
    const struct mapping *mapping = i < space->mappings.count ? &space->mappings.at[i] : NULL;
    return mapping_holds(mapping, address) && mapping->module ? mapping : NULL;
}

void space_map(struct space *space, struct mapping mapping)
{
    if (mapping.end <= mapping.start)
        return;
    size_t count = space->mappings.count, first = first_after(space, mapping.start), last = first;
    vec_reserve(&space->mappings, count + 2);
    struct mapping *all = space->mappings.at, pieces[3];
    while (last < count && all[last].start < mapping.end)
        last++;
    size_t used = 0;
    if (first < last && all[first].start < mapping.start) {
        pieces[used] = all[first];
        pieces[used++].end = mapping.start;
    }
    if (mapping.module)
        pieces[used++] = mapping;
    if (first < last && all[last - 1].end > mapping.end) {
        pieces[used] = all[last - 1];
        pieces[used].offset = mapping_offset(&all[last - 1], mapping.end);
        pieces[used++].start = mapping.end;
    }
    memmove(all + first + used, all + last, (count - last) * sizeof *all);
    memcpy(all + first, pieces, used * sizeof *all);
    space->mappings.count = count - (last - first) + used;
}

void space_exec(struct space *space)
{
    vec_free(&space->mappings);
    space->other_threads = 0;
    space->leader_gone = false;
}

void space_fork(struct space *child, const struct space *parent)
{
    if (child == parent) {
        child->other_threads++;
        return;
    }
    space_exec(child);
    vec_reserve(&child->mappings, parent->mappings.count);
    for (size_t i = 0; i < parent->mappings.count; i++)
        vec_push(&child->mappings, parent->mappings.at[i]);
}

void space_exit(struct space *space, uint32_t thread)
{
    if (thread == space->pid)
        space->leader_gone = true;
    else if (space->other_threads)
        space->other_threads--;
    if (space->leader_gone && !space->other_threads)
        space_exec(space);
}
