#include "profile/twister.h"

enum { MIDDLE = 397 };

void twister_seed(struct twister *twister, uint32_t seed)
{
    twister->words[0] = seed;
    twister->seeded = 1;
    twister->next = 0;
}

/* The state is seeded and renewed only as far as it is used: most users draw few numbers. */
uint32_t twister_next(struct twister *twister)
{
    uint32_t *words = twister->words;
    unsigned at = twister->next;
    for (unsigned i = twister->seeded; i < TWISTER_WORDS && i <= at + MIDDLE; twister->seeded = ++i)
        words[i] = 1812433253 * (words[i - 1] ^ words[i - 1] >> 30) + i;
    twister->next = (at + 1) % TWISTER_WORDS;
    uint32_t joined = (words[at] & 0x80000000) | (words[twister->next] & 0x7fffffff);
    uint32_t word = words[at] =
        words[(at + MIDDLE) % TWISTER_WORDS] ^ joined >> 1 ^ (joined & 1 ? 0x9908b0df : 0);
    word ^= word >> 11;
    word ^= word << 7 & 0x9d2c5680;
    word ^= word << 15 & 0xefc60000;
    return word ^ word >> 18;
}

uint32_t twister_below(struct twister *twister, uint32_t limit)
{
    for (;;) {
        uint64_t scaled = (uint64_t)twister_next(twister) * limit;
        if ((uint32_t)scaled >= -limit % limit)
            return (uint32_t)(scaled >> 32);
    }
}
