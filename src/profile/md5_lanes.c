/* MD5 (RFC 1321) of many names at once. One MD5 is a chain of dependent steps that no library can
 * speed up, but sixteen of them fit side by side in vector registers. A lane that finishes its name
 * takes the next. */
#include "base/bytes.h"
#include "profile/names.h"
#include "profile/vector.h"

#include <math.h>

enum { LANES = 16, BLOCK = 64, STEPS = 64 };
typedef uint32_t lanes __attribute__((vector_size(4 * LANES)));

struct hasher {
    lanes state[4], words[BLOCK / 4];
    uint32_t sines[STEPS];
    size_t names[LANES];   /* the position of each lane's name */
    size_t offsets[LANES]; /* of its next block */
};

VECTORIZED static void compress(struct hasher *hasher)
{
    static const uint8_t turns[4][4] = {
        {7, 12, 17, 22}, {5, 9, 14, 20}, {4, 11, 16, 23}, {6, 10, 15, 21}};
    static const uint8_t first_word[4] = {0, 1, 5, 0}, word_stride[4] = {1, 5, 3, 7};
    lanes a = hasher->state[0], b = hasher->state[1], c = hasher->state[2], d = hasher->state[3];
#pragma GCC unroll 64
    for (unsigned step = 0; step < STEPS; step++) {
        unsigned round = step / 16, turn = turns[round][step % 4];
        lanes sum = a + hasher->sines[step] +
                    hasher->words[(first_word[round] + word_stride[round] * step) % 16];
        sum += round == 0   ? d ^ (b & (c ^ d))
               : round == 1 ? c ^ (d & (b ^ c))
               : round == 2 ? b ^ c ^ d
                            : c ^ (b | ~d);
        a = d;
        d = c;
        c = b;
        b += sum << turn | sum >> (32 - turn);
    }
    hasher->state[0] += a;
    hasher->state[1] += b;
    hasher->state[2] += c;
    hasher->state[3] += d;
}

/* The padding is one 0x80 byte, zeros, and the length in bits. */
static bool is_last_block(const struct name *name, size_t offset)
{
    return name->length + 9 <= offset + BLOCK;
}

static void load_block(struct hasher *hasher, size_t lane, const struct name *name)
{
    static const uint32_t initial[4] = {0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476};
    size_t offset = hasher->offsets[lane];
    for (size_t i = 0; i < 4 && !offset; i++)
        hasher->state[i][lane] = initial[i];
    uint8_t padded[BLOCK] = {0};
    const uint8_t *block = padded;
    if (offset + BLOCK <= name->length) {
        block = (const uint8_t *)name->text + offset;
    } else if (offset <= name->length) {
        memcpy(padded, name->text + offset, name->length - offset);
        padded[name->length - offset] = 0x80;
    }
    if (is_last_block(name, offset))
        store64(padded + BLOCK - 8, 8 * (uint64_t)name->length);
#pragma GCC unroll 16
    for (size_t i = 0; i < BLOCK / 4; i++)
        hasher->words[i][lane] = load32(block + 4 * i);
}

static void hash_in_lanes(const struct name *names, size_t count, uint64_t *hashes)
{
    struct hasher hasher = {0};
    for (size_t step = 0; step < STEPS; step++)
        hasher.sines[step] = (uint32_t)(fabs(sin((double)step + 1)) * 0x1p32);
    size_t next = 0;
    for (; next < LANES; next++)
        hasher.names[next] = next;
    /* Each name that is finished moves `next` on, also past the end. */
    while (next < count + LANES) {
        for (size_t lane = 0; lane < LANES; lane++)
            if (hasher.names[lane] < count)
                load_block(&hasher, lane, &names[hasher.names[lane]]);
        compress(&hasher);
        for (size_t lane = 0; lane < LANES; lane++) {
            size_t position = hasher.names[lane];
            if (position < count && is_last_block(&names[position], hasher.offsets[lane])) {
                hashes[position] = hasher.state[0][lane] | (uint64_t)hasher.state[1][lane] << 32;
                hasher.names[lane] = next++;
                hasher.offsets[lane] = 0;
            } else {
                hasher.offsets[lane] += BLOCK;
            }
        }
    }
}

void name_hash_many(const struct name *names, size_t count, uint64_t *hashes)
{
    if (count >= 4 * LANES) {
        hash_in_lanes(names, count, hashes);
        return;
    }
    for (size_t i = 0; i < count; i++)
        hashes[i] = name_hash(names[i].text, names[i].length);
}
