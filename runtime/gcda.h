/* Adding up gcc's files of counts (.gcda), from gcc 12 on. It allocates nothing and calls only
 * memcpy and memcmp, so that the runtime can use it in a signal handler. temper links it too. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#pragma GCC visibility push(hidden)

enum {
    GCDA_HEADER_WORDS = 4,
    GCDA_SUMMARY_WORDS = 4, /* follow the header: tag, length, runs, sum of the largest counts */
    GCDA_TAG_SUMMARY = (int)0xa1000000,
};

/* A file's content. */
struct gcda {
    const uint32_t *at;
    size_t count;
};

/* Writes `earlier`, which may be empty, plus `weight` times `more` into `sum`, which has room for
 * the words of both and one more. Returns the number of words, or 0 if either is damaged or they
 * are not of the same compile. */
size_t temper_gcda_add(uint32_t *sum, struct gcda earlier, struct gcda more, uint64_t weight);

/* The largest count of any branch. */
uint64_t temper_gcda_largest(struct gcda file);

#pragma GCC visibility pop
