/* Loops over many 64-bit words, with the widest instructions that the processor has. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Compiles a function once for each instruction set; the loader picks one. */
#if defined(__x86_64__) && !defined(__clang__)
#define VECTORIZED __attribute__((target_clones("arch=x86-64-v4", "avx2", "default")))
#else
#define VECTORIZED
#endif

/* Copies words of the given byte order, at any alignment, and returns the OR of them all. */
uint64_t words_load(uint64_t *to, const void *from, size_t count, bool big_endian);

/* sums += weight * words. The caller has ruled out overflow. */
void words_add(uint64_t *sums, const uint64_t *words, size_t count, uint64_t weight);

enum { PATTERN_MAX_WORDS = 72 };

/* Masks that repeat every `period` words, a multiple of 8. */
struct word_pattern {
    size_t period;
    uint64_t fixed[PATTERN_MAX_WORDS];   /* bits that must be equal */
    uint64_t address[PATTERN_MAX_WORDS]; /* bits that hold an address, or 0 for none */
};

enum likeness { WORDS_DIFFER, WORDS_MOVED_APART, WORDS_MOVED_TOGETHER };

/* Compares `count` words with `model`. They moved together if each address is `slide` further. */
enum likeness words_compare(const void *words, const uint64_t *model, size_t count,
                            const struct word_pattern *pattern, uint64_t slide);
