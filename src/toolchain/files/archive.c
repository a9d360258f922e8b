/* After the magic, each member has a header and its bytes, padded to an even size. The member "/"
 * is the index: a count, and for each symbol the offset of a header, all as 32-bit big-endian
 * numbers, then the names. "//" holds long names, to which "/OFFSET" refers. A thin archive has the
 * bytes of only those two, and its names are paths from its own folder. */
#include "toolchain/files/archive.h"

#include "base/io/file.h"
#include "base/io/path.h"
#include "base/text.h"

#include <ar.h>
#include <endian.h>
#include <string.h>

static const char THIN_MAGIC[] = "!<thin>\n";

static const struct ar_hdr *header_at(const struct input *archive, size_t offset)
{
    return (const struct ar_hdr *)(archive->bytes + offset);
}

static bool open_thin_member(const struct input *archive, const struct archive_member *names,
                             const char *reference, struct archive_member *member)
{
    size_t offset = strtoul(reference + 1, NULL, 10);
    if (reference[0] != '/' || strchr(reference, ':') || offset >= names->size)
        return false;
    const char *name = (const char *)names->bytes + offset;
    const char *end = memmem(name, names->size - offset, "/\n", 2);
    if (!end)
        return false;
    name = text_copy(name, (size_t)(end - name));
    /* Read, not mapped: each mapping keeps a descriptor, and there may be thousands. */
    struct buffer *content = forever_alloc(sizeof *content);
    if (!file_read(name[0] == '/' ? name : path_join(path_folder(archive->path), name), content))
        return false;
    member->bytes = (const uint8_t *)buffer_text(content);
    member->size = content->size;
    return true;
}

bool archive_read(const struct input *archive, archive_members *members)
{
    if (archive->size < SARMAG)
        return false;
    bool thin = memcmp(archive->bytes, THIN_MAGIC, SARMAG) == 0;
    if (!thin && memcmp(archive->bytes, ARMAG, SARMAG) != 0)
        return false;
    struct archive_member names = {0};
    for (size_t offset = SARMAG; offset + sizeof(struct ar_hdr) <= archive->size;) {
        const struct ar_hdr *header = header_at(archive, offset);
        const char *name = text_copy(header->ar_name, sizeof header->ar_name);
        struct archive_member member = {
            .bytes = (const uint8_t *)(header + 1),
            .size = strtoul(text_copy(header->ar_size, sizeof header->ar_size), NULL, 10),
            .header = offset,
            .is_table = text_matches(name, LIST("/ *", "// *")),
        };
        offset += sizeof *header;
        if (text_matches(name, LIST("/SYM64/*", "#1/*")))
            return false;
        if (thin && !member.is_table) {
            if (!open_thin_member(archive, &names, name, &member))
                return false;
        } else if (member.size <= archive->size - offset) {
            offset += member.size + member.size % 2;
        } else {
            return false;
        }
        if (text_starts(name, "//"))
            names = member;
        vec_push(members, member);
    }
    return true;
}

static int by_header(const void *offset, const void *member)
{
    size_t a = *(const size_t *)offset, b = ((const struct archive_member *)member)->header;
    return (a > b) - (a < b);
}

static void move_index(char *index, const archive_members *members, const uint32_t *new_offsets)
{
    uint32_t number = 0;
    size_t room = members->at[0].size / sizeof number;
    memcpy(&number, index, room ? sizeof number : 0);
    for (size_t i = 1, count = be32toh(number); i <= count && i < room; i++) {
        memcpy(&number, index + i * sizeof number, sizeof number);
        size_t old = be32toh(number);
        const struct archive_member *member =
            bsearch(&old, members->at, members->count, sizeof *member, by_header);
        number = htobe32(member ? new_offsets[member - members->at] : 0);
        memcpy(index + i * sizeof number, &number, sizeof number);
    }
}

void archive_copy(const struct input *archive, const archive_members *members, struct buffer *copy)
{
    uint32_t *new_offsets = xcalloc(members->count + 1, sizeof *new_offsets);
    buffer_add_text(copy, ARMAG);
    for (size_t i = 0; i < members->count; i++) {
        const struct archive_member *member = &members->at[i];
        struct ar_hdr header = *header_at(archive, member->header);
        memcpy(header.ar_size, text_format("%-10zu", member->size), sizeof header.ar_size);
        new_offsets[i] = (uint32_t)copy->size;
        buffer_add(copy, &header, sizeof header);
        buffer_add(copy, member->bytes, member->size);
        buffer_add(copy, "\n", member->size % 2);
    }
    if (members->count && memcmp(header_at(archive, SARMAG)->ar_name, "/ ", 2) == 0)
        move_index(copy->bytes + SARMAG + sizeof(struct ar_hdr), members, new_offsets);
    free(new_offsets);
}
