/* The file is a B-tree of pages. Pages 0 and 1 each name a root, and the later transaction's
 * counts. Each other page has a header, then the 16-bit offsets of its nodes. A node is:
 *
 *     u32 number     in a leaf, the value's size; in a branch, a child's page
 *     u16 flags
 *     u16 the key's size
 *     the key
 *     in a leaf: the value, or a u64 page, after whose header the value lies
 */
#include "repo/lmdb.h"

#include "base/bytes.h"

enum {
    MAGIC_AT = 16,
    PAGE_SIZE_AT = 40,
    ROOT_AT = 128,
    TRANSACTION_AT = 144,
    META_BYTES = 152,

    PAGE_FLAGS_AT = 10,
    OFFSETS_END_AT = 12,
    PAGE_HEADER_BYTES = 16,
    LARGEST_PAGE = 32 << 10,

    NODE_HEADER_BYTES = 8,

    PAGE_IS_BRANCH = 1,
    PAGE_IS_LEAF = 2,
    VALUE_IS_APART = 1,
};

static const uint32_t magic = 0xbeefc0de;
static const uint64_t no_root = UINT64_MAX;

struct tree {
    struct store_file *file;
    uint64_t page_size;
    VEC(uint64_t) pages; /* all that were met; the walk goes down this list */
    place_list *places;
};

static bool find_root(struct tree *tree)
{
    uint8_t first[META_BYTES], second[META_BYTES];
    if (store_file_read(tree->file, 0, first, sizeof first) != STORE_OK)
        return false;
    tree->page_size = load32(first + PAGE_SIZE_AT);
    if (tree->page_size < META_BYTES || tree->page_size > LARGEST_PAGE ||
        store_file_read(tree->file, tree->page_size, second, sizeof second) != STORE_OK)
        return false;
    const uint8_t *later =
        load64(first + TRANSACTION_AT) > load64(second + TRANSACTION_AT) ? first : second;
    if (load64(later + ROOT_AT) != no_root)
        vec_push(&tree->pages, load64(later + ROOT_AT));
    return load32(first + MAGIC_AT) == magic && load32(second + MAGIC_AT) == magic;
}

static bool read_node(struct tree *tree, uint64_t number, const uint8_t *page, size_t offset)
{
    struct cursor cursor = {page, page + tree->page_size, false};
    cursor_take(&cursor, offset, 1);
    const uint8_t *node = cursor_take(&cursor, NODE_HEADER_BYTES, 1);
    if (!node)
        return false;
    if (load16(page + PAGE_FLAGS_AT) == PAGE_IS_BRANCH) {
        vec_push(&tree->pages, load32(node));
        return true;
    }
    struct place place = {.size = load32(node)};
    place.key.high = cursor_u64(&cursor);
    place.key.low = cursor_u64(&cursor);
    place.start = number * tree->page_size + (uint64_t)(cursor.at - page);
    if (load16(node + 4) == VALUE_IS_APART)
        place.start = cursor_u64(&cursor) * tree->page_size + PAGE_HEADER_BYTES;
    if (cursor.overrun || load16(node + 6) != sizeof place.key)
        return false;
    vec_push(tree->places, place);
    return true;
}

static bool read_page(struct tree *tree, uint64_t number)
{
    uint8_t page[LARGEST_PAGE];
    if (store_file_read(tree->file, number * tree->page_size, page, tree->page_size) != STORE_OK)
        return false;
    size_t flags = load16(page + PAGE_FLAGS_AT), end = load16(page + OFFSETS_END_AT);
    if (load64(page) != number || (flags != PAGE_IS_BRANCH && flags != PAGE_IS_LEAF) ||
        end > tree->page_size)
        return false;
    bool sound = true;
    for (size_t at = PAGE_HEADER_BYTES; at + 2 <= end; at += 2)
        sound &= read_node(tree, number, page, load16(page + at));
    return sound;
}

enum store_status lmdb_list(struct store_file *file, place_list *places)
{
    if (!file->size)
        return STORE_ABSENT;
    struct tree tree = {.file = file, .places = places};
    bool sound = find_root(&tree);
    size_t done = 0;
    /* To meet more pages than the file has is to go round a circle. */
    while (done < tree.pages.count && tree.pages.count <= file->size / tree.page_size)
        sound &= read_page(&tree, tree.pages.at[done++]);
    sound &= done == tree.pages.count;
    vec_free(&tree.pages);
    return sound ? STORE_OK : store_file_damaged(file);
}
