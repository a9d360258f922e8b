/* The Mersenne Twister, MT19937. LLVM samples traces and orders functions with it, so using it too
 * gives the same results. */
#pragma once

#include <stdint.h>

enum { TWISTER_WORDS = 624, TWISTER_DEFAULT_SEED = 5489 };

struct twister {
    uint32_t words[TWISTER_WORDS];
    unsigned seeded, next;
};

void twister_seed(struct twister *twister, uint32_t seed);
uint32_t twister_next(struct twister *twister);
/* Uniform below `limit`, which is not 0. */
uint32_t twister_below(struct twister *twister, uint32_t limit);
