#include "repo/generation.h"

#include "base/io/folder.h"
#include "repo/layout.h"
#include "repo/lmdb.h"

#include <inttypes.h>
#include <sys/stat.h>

static int compare_newest_first(const void *left, const void *right)
{
    const struct generation *a = left, *b = right;
    return (a->number < b->number) - (a->number > b->number);
}

generation_list generations_find(const char *folder)
{
    generation_list list = {0};
    DIR *listing = opendir(repo_path(folder, ""));
    for (const char *name; (name = folder_next(listing));) {
        char *ending;
        struct generation generation = {.number = strtoull(name, &ending, 10), .pack = CLOSED_PACK};
        generation.is_lmdb = text_equal(ending, ".mdb");
        if (*name < '1' || *name > '9' || !(generation.is_lmdb || text_equal(ending, ".pack")))
            continue;
        struct stat status;
        generation.path = repo_path(folder, name);
        generation.bytes = stat(generation.path, &status) == 0 ? (uint64_t)status.st_size : 0;
        vec_push(&list, generation);
    }
    if (listing)
        closedir(listing);
    vec_sort(&list, compare_newest_first);
    return list;
}

const char *generation_next_path(const char *folder, const generation_list *existing)
{
    uint64_t number = existing->count ? existing->at[0].number + 1 : 1;
    return repo_path(folder, text_format("%" PRIu64 ".pack", number));
}

void generations_free(generation_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        pack_close(&list->at[i].pack);
    vec_free(list);
}

enum store_status generation_get(struct generation *generation, struct key key,
                                 struct buffer *packed)
{
    if (generation->broken || generation->is_lmdb)
        return STORE_ABSENT;
    if (generation->pack.file.fd < 0) {
        enum store_status status = pack_open(&generation->pack, generation->path);
        generation->broken = status != STORE_OK;
        if (generation->broken)
            return status;
    }
    struct place place;
    enum store_status status = pack_find(&generation->pack, key, &place);
    return status == STORE_OK ? generation_read(generation, &place, packed) : status;
}

static int compare_starts(const void *left, const void *right)
{
    const struct place *a = left, *b = right;
    return (a->start > b->start) - (a->start < b->start);
}

enum store_status generation_list_places(struct generation *generation, place_list *places)
{
    struct pack *pack = &generation->pack;
    pack_close(pack);
    enum store_status status = generation->is_lmdb ? store_file_open(&pack->file, generation->path)
                                                   : pack_open(pack, generation->path);
    if (status == STORE_OK)
        status = generation->is_lmdb ? lmdb_list(&pack->file, places) : pack_list(pack, places);
    vec_sort(places, compare_starts);
    return status;
}

enum store_status generation_read(struct generation *generation, const struct place *place,
                                  struct buffer *packed)
{
    return store_file_read_entry(&generation->pack.file, place, packed);
}
