#include "profile/vector.h"

#include <endian.h>
#include <string.h>

enum { LANES = 4 };
typedef uint64_t lanes __attribute__((vector_size(8 * LANES)));
typedef uint64_t stored_lanes __attribute__((vector_size(8 * LANES), aligned(1), may_alias));
typedef uint64_t stored_word __attribute__((aligned(1), may_alias));

#define AT(words, i) (*(stored_lanes *)((stored_word *)(words) + (i)))
#define FOLD(vector) ((vector)[0] | (vector)[1] | (vector)[2] | (vector)[3])

VECTORIZED uint64_t words_load(uint64_t *to, const void *from, size_t count, bool big_endian)
{
    lanes seen = {0};
    size_t i = 0;
    for (; big_endian == (BYTE_ORDER == BIG_ENDIAN) && i + LANES <= count; i += LANES) {
        lanes words = AT(from, i);
        AT(to, i) = words;
        seen |= words;
    }
    uint64_t all = FOLD(seen);
    for (; i < count; i++) {
        uint64_t word = ((const stored_word *)from)[i];
        all |= to[i] = big_endian ? be64toh(word) : le64toh(word);
    }
    return all;
}

VECTORIZED void words_add(uint64_t *sums, const uint64_t *words, size_t count, uint64_t weight)
{
    size_t i = 0;
    for (; weight == 1 && i + LANES <= count; i += LANES)
        AT(sums, i) += AT(words, i);
    for (; i + LANES <= count; i += LANES)
        AT(sums, i) += AT(words, i) * weight;
    for (; i < count; i++)
        sums[i] += words[i] * weight;
}

/* What `old` becomes: the slide is added to an address unless it is 0. For words and lanes. */
#define SLID(old, address, slide) ((old) + ((slide) & (address) & -(((old) | -(old)) >> 63)))

VECTORIZED enum likeness words_compare(const void *words, const uint64_t *model, size_t count,
                                       const struct word_pattern *pattern, uint64_t slide)
{
    lanes differs = {0}, strays = {0};
    size_t i = 0;
    for (size_t period = pattern->period; i + period <= count; i += period) {
        for (size_t j = 0; j < period; j += LANES) {
            lanes address = AT(pattern->address, j);
            lanes change = AT(words, i + j) ^ SLID(AT(model, i + j), address, slide);
            differs |= change & AT(pattern->fixed, j);
            strays |= change & address;
        }
    }
    uint64_t differ = FOLD(differs), stray = FOLD(strays);
    for (size_t j = 0; i + j < count; j++) {
        uint64_t address = pattern->address[j];
        uint64_t change = ((const stored_word *)words)[i + j] ^ SLID(model[i + j], address, slide);
        differ |= change & pattern->fixed[j];
        stray |= change & address;
    }
    return differ ? WORDS_DIFFER : stray ? WORDS_MOVED_APART : WORDS_MOVED_TOGETHER;
}
