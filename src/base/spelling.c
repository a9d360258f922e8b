#include "base/spelling.h"

#include "base/text.h"

#include <string.h>

enum { LONGEST_WORD = 40 };

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* A slip adds, drops or changes a letter, or swaps two neighbours. */
static size_t slips_between(const char *a, const char *b)
{
    size_t rows = strlen(a), columns = strlen(b), slips[LONGEST_WORD + 1][LONGEST_WORD + 1];
    if (rows > LONGEST_WORD || columns > LONGEST_WORD)
        return LONGEST_WORD;
    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            size_t best = i + j;
            if (i && j)
                best = smaller(slips[i - 1][j - 1] + (a[i - 1] != b[j - 1]),
                               smaller(slips[i - 1][j], slips[i][j - 1]) + 1);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                best = smaller(best, slips[i - 2][j - 2] + 1);
            slips[i][j] = best;
        }
    }
    return slips[rows][columns];
}

const char *spelling_closest(const char *typed, const char *const *words)
{
    const char *closest = NULL;
    size_t fewest = strlen(typed) > 4 ? 3 : 2;
    for (; *words; words++) {
        bool shares_start = strlen(typed) > 2 && strlen(*words) > 2 &&
                            (text_starts(*words, typed) || text_starts(typed, *words));
        size_t slips = shares_start ? 1 : slips_between(typed, *words);
        if (slips < fewest) {
            fewest = slips;
            closest = *words;
        }
    }
    return closest;
}
